"""The Ninja route builds a library that loads, and redoes only what an edit touched."""

import platform
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.support.libraries import QUICKSTART, run_command, write_files
from tests.support.trees import ROOT

NINJA = Path(sys.executable).with_name("ninja")
PLAIN = {"plain.yaml": "- func: plain(Tensor self) -> Tensor\n", "plain.cpp": '#include "plain_native.h"\n'}
KERNEL = "at::Tensor myops::native::plain(const at::Tensor& self) { return myops::softclip(self).add(1); }\n"


def ninja(folder, *arguments, status=0):
    done = subprocess.run([NINJA, "-C", folder, "-j2", *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stdout[-4000:]
    return done.stdout


def steps(output):
    return [re.sub(r" .*/(.*?)'?$", r" \1", step) for step in re.findall(r"^\[\d+/\d+\] (.*)", output, re.M)]


def python(folder, code):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    return done.returncode, (done.stdout + done.stderr).strip().splitlines()[-1]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The quickstart and one hand-written kernel, under names that a shell or Ninja could take for more than text."""
    root = tmp_path_factory.mktemp("ninja")
    files = {path.name: path.read_text() for path in (*QUICKSTART.glob("*.yaml"), *QUICKSTART.glob("*.h"))}
    source = write_files(root / "a $b (c)", {**files, **PLAIN})
    build = root / "build $x:y; 'z'"
    assert run_command("ninja", source, build, "--src", source / "plain.cpp", "--cxx-flag=-O0") == 0
    assert "undefined reference to `myops::native::plain(" in ninja(build, status=1)
    (source / "plain.cpp").write_text(PLAIN["plain.cpp"] + '#include "softclip.h"\n' + KERNEL)
    assert steps(ninja(build)) == ["Compiling plain.cpp", "Linking libmyops.so"]
    return source, build


@pytest.mark.cpp
def test_the_result_loads(built):
    code = "import myops, torch; x = torch.tensor(0., requires_grad=True); y = myops.plain(x); y.backward()"
    assert python(built[1], code + "; print(y.item(), x.grad.item())") == (0, "1.0 1.0")


@pytest.mark.cpp
@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has several instruction sets")
def test_the_inline_functions_of_avx_code_have_names_of_their_own(built):
    symbols = subprocess.check_output(["nm", built[1] / "libmyops.so"], text=True)
    assert ".avx2\n" in symbols and ".avx512\n" in symbols


@pytest.mark.cpp
def test_a_second_run_does_nothing_and_a_comment_compiles_nothing(built):
    source, build = built
    assert "no work to do" in ninja(build)
    with (source / "softclip.yaml").open("a") as file:
        file.write("# A comment.\n")
    assert steps(ninja(build)) == ["Generating the operators' sources"]
    assert "no work to do" in ninja(build)


@pytest.mark.cpp
def test_depfiles_know_which_compiles_read_a_header(built):
    readers = re.findall(
        r"^objects/(?:.*/)?(.+)\.o: .*\n(?:    .*\n)*?    plain_native\.h$", ninja(built[1], "-t", "deps"), re.M
    )
    assert readers == ["plain.cpp"]


@pytest.mark.cpp
def test_another_torch_version_is_an_import_error(built):
    status, message = python(built[1], "import torch; torch.__version__ = '2.99.1+cpu'; import myops")
    assert status == 1
    assert re.match(r"ImportError: .* was built for torch 2\.\d+, but this is torch 2\.99\.1", message)


@pytest.mark.cpp
def test_an_operator_that_is_defined_already_is_an_import_error(built):
    status, message = python(built[1], "import torch; torch.library.define('myops::plain', '() -> ()'); import myops")
    assert status == 1
    assert "another library has defined it already" in message
    assert python(built[1], "import torch; torch.ops.load_library('libmyops.so'); import myops; print(1)") == (0, "1")


@pytest.mark.cpp
@pytest.mark.parametrize(
    ("exported", "status", "printed"),
    [("", 1, "add `global: torchgen_lib_*;` to that"), ("global: torchgen_lib_*;", 0, "imported, and 0.0")],
)
def test_a_version_script_must_export_what_the_module_calls(built, tmp_path, exported, status, printed):
    build = built[1]
    script = tmp_path / "exports.map"
    script.write_text(f"{{ {exported} local: *; }};")
    link = shlex.split(ninja(build, "-t", "commands", "libmyops.so").splitlines()[-1])
    link[link.index("-o") + 1] = tmp_path / "libmyops.so"
    subprocess.run([*link, f"-Wl,--version-script={script}"], cwd=build, check=True)
    shutil.copy(build / "myops.py", tmp_path)
    result = python(tmp_path, "import myops, torch; print('imported, and', myops.softclip(torch.zeros(())).item())")
    assert result[0] == status
    assert printed in result[1]


@pytest.mark.cpp
@pytest.mark.parametrize("flags", [[], ["--stable-abi", "2.11"]])
def test_a_library_with_no_operators_yet_can_be_imported(tmp_path, flags):
    source = write_files(tmp_path / "in", {"ops.yaml": "[]\n"})
    assert run_command("ninja", source, tmp_path / "build", *flags) == 0
    ninja(tmp_path / "build")
    assert python(tmp_path / "build", "import myops; print(myops.__all__)") == (0, "[]")


@pytest.mark.cpp
def test_the_compilers_disk_cache_serves_only_the_same_build(built, tmp_path, monkeypatch):
    source, build = built
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    code = textwrap.dedent("""
        torch.compiler.config.cache_key_tag = "the program's own"
        def run():
            function = torch.compile(lambda x: myops.plain(x))
            torch._inductor.config.unsafe_marked_cacheable_functions = {}
            return function(torch.zeros(2))
        with ThreadPoolExecutor() as pool:
            result = pool.submit(run).result()
        print(result[0].item(), torch._dynamo.utils.counters["aot_autograd"]["autograd_cache_hit"])
    """)
    before = "from concurrent.futures import ThreadPoolExecutor; import torch, myops" + code
    after = "from concurrent.futures import ThreadPoolExecutor; import torch._inductor.config, myops" + code
    assert python(build, before) == (0, "1.0 0")
    assert python(build, after) == (0, "1.0 1")
    kernel = source / "plain.cpp"
    kernel.write_text(kernel.read_text().replace(".add(1)", ".add(2)"))
    ninja(build)
    assert python(build, before) == (0, "2.0 0")


def test_a_missing_source_is_named(tmp_path, capsys):
    source = write_files(tmp_path / "in", PLAIN)
    assert run_command("ninja", source, tmp_path / "build", "--src", source / "absent.cpp") == 1
    assert "absent.cpp: No such file" in capsys.readouterr().err


def test_an_input_that_is_gone_is_left_to_the_generator(tmp_path):
    source = write_files(tmp_path / "in", {**PLAIN, "gone.yaml": "- func: gone(Tensor self) -> Tensor\n"})
    assert run_command("ninja", source, tmp_path / "build") == 0
    (source / "gone.yaml").unlink()
    assert "gone.yaml:1:1: error: cannot read this file" in ninja(tmp_path / "build", "generated", status=1)


def test_generation_depends_on_the_generators_modules_and_templates(tmp_path):
    assert run_command("ninja", write_files(tmp_path / "in", PLAIN), tmp_path / "build") == 0
    inputs = {line.strip() for line in ninja(tmp_path / "build", "-t", "query", "myops.py").splitlines()}
    assert str(ROOT / "torchgen_lib/library/plan.py") in inputs
    assert str(ROOT / "templates/library/Module.py.in") in inputs
    assert str(ROOT / "templates/include/torchgen_lib/ufunc.h") in inputs


@pytest.mark.parametrize("cxx", ["my++", "ccache my++", "ccache my++ -m64 --sysroot /x"])
def test_nvcc_is_given_the_compiler_of_cxx(cxx, tmp_path, monkeypatch):
    """The library has no CUDA kernel yet, so `cuda` is a target but not a default one."""
    monkeypatch.setenv("CXX", cxx)
    monkeypatch.setenv("CUDA_HOME", str(write_files(tmp_path / "cuda/bin", {"nvcc": ""}).parent))
    assert run_command("ninja", write_files(tmp_path / "in", PLAIN), tmp_path / "build") == 0
    assert re.findall(r"nvcc -ccbin (\S+)", ninja(tmp_path / "build", "-t", "commands", "cuda")) == ["my++"]
    assert "-ccbin" not in ninja(tmp_path / "build", "-t", "commands")

"""A library for the stable ABI: what is refused, which symbols it needs, and how it runs with and without glue."""

import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from tests.support.built_library import NINJA, build_library, environment_for, run, run_checks
from tests.support.libraries import run_command, write_files
from tests.support.skips import needs_nvcc
from tests.support.trees import ATEN
from torchgen_lib.cli.main import main
from torchgen_lib.emit.output import render
from torchgen_lib.emit.slices import Slice, decode_slice, encode_slice
from torchgen_lib.library.plan import LibraryInputs, plan_library

SOURCE = Path(__file__).with_name("stable")
CHECKS = SOURCE / "stable_checks.py"
TORCH = Path(metadata.distribution("torch").locate_file("torch"))
STABLE = ("--stable-abi", "2.11")
KERNEL = "\n  dispatch: {CPU: kernel}"

FAULTS = [
    ("f(Tensor x, Scalar alpha) -> Tensor", "cannot carry the argument `Scalar alpha`", "use `float`, `int`"),
    ("f(Tensor x, Scalar[]? alphas) -> Tensor", "cannot carry the argument `Scalar[]? alphas`", "use `float`"),
    ("f(Tensor x, complex z) -> Tensor", "cannot carry the argument `complex z`", "two `float`s"),
    ("f(Tensor x) -> Scalar", "cannot carry a result of the type `Scalar`", "use `float`"),
    ("f(Tensor! x) -> None", "cannot carry a result of the type `None`", "`-> ()`"),
    ("f(Tensor x, Dict(str, int) sizes) -> Tensor", "the argument `Dict(str, int) sizes`", "it carries Tensor, int"),
    ("f(Tensor x, Tensor[]? more) -> Tensor", "the argument `Tensor[]? more`", "pass tensors as"),
    ("f(Tensor x, Generator? generator) -> Tensor", "of torch 2.11 cannot carry the argument `Generator?", "2.13"),
    ("f(Tensor x) -> Tensor\n  dispatch: {CPU: a, Meta: b}", "a Meta kernel would fix every shape", "`results`"),
    ("f(Tensor x) -> Tensor\n  dispatch: {SparseCPU: a}", "cannot have a kernel for SparseCPU", "CPU, CUDA"),
    ("f(Tensor[] xs) -> Tensor", "would empty the caller's list of tensors", "`dispatch`"),
    ("f(Tensor(a) x) -> Tensor(a)" + KERNEL, "cannot tie a kernel's result", "CompositeImplicitAutograd"),
    ("f(Tensor self) -> Tensor\n  ufunc_inner_loop: g (Float)", "a ufunc needs TensorIterator", "`dispatch`"),
    (
        "f.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)\n  structured: True"
        + KERNEL
        + "\n- func: f(Tensor x) -> Tensor\n  structured_delegate: f.out",
        *("a structured operator needs", "`autogen`"),
    ),
]


@pytest.mark.parametrize(("entry", "message", "help"), FAULTS)
def test_what_the_abi_cannot_carry_is_a_fault_at_its_place(entry, message, help, tmp_path, capsys):
    files = {"ops.yaml": f"- func: fine(Tensor x) -> Tensor\n- func: {entry}\n", "g.h": "template <class T> T g(T x);"}
    folder = write_files(tmp_path / "in", files)
    assert run_command("library", folder, tmp_path / "out", *STABLE) == 1
    error = capsys.readouterr().err
    assert re.findall(r"ops\.yaml:(\d+:\d+)", error) == ["2:9"]
    assert message in error and help in error
    assert not (tmp_path / "out").exists()

    assert main(["check", str(folder / "ops.yaml"), "--namespace", "myops", *STABLE]) == 1
    assert message in capsys.readouterr().err
    assert run_command("library", folder, tmp_path / "out") == 0


@pytest.mark.parametrize(("version", "message"), [("2.10", "is 2.11, not 2.10"), ("2.11.0", "not a minor version")])
def test_a_bad_version_is_a_usage_error(version, message, tmp_path, capsys):
    assert run_command("library", SOURCE, tmp_path, "--stable-abi", version) == 2
    assert message in capsys.readouterr().err


def test_pytorch_functionalizes_an_in_place_operator_only_if_the_oldest_version_can(tmp_path):
    folder = write_files(tmp_path / "in", {"ops.yaml": "- func: f_(Tensor(a!) self) -> Tensor(a!)" + KERNEL})
    for version, has_kernel in (("2.12", True), ("2.13", False)):
        assert run_command("library", folder, tmp_path / version, "--stable-abi", version) == 0
        assert ("Functionalize" in (tmp_path / version / "ops_ops.cpp").read_text()) == has_kernel


def test_slices_give_the_same_files():
    """The build rules render each file from a slice, which has only the fields that its output says it reads."""
    headers = {"legacy.h": str(SOURCE / "legacy.h")}
    ops, derivatives = {"ops": str(SOURCE / "ops.yaml")}, [str(SOURCE / "derivatives.yaml")]
    inputs = LibraryInputs("myops", "myops", ops, derivatives, headers, str(ATEN / "native/tags.yaml"), 2, "2.11")
    for task in plan_library(inputs).tasks:
        assert render(decode_slice(encode_slice(Slice(task, ())), "source")) == render([task])


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stable") / "build"
    return build_library(SOURCE, folder, *STABLE, "--glue-src", SOURCE / "glue/batch_rules.cpp")


@pytest.fixture(scope="module")
def without_glue(build):
    """The same library, whose only glue is for a version that does not exist."""
    folder = build.with_name("without_glue")
    folder.mkdir()
    for name in ("myops.py", "libmyops.so"):
        shutil.copy(build / name, folder)
    [glue] = build.glob("libmyops_glue*.so")
    (folder / glue.name).write_bytes(glue.read_bytes().replace(b"built for 2.", b"built for 1."))
    return folder


@pytest.mark.cpp
def test_the_kernels_need_only_c_functions_of_the_stable_abi(build):
    shims = [TORCH / "include/torch/csrc" / name for name in ("stable/c/shim.h", "inductor/aoti_torch/c/shim.h")]
    shims.append(TORCH / "include/torch/csrc/inductor/aoti_torch/generated/c_shim_aten.h")
    includes = "".join(f'#include "{path}"\n' for path in shims)
    flags = ["-E", "-P", "-xc++", "-std=c++20", f"-I{TORCH}/include", "-DTORCH_TARGET_VERSION=0x020b000000000000"]
    of_2_11 = set(re.findall(r"\b((?:aoti_)?torch_\w+)\s*\(", run("c++", *flags, "-", input=includes)))
    assert "torch_library_impl" in of_2_11 and "torch_library_def_with_tags" not in of_2_11

    # A symbol of the system's libraries has their version after an `@`. A weak one, marked `w`, may be absent.
    needed = set(re.findall(r" U ([^@\s]+)$", run("nm", "-uD", build / "libmyops.so"), re.MULTILINE))
    assert "aoti_torch_library_def" in needed
    assert needed <= of_2_11
    assert "libc10" not in run("readelf", "-d", build / "libmyops.so")


@pytest.mark.cpp
def test_with_glue(build):
    run_checks(CHECKS, build, GLUE="1")


@pytest.mark.cpp
def test_without_glue(without_glue):
    run_checks(CHECKS, without_glue, GLUE="0")


@pytest.mark.cpp
@pytest.mark.slow
def test_under_inductor(build, without_glue):
    for folder, glue in ((build, "1"), (without_glue, "0")):
        run_checks(CHECKS, folder, "-k", "compiled or symbolic or merged", GLUE=glue, COMPILE_BACKEND="inductor")


@pytest.mark.cpp
@pytest.mark.slow
def test_loading_the_library_alone_runs_its_module(without_glue):
    program = f"""if True:
        import torch
        torch.ops.load_library({str(without_glue / "libmyops.so")!r})
        total = torch.zeros(1).double()
        torch.ops.myops.accumulate(total + 2, total)
        print(total.item(), total._version, torch.Tag.pointwise in torch.ops.myops.cube.default.tags)
    """
    assert run(sys.executable, "-c", program).splitlines()[-1] == "2.0 1 True"


@pytest.mark.cpp
@pytest.mark.slow
def test_an_operator_can_be_called_while_python_exits(build, without_glue):
    program = """if True:
        import myops, torch
        class Closer:
            def __del__(self, announce=torch.ops.myops.announce.default):
                announce(5)
        closer = Closer()
    """
    for folder in (build, without_glue):
        assert run(sys.executable, "-c", program, env=environment_for(folder)).split() == ["5"]


@pytest.mark.cpp
@pytest.mark.slow
def test_glue_that_cannot_be_loaded_fails_every_import_and_leaves_no_operator(without_glue, tmp_path):
    folder = shutil.copytree(without_glue, tmp_path / "broken")
    (folder / "libmyops_glue.so").write_text("no library")
    program = """if True:
        import torch
        for attempt in range(2):
            try:
                import myops
            except ImportError as error:
                print(str(error).partition(":")[0], hasattr(torch.ops.myops, "cube"))
    """
    printed = run(sys.executable, "-c", program, env=environment_for(folder))
    assert printed.splitlines() == ["cannot load the glue of myops False"] * 2


@pytest.mark.cpp
@pytest.mark.slow
def test_a_second_library_with_a_generator_and_a_changed_tag(without_glue, tmp_path):
    """A tag changes only the module, and must still change the key of the compiler's caches."""
    kernel = """
        #include <torch/csrc/stable/ops.h>
        #include "ops_native.h"
        using namespace torch::stable;
        bool other::native::has(const Tensor&, const std::optional<Generator>& generator) {
          return generator && generator->device().is_cpu();
        }
    """
    entry = "- func: has(Tensor x, Generator? generator) -> bool\n  dispatch: {CPU: has}\n"
    program = """if True:
        import myops, other, torch, torch._inductor.config as config
        x = torch.ones(2)
        assert other.has(x, torch.Generator()) and not other.has(x, None)
        assert myops.cube(x * 2).tolist() == [8, 8]
        print(config.save_config_portable()["unsafe_marked_cacheable_functions"])
    """
    keys, libraries = [], []
    for tags in ("", "  tags: needs_contiguous_strides\n"):
        source = write_files(tmp_path / "in", {"ops.yaml": entry + tags, "kernel.cpp": kernel})
        folder = build_library(source, tmp_path / "out", "--stable-abi", "2.13", "--no-glue", namespace="other")
        libraries.append((folder / "libother.so").read_bytes())
        keys.append(run(sys.executable, "-c", program, env=environment_for(folder), cwd=without_glue))
    assert libraries[0] == libraries[1]
    assert keys[0] != keys[1]


@pytest.mark.slow
def test_a_torch_that_is_too_old_is_refused_before_anything_is_loaded(tmp_path):
    assert run_command("library", SOURCE, tmp_path / "out", "--stable-abi", "3.0") == 0
    command = [sys.executable, "-c", "import myops"]
    error = subprocess.run(command, env=environment_for(tmp_path / "out"), capture_output=True, text=True).stderr
    assert "ImportError: myops needs torch 3.0 or later, but this is torch 2." in error


@pytest.mark.cpp
@pytest.mark.slow
def test_a_kernel_with_a_wrong_type_does_not_compile(tmp_path):
    """`TORCH_BOX` would hand either kernel the bits of a float as an integer."""
    files = {
        "ops.yaml": """
            - func: declared(Tensor x, float factor) -> Tensor
              dispatch: {CPU: declared_cpu}
            - func: existing(Tensor x, float factor) -> Tensor
              dispatch: {CPU: "::legacy::existing"}
        """,
        "legacy.h": """
            #include "ops_native.h"
            namespace legacy { torch::stable::Tensor existing(torch::stable::Tensor x, int64_t factor); }
            torch::stable::Tensor myops::native::declared_cpu(const torch::stable::Tensor& x, int64_t) { return x; }
        """,
    }
    assert run_command("ninja", write_files(tmp_path / "in", files), tmp_path / "out", *STABLE, "--no-glue") == 0
    errors = subprocess.run([NINJA, "-C", tmp_path / "out"], capture_output=True, text=True).stdout
    assert "::legacy::existing cannot take `float factor` as its parameter 2" in errors
    assert re.search(r"error: .*declared_cpu.* (should have been declared|does not match any)", errors)


@pytest.mark.cpp
@pytest.mark.slow
@needs_nvcc
def test_the_cuda_half_compiles(tmp_path):
    cuda = SOURCE / "cuda"
    assert run_command("ninja", cuda, tmp_path, *STABLE, "--no-glue", "--cuda-src", cuda / "kernels.cu") == 0
    run(NINJA, "-j2", "-C", tmp_path, "cuda")
    symbols = run("nm", "-uC", *tmp_path.glob("objects/**/*.o"))
    assert "aoti_torch_create_device_guard" in symbols and "aoti_torch_get_current_cuda_stream" in symbols
    assert not re.search(r"\b(at|c10)::", symbols)

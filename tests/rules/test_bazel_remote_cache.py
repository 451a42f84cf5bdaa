"""Two checkouts share a cache that nginx serves, with the settings of docs/caching.md."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path

import pytest

from tests.support.bazel.cache_servers import http_cache
from tests.support.bazel.linked_environment import linked_environment, replace_text
from tests.support.bazel.small_library import COMPILES, FILES, LIBRARY, NO_SANDBOX, call, missed
from tests.support.bazel.workspace import OPERATORS, ROOT, TAGS, build_file, workspace_in
from tests.support.doc_commands import code_blocks
from tools.launcher.installation import ensure_conda

pytestmark = pytest.mark.cpp

NVCC = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
TOOLKIT = next((path for path in (NVCC.parents[1], Path("/usr/local/cuda")) if (path / "nvvm").is_dir()), None)
needs_nvcc = pytest.mark.skipif(not TOOLKIT, reason="needs nvcc")

TINY = {"name": "tiny", "namespace": "tiny", "ops": ["tiny.yaml"], "srcs": ["twice.cpp"], "cuda_srcs": ["fill.cu"]}
PACKAGES = {
    # Only this one is compiled in full.
    "tiny/BUILD": call("torch_op_library", TINY | {"copts": ["-O0"]}),
    "tiny/tiny.yaml": "- func: twice(Tensor self) -> Tensor\n",
    "tiny/twice.cpp": '#include "tiny_native.h"\n'
    "at::Tensor tiny::native::twice(const at::Tensor& x) { return x.add(x); }\n",
    "tiny/fill.cu": "__global__ void fill(float* out) { out[threadIdx.x] = 1; }\n",
    "small/BUILD": call("torch_op_library", LIBRARY),
    **{f"small/{name}": text for name, text in FILES.items()},
    # nvcc cannot be told to only follow includes, so the CUDA half is that of a library with no ufunc.
    "cuda/BUILD": call(
        "torch_op_library",
        LIBRARY | {"ops": ["first.yaml"], "derivatives": None, "hdrs": [], "srcs": [], "cuda_srcs": ["fill.cu"]},
    ),
    "cuda/first.yaml": FILES["first.yaml"],
    "cuda/fill.cu": "__global__ void fill(float* out) { out[threadIdx.x] = 2; }\n",
    "aten/BUILD": build_file("aten_library", copts=["-M"]),
    "aten/ops.yaml": OPERATORS,
    "aten/tags.yaml": TAGS,
}
CHEAP = ["//cuda:libsmall.so", "//aten:ops/compile/RegisterSchema_0"]
if TOOLKIT:
    CHEAP.append("//cuda:small_cuda")
EVERYTHING = [*CHEAP, "//aten:ops_headers", "//aten:ops_schema", "//small:libsmall.so", "//tiny:tiny_py"]
GENERATING = ("Genrule", "TorchgenArchive", "TorchgenHeaders", "TorchgenHeaderSubset", "TorchgenIsolate")


def documented_settings():
    """Returns the flags of the manual's .bazelrc, without the cache's address."""
    (block,) = (text for text in code_blocks(ROOT / "docs/caching.md") if "build --remote_cache=" in text)
    return [flag for flag in re.findall(r"^build (\S+)", block, re.MULTILINE) if not flag.startswith("--remote_cache=")]


def write_compiler(folder, version=None):
    """The machine's GCC, at a path that stays the same whichever version it claims."""
    claim = f'[ "$1" = --version ] && echo "gcc (Other) {version}" && exit\n' if version else ""
    folder.mkdir(exist_ok=True)
    (folder / "gcc").write_text(f'#!/bin/sh\n{claim}exec {shutil.which("gcc")} "$@"\n')
    (folder / "gcc").chmod(0o755)


def link_toolkit(folder):
    """The machine's CUDA toolkit in another place, with its own copy of nvcc."""
    (folder / "bin").mkdir(parents=True)
    for path in (*TOOLKIT.iterdir(), *(TOOLKIT / "bin").iterdir()):
        if path.name not in ("bin", "nvcc"):
            (folder / path.relative_to(TOOLKIT)).symlink_to(path)
    shutil.copy(TOOLKIT / "bin/nvcc", folder / "bin")
    return folder


@contextmanager
def checkout(base, name, **environment):
    """A copy of the project with the packages above, and with its own `.venv`, `PATH` and output base."""
    root = base / name / "workspace"
    for part in ("rules", "templates", "third_party", "torchgen_lib"):
        shutil.copytree(ROOT / part, root / part, ignore=shutil.ignore_patterns("__pycache__"))
    python = linked_environment(root / ".venv")
    files = {part: (ROOT / part).read_text() for part in ("BUILD.bazel", "MODULE.bazel", ".bazelignore")}
    files[".bazelrc"] = NO_SANDBOX + "".join(f"build {flag}\n" for flag in documented_settings())
    path = os.pathsep.join([str(python.parent), str(base / "compilers/cc"), os.environ["PATH"]])
    with workspace_in(
        base / name, files | PACKAGES, PATH=path, TORCHGEN_PYTHON=str(python), CC="", **environment
    ) as made:
        yield made


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("remote_cache")
    (folder / "compilers").mkdir()
    write_compiler(folder / "compilers/cc")
    return folder


@pytest.fixture(scope="module")
def cache(base):
    with http_cache(base / "cache") as url:
        yield f"--remote_cache={url}"


@pytest.fixture(scope="module")
def uploaded(base, cache):
    """The actions of the first checkout's build, which fills the cache."""
    with checkout(base, "first") as first:
        actions = first.build(cache, *EVERYTHING)
    assert missed(actions) == actions
    return actions


@pytest.fixture(scope="module")
def second(base, uploaded):
    cuda = {"CUDA_HOME": str(link_toolkit(base / "compilers/cuda"))} if TOOLKIT else {}
    with checkout(base, "elsewhere/second", **cuda) as made:
        yield made


@pytest.fixture
def rebuild(second, cache):
    """Builds from nothing in the second checkout, which only reads the cache."""

    def build(*arguments):
        second.succeed("clean")
        return second.build(cache, "--noremote_upload_local_results", *arguments)

    return build


@contextmanager
def restoring(*paths):
    saved = {path: (path.read_bytes(), path.stat().st_mode) for path in paths}
    try:
        yield
    finally:
        for path, (data, mode) in saved.items():
            path.unlink()
            path.write_bytes(data)
            path.chmod(mode)


def outputs(actions, *mnemonics):
    return sorted(each["listedOutputs"][0] for each in actions if not mnemonics or each["mnemonic"] in mnemonics)


def assert_only_these_missed(actions, *mnemonics):
    assert outputs(missed(actions)) == outputs(actions, *mnemonics) != []


@needs_nvcc
def test_cuda_compiles_are_among_the_shared_actions(uploaded):
    assert "CudaCompile" in {action["mnemonic"] for action in uploaded}


def test_every_action_of_another_checkout_is_a_hit(uploaded, second, rebuild):
    actions = rebuild(*EVERYTHING)
    assert outputs(actions) == outputs(uploaded)
    assert {*GENERATING, "CppCompile", "CppLink"} <= {a["mnemonic"] for a in actions}
    assert {action["runner"] for action in actions} == {"remote cache hit"}

    program = "import torch, tiny; print(tiny.twice(torch.tensor(21)).item())"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=second.root / "bazel-bin/tiny") == b"42\n"


def test_no_action_is_kept_from_remote_machines(uploaded, second):
    assert all(action["remotable"] and action["remoteCacheable"] for action in uploaded)
    graph = second.succeed(
        "aquery", "--noinclude_artifacts", "--noinclude_commandline", "//aten:ops_CPU + //aten:ops/plan + //small:all"
    )
    assert "Mnemonic: CppCompile" in graph
    assert not re.search(r"ExecutionInfo:.*(local|no-remote|no-cache|no-sandbox)", graph)
    assert second.succeed("query", 'attr(tags, "local|no-remote|no-cache|no-sandbox", //aten:all + //small:all)') == ""


def test_another_python_generates_again_but_compiles_nothing(base, rebuild):
    version = "3.13" if sys.version_info[:2] == (3, 12) else "3.12"
    prefix = ensure_conda(f"python-{version}", f"python={version}")
    python = linked_environment(base / "other_python", (), prefix / "bin/python")
    actions = rebuild(f"--repo_env=TORCHGEN_PYTHON={python}", *CHEAP)
    assert_only_these_missed(actions, *GENERATING)


def test_another_pyyaml_plans_again(second, rebuild):
    pins = second.root / "third_party/python/requirements.txt"
    with restoring(pins):
        pins.write_text("\n".join(re.findall(r"^\S+==\S+", pins.read_text(), re.MULTILINE)))
        replace_text(pins, f"pyyaml=={metadata.version('pyyaml')}", "pyyaml==6.0.2")
        actions = rebuild(*CHEAP)
    plans = [action for action in actions if action["targetLabel"].endswith("/plan")]
    assert missed(actions) == plans != []


def test_another_torch_compiles_again(base, second, rebuild):
    """The least that could differ: the wheel's version, and the header that holds it."""
    python = linked_environment(base / "other_torch")
    (site,) = python.parents[1].glob("lib/python*/site-packages")
    version = metadata.version("torch").partition("+")[0]
    replace_text(next(site.glob("torch-*.dist-info/METADATA")), f"\nVersion: {version}", f"\nVersion: {version}1")
    replace_text(site / "torch/include/torch/headeronly/version.h", f'"{version}"', f'"{version}1"')
    pins = second.root / "third_party/torch/requirements.txt"
    with restoring(pins):
        replace_text(pins, version, f"{version}1")
        actions = rebuild(f"--repo_env=TORCHGEN_PYTHON={python}", *CHEAP)
    assert outputs(missed(actions), *COMPILES) == outputs(actions, *COMPILES) != []


@pytest.mark.slow
def test_another_release_of_torch_plans_compiles_and_links_again(second, rebuild):
    pins = second.root / "third_party/torch/requirements.txt"
    with restoring(pins):
        pins.write_text("torch==2.14.1\n")
        # Of torch, a library's plan reads only tags.yaml, which these releases share. ATen's reads the templates.
        actions = rebuild("//cuda:libsmall.so", "//aten:ops/plan")
    assert outputs(missed(actions), "CppCompile", "CppLink") == outputs(actions, "CppCompile", "CppLink") != []
    assert "//aten:ops/plan" in {action["targetLabel"] for action in missed(actions)}


def test_another_compiler_at_the_same_path_compiles_and_links_again(base, second, cache, rebuild):
    rebuild(*CHEAP)
    with restoring(base / "compilers/cc/gcc"):
        write_compiler(base / "compilers/cc", "12.99.0")
        # With the old outputs in place, so that Bazel's own records must notice it too.
        actions = second.build(cache, "--noremote_upload_local_results", *CHEAP)
        again = rebuild(*CHEAP)
    kinds = (*COMPILES, "CppLink")
    assert outputs(missed(actions), *kinds) == outputs(missed(again), *kinds) == outputs(again, *kinds) != []
    assert outputs(missed(again), *GENERATING) == []


@needs_nvcc
def test_another_nvcc_at_the_same_path_compiles_cuda_again(base, rebuild):
    nvcc = base / "compilers/cuda/bin/nvcc"
    version = re.search(rb"V\d+\.\d+\.\d+", subprocess.check_output([nvcc, "--version"]))[0]
    other = version[:-1] + (b"1" if version.endswith(b"0") else b"0")
    with restoring(nvcc):
        nvcc.write_bytes(nvcc.read_bytes().replace(version, other))
        assert other in subprocess.check_output([nvcc, "--version"])
        actions = rebuild(*CHEAP)
    (comparison,) = (each for each in actions if each["targetLabel"].endswith("/cuda:default_architectures"))
    assert not comparison["cacheHit"]
    assert_only_these_missed([each for each in actions if each is not comparison], "CudaCompile")


def test_the_build_goes_on_when_the_cache_goes_down(base, uploaded, second):
    operators = second.root / "small/first.yaml"
    with http_cache(base / "cache") as url:
        second.succeed("clean")
        assert missed(second.build(f"--remote_cache={url}", *CHEAP)) == []
    with restoring(operators):
        replace_text(operators, "jitter_cpu", "renamed")
        assert "CppCompile" in {each["mnemonic"] for each in missed(second.build(f"--remote_cache={url}", *CHEAP))}
    second.succeed("clean")
    actions = second.build(f"--remote_cache={url}", *CHEAP)
    assert missed(actions) == actions != []

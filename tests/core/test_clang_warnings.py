"""clang finds nothing to warn of in generated code or the support headers. The other tests' builds hold gcc to that."""

import sysconfig

import pytest

from benchmarks import executorch_wheel
from tests.support.built_library import run
from tests.support.clang import clang
from tests.support.compiler import STRICT
from tests.support.executorch import FEATURES, run_executorch
from tests.support.libraries import run_command
from tests.support.samples import run as run_generator
from tests.support.trees import ROOT, SITE
from torchgen_lib.building.flags import X86_64_FLAGS

pytestmark = [pytest.mark.cpp, pytest.mark.slow]

EXAMPLES = ROOT / "examples"
LIBRARIES = ROOT / "tests/library"
HEADERS = [
    *("-I", ROOT / "templates/include", "-isystem", sysconfig.get_path("include")),
    *("-isystem", SITE / "torch/include", "-isystem", SITE / "torch/include/torch/csrc/api/include"),
]
# Most of the time of each compile goes to these.
SHARED_HEADERS = ("detail/library.h", "detail/shapes.h", "detail/batching.h", "detail/backward.h", "formulas.h")


def check(sources, *flags):
    """Compiles those of the sources that hold more than a comment."""
    with_code = [source for source in sources if "#include" in source.read_text()]
    assert with_code
    run(clang(), "-std=c++20", "-fsyntax-only", "-ferror-limit=0", *STRICT, *HEADERS, *flags, *with_code)


@pytest.fixture(scope="module")
def precompiled(tmp_path_factory):
    """The flags that give a compile the shared headers."""
    header = tmp_path_factory.mktemp("precompiled") / "shared.h"
    header.write_text("".join(f"#include <torchgen_lib/{name}>\n" for name in SHARED_HEADERS))
    output = header.with_suffix(".pch")
    run(clang(), "-std=c++20", "-fpch-instantiate-templates", *STRICT, *HEADERS, "-xc++-header", header, "-o", output)
    return ["-include-pch", output]


@pytest.mark.parametrize(
    ("name", "namespace"), [("features", "vec"), ("described", "myops"), ("existing", "myops"), ("python_module", "_C")]
)
def test_a_library(name, namespace, precompiled, tmp_path):
    assert run_command("library", LIBRARIES / name, tmp_path, namespace=namespace) == 0
    sources = [path for ending in ("ops", "adapters", "autograd") for path in tmp_path.glob(f"*_{ending}.cpp")]
    check(sources, *precompiled, "-iquote", LIBRARIES / name)


@pytest.mark.parametrize(("name", "flags"), [("DEFAULT", ()), *X86_64_FLAGS.items()])
def test_the_loops_of_ufuncs(name, flags, tmp_path):
    assert run_command("library", LIBRARIES / "features", tmp_path, namespace="vec") == 0
    defines = [f"-DCPU_CAPABILITY={name}", f"-DCPU_CAPABILITY_{name}"]
    check(tmp_path.glob("*_ufunc.cpp"), *flags, *defines, "-iquote", LIBRARIES / "features")


def test_a_stable_library(precompiled, tmp_path):
    assert run_command("library", LIBRARIES / "stable", tmp_path, "--stable-abi", "2.11") == 0
    check([tmp_path / "ops_stable.cpp"], "-DTORCH_TARGET_VERSION=0x020b000000000000", "-iquote", LIBRARIES / "stable")
    check([tmp_path / "ops_ops.cpp", tmp_path / "ops_autograd.cpp"], *precompiled, "-iquote", LIBRARIES / "stable")


def test_a_backend(precompiled, tmp_path):
    files = ["-s", EXAMPLES / "backend/toy.yaml", "--overlay", EXAMPLES / "backend/overlay.yaml"]
    assert run_generator("backend", *files, "--per-operator-headers", "-o", tmp_path) == 0
    check(tmp_path.glob("*.cpp"), *precompiled, "-iquote", EXAMPLES / "backend")


def test_a_lazy_backend(precompiled, tmp_path):
    folder = EXAMPLES / "lazy"
    flags = ["--gen-ts-lowerings", "--node-base", "TsNode", "--gen-forced-fallback-code", "--per-operator-headers"]
    flags += ["--shape-inference-hdr", folder / "my_lazy.h", "--subclasses", folder / "lowerings.py"]
    assert run_generator("lazy", "-s", folder / "lazy.yaml", *flags, "-o", tmp_path) == 0
    check(tmp_path.glob("*.cpp"), *precompiled, "-iquote", folder)


def test_executorchs_wrappers(tmp_path):
    flags = ["--functions-yaml-path", FEATURES / "types.yaml", "--add-exception-boundary", "--dtypes", "Int"]
    assert run_executorch(tmp_path, *flags) == 0
    headers = ["-includeFunctions.h", "-includeRegisterKernels.h", "-includeselected_op_variants.h"]
    options = executorch_wheel.compiler_flags(executorch_wheel.wheel(), tmp_path)
    run(clang(), *options, *STRICT, *headers, "-fsyntax-only", *tmp_path.glob("*.cpp"))


def test_executorchs_operators_for_pytorch(precompiled, tmp_path):
    assert run_executorch(tmp_path, "--custom-ops-yaml-path", EXAMPLES / "executorch/custom_ops.yaml") == 0
    check([tmp_path / f"Register{name}.cpp" for name in ("Schema", "CPUCustomOps", "CPUStub")], *precompiled)

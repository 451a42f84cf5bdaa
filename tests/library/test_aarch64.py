"""Libraries for Linux aarch64. `torchgen-lib ninja` cross-compiles them against that wheel, and QEMU runs them."""

import json
import re
import shlex
import shutil

import pytest

from tests.support import aarch64
from tests.support.built_library import NINJA, STRICT_FLAGS, run, run_checks
from tests.support.libraries import QUICKSTART, run_command
from tests.support.random_ufuncs import random_ufuncs
from tests.support.trees import ROOT
from tests.support.ufunc_library import CHECKS, build_ufuncs, transcendental_functions

pytestmark = [pytest.mark.cpp, pytest.mark.slow, aarch64.needs_cross_tools]

PROGRAMS = ROOT / "tests/library/aarch64"


def program(name, build, *flags):
    """Compiles one of PROGRAMS against the library in `build`, and returns the command that runs it."""
    torch = aarch64.torch()
    headers = ["-I", build, "-I", build / "include", "-isystem", torch / "include"]
    libraries = ["-Wl,--no-as-needed", f"-L{build}", "-lmyops", f"-L{torch}/lib", "-ltorch_cpu", "-lc10"]
    source = PROGRAMS / f"{name}.cpp"
    options = ["-std=c++20", *flags, *headers, "-Wl,--allow-shlib-undefined", "-o", build / name]
    run(*aarch64.compiler(), *options, source, *libraries)
    return [*aarch64.emulator(build, torch / "lib"), str(build / name)]


def disassembly(build):
    """Returns the disassembly of each function in the library, by its demangled name."""
    text = run(*aarch64.objdump(), "--disassemble", "--demangle", "--no-show-raw-insn", build / "libmyops.so")
    functions = re.findall(r"^[0-9a-f]+ <(.*)>:\n((?:.+\n)+)", text, re.MULTILINE)
    return dict(functions)


def loop_of(functions, ufunc, dtype):
    (code,) = (code for name, code in functions.items() if re.search(rf"run_dense<{dtype},.*myops_{ufunc}_out", name))
    return code


def vector_functions_in(code):
    """Returns the functions of <cmath> whose vector forms the code calls. Each form has two names."""
    return set(re.findall(r"bl\t\w+ <(?:_ZGVnN\dv+_|torchgen_lib_saving_)(\w+)>", code))


@pytest.fixture(scope="module")
def quickstart(tmp_path_factory):
    build = tmp_path_factory.mktemp("quickstart")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXX", shlex.join(aarch64.compiler()))
        assert run_command("ninja", QUICKSTART, build, "--torch", aarch64.torch(), *STRICT_FLAGS) == 0
    run(NINJA, "-C", build, "-j2")
    return build


@pytest.fixture(scope="module")
def ufuncs(tmp_path_factory):
    root = tmp_path_factory.mktemp("ufuncs")
    return build_ufuncs(root, random_ufuncs(0, 6), aarch64.compiler(), "--torch", aarch64.torch())


def test_the_quickstarts_values_and_gradient(quickstart):
    import torch

    # Whole vectors, and some elements after them.
    x = torch.linspace(-9, 9, 37, dtype=torch.float64, requires_grad=True)
    y = 2.5 * torch.tanh(x / 2.5)
    expected = torch.stack([y.detach(), *torch.autograd.grad(y.sum(), x)], dim=1)

    printed = run(*program("quickstart", quickstart), "2.5", *map(str, x.tolist()))
    floats, doubles = torch.tensor(list(map(float, printed.split())), dtype=torch.float64).view(2, -1, 2)
    torch.testing.assert_close(floats, expected, rtol=0, atol=1e-6)
    torch.testing.assert_close(doubles, expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize(("dtype", "lanes", "form"), [("float", "4s", "tanhf"), ("double", "2d", "tanh")])
def test_the_quickstarts_loop_is_vectorised(quickstart, dtype, lanes, form):
    code = loop_of(disassembly(quickstart), "softclip", dtype)
    assert re.search(rf"fdiv\tv\d+\.{lanes}", code)
    assert vector_functions_in(code) == {form}


def test_a_stable_librarys_shapes_round_as_pythons_do(quickstart):
    command = program("rounding", quickstart, "-O2", "-DTORCH_TARGET_VERSION=0x020b000000000000")
    described, plain = map(float.fromhex, run(*command, "0.1", "10", "-1").split())
    assert described == 0.1 * 10 - 1 != plain


def test_ufuncs_give_the_values_that_they_give_on_this_machine(ufuncs):
    command = program("server", ufuncs)
    shutil.copy(PROGRAMS / "myops.py", ufuncs)
    variables = {"SERVER_COMMAND": json.dumps(command), "OMP_NUM_THREADS": "2", "ATEN_CPU_CAPABILITY": "default"}
    run_checks(CHECKS / "value_checks.py", ufuncs, **variables)


@pytest.mark.parametrize(("dtype", "suffix"), [("float", "f"), ("double", "")])
def test_a_loop_of_every_transcendental_function_is_vectorised(ufuncs, dtype, suffix):
    called = vector_functions_in(loop_of(disassembly(ufuncs), "curve", dtype))
    assert called == {name + suffix for name in transcendental_functions()}


def test_a_loop_of_halves_is_vectorised(ufuncs):
    code = loop_of(disassembly(ufuncs), "multiply_add", "c10::Half")
    for instruction in ("fcvtl", "fmul", "fadd"):
        assert re.search(rf"{instruction}\tv\d+\.4s", code)

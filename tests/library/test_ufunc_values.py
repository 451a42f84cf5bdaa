"""Every element of a ufunc gets what its function gives for plain numbers, under each instruction set."""

import platform
import re
from pathlib import Path

import pytest

from tests.support.built_library import run, run_checks
from tests.support.compiler import CXX
from tests.support.random_ufuncs import random_ufuncs
from tests.support.skips import needs_nvcc
from tests.support.ufunc_library import CHECKS, build_ufuncs, includes, transcendental_functions

pytestmark = pytest.mark.cpp

# The processor's flag for each instruction set.
CAPABILITIES = {"default": None, "avx2": "avx2", "avx512": "avx512dq"}
LIBRARIES = [(0, 6), *(pytest.param((seed, 60), marks=pytest.mark.slow) for seed in (1, 2))]


@pytest.fixture(scope="module", params=LIBRARIES, ids=lambda library: f"seed{library[0]}")
def build(request, tmp_path_factory):
    return build_ufuncs(tmp_path_factory.mktemp("ufuncs"), random_ufuncs(*request.param), CXX)


@pytest.mark.parametrize("capability", CAPABILITIES)
def test_values(build, capability):
    if CAPABILITIES[capability] not in [None, *Path("/proc/cpuinfo").read_text().split()]:
        pytest.skip(f"this processor has no {capability}")
    run_checks(CHECKS / "value_checks.py", build, ATEN_CPU_CAPABILITY=capability)


@pytest.mark.parametrize(("capability", "floats", "doubles"), [("AVX2", "f8", "d4"), ("AVX512", "f16", "d8")])
def test_a_loop_of_every_transcendental_function_is_vectorised(build, capability, floats, doubles):
    if platform.machine() != "x86_64":
        pytest.skip(f"only x86-64 has {capability}")
    objects = list(build.glob(f"objects/*_ufunc.cpp.{capability}.o"))
    assert objects
    if b"GCC: " not in objects[0].read_bytes():
        pytest.skip("only gcc vectorises these functions")
    calls = set(re.findall(r"Sleef_([a-z0-9]+)", run("objdump", "-r", *objects)))
    names = transcendental_functions()
    # The functions for floats' erf and exp are our own, and call nothing.
    assert calls >= {name + width for name in names for width in (floats, doubles)} - {f"erf{floats}", f"exp{floats}"}


@pytest.mark.slow
@needs_nvcc
def test_nvcc_compiles_the_functions(build):
    """The generated CUDA source needs more headers than a toolkit may have. Bazel compiles that of features/."""
    source = build.parent / "source"
    kernels = (source / "reference.cpp").read_text().replace('extern "C"', "__global__")
    (source / "kernels.cu").write_text(f'#include "edges.h"\n{kernels}')
    flags = ["-std=c++20", "--expt-relaxed-constexpr", "-Werror=cross-execution-space-call", *includes(build)]
    run("nvcc", *flags, "-ptx", source / "kernels.cu", "-o", build / "kernels.ptx")

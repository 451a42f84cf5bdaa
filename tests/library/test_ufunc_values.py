"""Every element of a ufunc gets what its function gives for plain numbers, under each instruction set."""

import json
import os
import platform
import re
import shlex
from pathlib import Path

import pytest

from tests.support import random_ufuncs
from tests.support.built_library import NINJA, run, run_checks
from tests.support.libraries import run_command, write_files
from tests.support.skips import needs_nvcc
from tests.support.trees import ROOT
from torchgen_lib.building.torch_files import package_folder

pytestmark = pytest.mark.cpp

CHECKS = ROOT / "tests/library/ufuncs"
# The processor's flag for each instruction set.
CAPABILITIES = {"default": None, "avx2": "avx2", "avx512": "avx512dq"}
# Only the loops need the default flags. The other sources take a third of the time without optimisation.
COMPILER = 'case "$*" in *_ufunc.cpp*) exec "$@";; *) exec "$@" -O0;; esac'
LIBRARIES = [(0, 6), *(pytest.param((seed, 60), marks=pytest.mark.slow) for seed in (1, 2))]


def includes(build):
    return ["-I", build / "include", "-isystem", f"{package_folder('torch')}/include"]


@pytest.fixture(scope="module", params=LIBRARIES, ids=lambda library: f"seed{library[0]}")
def build(request, tmp_path_factory):
    """One library with the ufuncs of tests/library/ufuncs and random ones."""
    ufuncs = random_ufuncs.random_ufuncs(*request.param)
    root = tmp_path_factory.mktemp("ufuncs")
    files = {
        "ops.yaml": (CHECKS / "edges.yaml").read_text() + random_ufuncs.operator_file(ufuncs),
        "edges.h": (CHECKS / "edges.h").read_text(),
        "random.h": random_ufuncs.header(ufuncs, "myops"),
        "reference.cpp": '#include "random.h"\n' + random_ufuncs.reference_source(ufuncs, "myops"),
    }
    source, build = write_files(root / "source", files), root / "build"
    (root / "compiler").write_text(COMPILER)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CXX", shlex.join(["sh", str(root / "compiler"), os.environ.get("CXX", "c++")]))
        assert run_command("ninja", source, build) == 0
    run(NINJA, "-C", build, "generated")
    # No check takes a gradient, so that compile is saved.
    (build / "ops_autograd.cpp").write_text("")
    run(NINJA, "-C", build, "-j2", "libmyops.so")
    flags = ["-std=c++20", "-O0", "-fwrapv", "-ffp-contract=off", "-shared", "-fPIC", *includes(build)]
    run("c++", *flags, source / "reference.cpp", "-o", build / "reference.so")
    (build / "random.json").write_text(json.dumps(ufuncs))
    return build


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
    names = re.findall(r"offer\((\w+)\(", (CHECKS / "edges.h").read_text())
    assert len(names) == 23
    # The function for floats' erf is our own, and calls nothing.
    assert calls >= {name + width for name in names for width in (floats, doubles)} - {f"erf{floats}"}


@pytest.mark.slow
@needs_nvcc
def test_nvcc_compiles_the_functions(build):
    """The generated CUDA source needs more headers than a toolkit may have. Bazel compiles that of features/."""
    source = build.parent / "source"
    kernels = (source / "reference.cpp").read_text().replace('extern "C"', "__global__")
    (source / "kernels.cu").write_text(f'#include "edges.h"\n{kernels}')
    flags = ["-std=c++20", "--expt-relaxed-constexpr", "-Werror=cross-execution-space-call", *includes(build)]
    run("nvcc", *flags, "-ptx", source / "kernels.cu", "-o", build / "kernels.ptx")

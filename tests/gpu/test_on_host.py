"""Runs the generated CUDA wrappers and functors of ufuncs on the host, so that their faults show without a GPU."""

from pathlib import Path

import pytest

from tests.support.built_library import NINJA, run, run_checks
from tests.support.compiler import LINKED, compile_cpp
from tests.support.libraries import run_command, write_files
from tests.support.trees import ROOT
from torchgen_lib.emit.devices import CUDA_HEADERS

HERE = Path(__file__).parent
# host/cuda_on_host.h has what the generated code needs of these.
REPLACED_HEADERS = [
    *CUDA_HEADERS,
    "ATen/cuda/EmptyTensor.h",
    "torchgen_lib/detail/cuda_libraries.h",
    "torchgen_lib/detail/cuda_loops.h",
]
# It replaces detail/instruction_sets.h. No check may reach a CPU loop, so their three compiles are saved.
NO_CPU_LOOPS = """
#define TORCHGEN_LIB_DECLARE_LOOPS(...) static __VA_ARGS__ { TORCH_CHECK(false, "a CPU loop has run"); }
#define TORCHGEN_LIB_BEST_LOOPS(name) name
"""


@pytest.mark.cpp
def test_the_cuda_code_of_ufuncs_gives_the_right_values(tmp_path, monkeypatch):
    monkeypatch.setenv("USE_CUDA", "0")
    build = tmp_path / "build"
    assert run_command("ninja", HERE / "ufuncs", build, "--cxx-flag=-O0") == 0
    run(NINJA, "-C", build, "generated")
    (build / "ops_ufunc.cpp").write_text("")
    (build / "include/torchgen_lib/detail/instruction_sets.h").write_text(NO_CPU_LOOPS)
    run(NINJA, "-C", build, "-j2", "libmyops.so")

    for header in map(Path, REPLACED_HEADERS):
        write_files(tmp_path / "replaced" / header.parent, {header.name: ""})
    flags = ["-fPIC", "-I", tmp_path / "replaced", "-I", build / "include", "-iquote", HERE / "ufuncs"]
    loops = tmp_path / "loops.o"
    compile_cpp(
        "-xc++", build / "ops_ufunc_cuda.cu", *flags, "-include", HERE / "host/cuda_on_host.h", "-c", "-o", loops
    )
    library = tmp_path / "libcuda_on_host.so"
    linked = [loops, build / "libmyops.so", *LINKED, "-o", library]
    compile_cpp(build / "ops_cuda.cpp", *flags, "-include", HERE / "host/relabel.h", *linked)

    path = f"{build}:{HERE}:{ROOT}"
    run_checks(HERE / "host/host_checks.py", build, CUDA_ON_HOST=str(library), PYTHONPATH=path)

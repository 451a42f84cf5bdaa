"""The libraries that have CUDA code, and the checks of each."""

import json
import os
import runpy
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TESTS = ROOT / "tests/library"

NOT_ON_CUDA = {
    "division_by_(zero|a_parameter)|lowest_integer|guards_a_division": "only the CPU loops check a division",
    "refuses_an_integer_power": "only the CPU loops check a power",
    r"few_ulp\[.*lgamma": "CUDA's lgamma is less exact",
    r"that_a_double_cannot_hold\[11\]": "its reference truncates the result of CUDA's inexact rsqrt",
}
"""The checks that do not apply on a GPU, by a pattern of their names, each with the reason."""
NOT_ON_ANY_DEVICE = {"the_instruction_set": "this command asks for no instruction set"}


class Suite(NamedTuple):
    """Files of checks."""

    files: list[Path]
    processes: int = 1
    """How many may share the work."""
    takes_device: bool = True
    """False if its checks name no device, and so use the default one."""
    sanitizers: tuple[str, ...] = ()
    """The tools of compute-sanitizer under which the checks of `sanitized` run once more."""
    sanitized: str = ""


class Library(NamedTuple):
    """The YAML files, headers and sources of one folder."""

    name: str
    source: Path
    suites: list[Suite]
    has_many_kernels: bool = False
    """True if one source would take minutes, unless nvcc spreads its kernels over all cores."""
    settings: dict | None = None
    """Further attributes."""
    prepare: Callable[[Path, list[str]], dict] | None = None
    """Writes more files into the build's folder, and returns the attributes that name them."""

    def attributes(self, build, torch_includes):
        derivatives = sorted(self.source.glob("derivatives.yaml"))
        table = {
            "namespace": "myops",
            "ops": [path for path in sorted(self.source.glob("*.yaml")) if path not in derivatives],
            "derivatives": derivatives,
            "hdrs": sorted(self.source.glob("*.h")),
            "srcs": sorted(self.source.glob("*.cpp")),
            "cuda_srcs": sorted(self.source.glob("*.cu")),
            # The host's code compiles in half the time. nvcc optimises the kernels all the same.
            "copts": ["-O0"],
            "nvcc_opts": ["-Xcompiler=-O0", "-lineinfo"],
        }
        if self.has_many_kernels:
            table["nvcc_opts"].append("--split-compile=0")
        if self.prepare:
            table |= self.prepare(build, torch_includes)
        return table | (self.settings or {})


def _add_random_ufuncs(build, torch_includes):
    """Writes the seeded ufuncs that value_checks.py expects, and compiles their reference."""
    from torchgen_lib.support.atomic_files import write_if_changed

    generator = runpy.run_path(ROOT / "tests/support/random_ufuncs.py")
    # On CUDA an integer's overflow is undefined and rsqrt is inexact, so such an expression has no one right value.
    ufuncs = [
        ufunc
        for ufunc in generator["random_ufuncs"](0, 6)
        if "rsqrt" not in ufunc.body and not ufunc.types.keys() & generator["KINDS"]["integral"].keys()
    ]
    files = {
        "ops.yaml": (TESTS / "ufuncs/edges.yaml").read_text() + generator["operator_file"](ufuncs),
        "random_math.h": generator["header"](ufuncs, "myops"),
        "reference.cpp": '#include "random_math.h"\n' + generator["reference_source"](ufuncs, "myops"),
    }
    source = build.with_name(f"{build.name}-source")
    for folder in (source, build):
        folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_if_changed(str(source / name), text.encode())
    (build / "random.json").write_text(json.dumps(ufuncs))
    command = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++20", "-O0", "-ffp-contract=off", "-shared", "-fPIC"]
    command += [f"-I{ROOT}/templates/include", *(f"-isystem{folder}" for folder in torch_includes)]
    subprocess.run([*command, source / "reference.cpp", "-o", build / "reference.so"], check=True)
    return {"ops": [source / "ops.yaml"], "hdrs": [TESTS / "ufuncs/edges.h", source / "random_math.h"]}


# Those that take longest come first.
LIBRARIES = [
    Library(
        "examples",
        ROOT / "examples/ops",
        [
            Suite(sorted((TESTS / "example").glob("*_test.py")), processes=12),
            Suite([HERE / "example_checks.py"], sanitizers=("memcheck", "racecheck"), sanitized="like_the_cpu"),
        ],
    ),
    Library(
        "values",
        TESTS / "ufuncs",
        [Suite([TESTS / "ufuncs/value_checks.py"], processes=2, takes_device=False)],
        has_many_kernels=True,
        prepare=_add_random_ufuncs,
    ),
    Library(
        "dtypes",
        HERE / "ufuncs",
        [Suite([HERE / "ufunc_checks.py"], sanitizers=("memcheck",)), Suite([HERE / "launch_checks.py"])],
        has_many_kernels=True,
    ),
    Library(
        "features",
        TESTS / "features",
        [Suite([TESTS / "features/loops_checks.py"], takes_device=False)],
        has_many_kernels=True,
        settings={"module": "features", "namespace": "vec"},
    ),
    Library("quickstart", ROOT / "examples/quickstart", [Suite([HERE / "quickstart_checks.py"])]),
    Library(
        "stable",
        TESTS / "stable/cuda",
        [Suite([HERE / "stable_checks.py"], sanitizers=("memcheck",), sanitized="values")],
        settings={"stable_abi": "2.11", "glue_torches": []},
    ),
]

"""Times calls from Python through each generator's compiled bindings, in one process, on one-element tensors."""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch

from benchmarks.bindings.compilation import python_compiler
from benchmarks.measure import ROOT, measure, package_folder
from tests.aten_bindings.against_stock.method_tables import Library

_CALLS = [
    "torch.add(x, y)",
    "torch.add(x, y, alpha=2, out=z)",
    "x + y",
    "x.add_(0)",
    "x.view(1, 1)",
    "x.t()",
    "x.is_floating_point()",
    "torch.is_same_size(x, y)",
    "torch.max(x, 0)",
    "torch.cat([x, y])",
    "torch.empty(1, dtype=torch.int8)",
    "torch.nn.functional.gelu(x)",
]
# A round is short, so that both generators meet the same load.
_CALLS_PER_ROUND = 300
# These sources have classes and no functions.
_NOT_LINKED = ("python_functions_", "python_enum_tag")


def link(sources: Mapping[str, Sequence[Path]], folder: Path) -> dict[str, Path]:
    """Links each generator's objects as the tests do: with their loader, and stubs for what the wheel hides."""
    measure(python_compiler("-c", ROOT / "tests/aten_bindings/against_stock/loader.cpp", "-o", "loader.o"), folder)
    wheel = ["-L", str(package_folder("torch") / "lib"), "-ltorch_python", "-ltorch_cpu", "-lc10"]
    libraries = {}
    for generator, paths in sources.items():
        library = libraries[generator] = folder / f"lib{generator}.so"
        objects = [path.with_suffix(".o") for path in paths if not path.name.startswith(_NOT_LINKED)]
        measure(python_compiler("-shared", "loader.o", *objects, "-o", library), folder)
        stubs = [sys.executable, ROOT / "tests/aten/against_stock/jump_stubs.py", "nm", "libtorch_python.so", library]
        (folder / "stubs.s").write_bytes(subprocess.check_output(list(map(str, stubs))))
        measure(
            python_compiler("-shared", "loader.o", *objects, "stubs.s", *wheel, "-Wl,-Bsymbolic", "-o", library), folder
        )
    return libraries


def median_calls(libraries: Mapping[str, Path], rounds: int) -> dict[str, dict[str, float]]:
    """Returns the nanoseconds of each call by generator, in its median round. The generators take turns."""
    torch.set_num_threads(1)
    pointers = {}
    for generator, path in libraries.items():
        pointers[generator] = [(binding.stock, binding.ours.pointer) for binding in Library(path).bindings]
    names = {"torch": torch, "x": torch.ones(1), "y": torch.ones(1), "z": torch.ones(1)}
    medians = {}
    for call in _CALLS:
        timer = timeit.Timer(call, timer=time.thread_time, globals=names)
        times: dict[str, list[float]] = {generator: [] for generator in libraries}
        for _ in range(rounds):
            for generator, found in times.items():
                for entry, pointer in pointers[generator]:
                    entry.pointer = pointer
                found.append(1e9 * timer.timeit(_CALLS_PER_ROUND) / _CALLS_PER_ROUND)
        medians[call] = {generator: statistics.median(found) for generator, found in times.items()}
    return medians

"""Times calls of a generated module's functions from Python, beside the functions of `torch` that do the same work."""

from __future__ import annotations

import argparse
import importlib
import multiprocessing
import time
import timeit
from pathlib import Path
from statistics import median
from typing import Any

import torchgen_lib

_FOLDER = Path(__file__).parent
# Each call is made on `torch`, on the module, and on `torch.ops`. `w` requires grad.
_CALLS = (
    ("mul", "default", "x, x"),
    ("mul", "default", "w, x"),
    ("mul", "out", "x, x, out=y"),
    ("clamp_min", "default", "x, 0.5"),
    ("sum", "default", "x, (0,), True"),
)
# A batch takes under a millisecond, so that on a busy machine some still run undisturbed.
_BATCH = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=5, help="a figure is the median over this many")
    parser.add_argument("--rounds", type=int, default=200, help="a process gives the fastest of this many batches")
    options = parser.parse_args()
    # Where the loader puts the code can slow either side for a whole process, so each run gets a new one.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        runs = [pool.apply(_run, [options.rounds]) for _ in range(options.processes)]

    print(f"{'':26}{'torch ns':>10}{'ours ns':>10}{'ratio':>7}{'its range':>14}{'torch.ops ns':>14}{'ratio':>7}")
    for (name, _, arguments), times in zip(_CALLS, zip(*runs, strict=True), strict=True):
        built_in, ours, through_ops = map(median, zip(*times, strict=True))
        ratios = [each[1] / each[0] for each in times]
        print(
            f"{f'{name}({arguments})':26}{built_in:10.0f}{ours:10.0f}{median(ratios):7.2f}"
            f"{f'{min(ratios):.2f} to {max(ratios):.2f}':>14}{through_ops:14.0f}{through_ops / built_in:7.2f}"
        )


def _run(rounds: int) -> list[list[float]]:
    """Returns, for each call, the least nanoseconds of CPU time on each of the three sides."""
    torch: Any = importlib.import_module("torch")
    torch.set_num_threads(1)
    module = torchgen_lib.load(
        namespace="same_work",
        ops=[str(_FOLDER / "ops.yaml")],
        derivatives=[str(_FOLDER / "derivatives.yaml")],
        hdrs=[str(_FOLDER / "functions.h")],
        srcs=[str(_FOLDER / "kernels.cpp")],
    )
    tensors = {"x": torch.full((1,), 3.0), "y": torch.ones(1), "w": torch.ones(1, requires_grad=True)}
    results = []
    for name, overload, arguments in _CALLS:
        sides = [getattr(torch, name), getattr(module, name), getattr(getattr(torch.ops.same_work, name), overload)]
        scopes = [tensors | {"function": side} for side in sides]
        statement = f"function({arguments})"
        assert len({eval(statement, scope).item() for scope in scopes}) == 1
        timers = [timeit.Timer(statement, timer=time.thread_time, globals=scope) for scope in scopes]
        turns = [[timer.timeit(_BATCH) for timer in timers] for _ in range(rounds)]
        results.append([1e9 * min(times) / _BATCH for times in zip(*turns, strict=True)])
    return results


if __name__ == "__main__":
    main()

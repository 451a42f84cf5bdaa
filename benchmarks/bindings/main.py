"""Compiles all of both generators' Python bindings, and then times calls from Python through each.

It fails if ours take over 0.8 of torchgen's CPU time to compile, or if our calls are slower.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.bindings.calls import link, median_calls
from benchmarks.bindings.compilation import GENERATORS, compile_all, generate
from benchmarks.compilation import total
from benchmarks.measure import print_table

_COMPILE_BUDGET = 0.8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-O", dest="level", default="2", help="the optimisation level (default: 2)")
    parser.add_argument("--jobs", type=int, default=1, help="how many compiles run at once")
    parser.add_argument("--rounds", type=int, default=200, help="a call's figure is the median of this many")
    parser.add_argument(
        "--keep", type=Path, help="a folder for the objects and their costs; a later run compiles only what has changed"
    )
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(flags.keep or scratch).absolute()
        sources = {generator: generate(generator, folder) for generator in GENERATORS}
        costs = {name: total(each) for name, each in compile_all(sources, folder, flags.level, flags.jobs).items()}
        print_table(costs, "ours", "torchgen")
        call_ratio = _print_calls(median_calls(link(sources, folder), flags.rounds))
    if costs["ours"].cpu_seconds > _COMPILE_BUDGET * costs["torchgen"].cpu_seconds or call_ratio > 1:
        sys.exit("a figure is over its budget")


def _print_calls(medians: dict[str, dict[str, float]]) -> float:
    """Returns the geometric mean of the ratios."""
    print(f"\n{'':36}{'torchgen ns':>12}{'ours ns':>12}{'ratio':>8}")
    ratios = {call: times["ours"] / times["torchgen"] for call, times in medians.items()}
    for call, times in medians.items():
        print(f"{call:36}{times['torchgen']:12.0f}{times['ours']:12.0f}{ratios[call]:8.3f}")
    mean = statistics.geometric_mean(ratios.values())
    print(f"{'geometric mean':60}{mean:8.3f}")
    return mean


if __name__ == "__main__":
    main()

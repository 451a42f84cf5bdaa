"""Times all the generator calls of a PyTorch build, with torchgen and with our commands. It fails below the target."""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from benchmarks.measure import GENERATORS, Cost, cached_environment, measure, medians, package_folder, print_table
from benchmarks.pytorch_build.calls import GENERATE_CODE, build_calls
from benchmarks.pytorch_build.tree import pytorch_tree

_TARGET = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the figures are the medians of this many")
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        pytorch_tree(scratch / "clean", package_folder("torchgen").parent)
        _write_bytecode(scratch)
        # The generators take turns.
        runs = [{generator: _build(generator, scratch) for generator in GENERATORS} for _ in range(rounds)]
    costs = {generator: medians([run[generator] for run in runs]) for generator in GENERATORS}

    print(f"{'CPU s':24}{'torchgen':>10}{'ours':>10}{'ratio':>10}")
    for call, theirs in costs["torchgen"].items():
        ours = costs["ours"][call].cpu_seconds
        print(f"{call:24}{theirs.cpu_seconds:10.2f}{ours:10.2f}{theirs.cpu_seconds / ours:10.1f}")
    totals = {generator: _total(costs[generator]) for generator in GENERATORS}
    print_table(totals, "torchgen", "ours")
    if totals["torchgen"].cpu_seconds < _TARGET * totals["ours"].cpu_seconds:
        sys.exit(f"our commands are not {_TARGET} times faster")


def _write_bytecode(scratch: Path) -> None:
    """Has Python compile both generators, as an installation does, and the modules that they import."""
    environment = cached_environment(scratch)
    packages = [package_folder(name) for name in ("torchgen", "torchgen_lib", "yaml")]
    measure([sys.executable, "-m", "compileall", "-q", "-x", "/templates/", *packages], scratch, environment)
    for command in (*GENERATORS.values(), GENERATE_CODE["ours"]):
        measure([*command, "--help"], scratch, environment)


def _build(generator: str, scratch: Path) -> dict[str, Cost]:
    """Returns the cost of each call, in a checkout that has not been built before."""
    root = Path(shutil.copytree(scratch / "clean", scratch / "tree", symlinks=True))
    costs = {}
    for name, command in build_calls(generator, root).items():
        costs[name] = measure(command, root, cached_environment(scratch))
    shutil.rmtree(root)
    return costs


def _total(costs: Mapping[str, Cost]) -> Cost:
    wall, cpu, peak = zip(*costs.values(), strict=True)
    return Cost(sum(wall), sum(cpu), max(peak))


if __name__ == "__main__":
    main()

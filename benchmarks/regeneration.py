"""Times generation under Bazel beside a genrule that runs torchgen: cold, and after each edit of ATen's YAML.

Then it makes a series of random edits, and fails unless the incremental outputs are those of a clean build.
"""

from __future__ import annotations

import argparse
import shlex
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.edits_of_yaml import ATEN_EDITS, random_edits
from benchmarks.edits_workspace import OPERATORS, Workspace, aten_workspace, wheel_operators

# In torchgen's favour, its genrule declares one output, so Bazel reads none of the thousands of others.
_TORCHGEN = f"{shlex.quote(sys.executable)} -m torchgen.gen -s ATen -d $(RULEDIR)/torchgen --per-operator-headers"
_BUILD = f"""
load("@rules_torchgen//rules:generate.bzl", "aten_sources")

aten_sources(name = "ours", native_functions = "{OPERATORS}")

genrule(name = "peer", srcs = glob(["ATen/**"]), outs = ["torchgen/RegisterCPU_0.cpp"], cmd = {_TORCHGEN!r})
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the figures are the medians of this many")
    parser.add_argument("--edits", type=int, default=24, help="the length of the random series")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with aten_workspace(_BUILD) as workspace:
        # `aten_library` also needs the header set of each compile, which `aten_sources` declares but leaves out.
        header_sets = workspace.bazel("query", "filter(':ours/generate_headers/', //:all)").split()
        everything = ["//:ours", *header_sets]
        workspace.build(*everything)  # Starts the server, and fetches the repositories.
        _compare(workspace, everything, options.rounds)
        _check_series(workspace, everything, options.seed, options.edits)


def _compare(workspace: Workspace, everything: list[str], rounds: int) -> None:
    """Prints the wall time of each edit, for torchgen and for us."""
    sides = {"torchgen": ["//:peer"], "aten_sources": ["//:ours"], "aten_library": everything}
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
    for edit in islice(cycle(ATEN_EDITS), rounds):
        for side, targets in sides.items():
            # torchgen does the same work after any edit, so one edit in each round stands for all.
            edits = [edit] if side == "torchgen" else list(ATEN_EDITS)
            for row, taken in _timings(workspace, targets, edits):
                rows = list(ATEN_EDITS) if side == "torchgen" and row == edit else [row]
                for each in rows:
                    seconds[each, side].append(taken)
    print(f"{'wall s, and torchgen / ours':32}{'torchgen':>10}{'aten_sources':>20}{'aten_library':>20}")
    for row in ("cold", *ATEN_EDITS):
        peer, *ours = (statistics.median(seconds[row, side]) for side in sides)
        print(f"{row:32}{peer:10.2f}" + "".join(f"{each:12.2f}{peer / each:7.1f}x" for each in ours), flush=True)


def _timings(workspace: Workspace, targets: list[str], edits: Iterable[str]) -> Iterator[tuple[str, float]]:
    original = wheel_operators()
    workspace.write_operators(original)
    workspace.bazel("clean")
    yield "cold", workspace.build(*targets)
    for name in edits:
        workspace.write_operators(original)
        workspace.build(*targets)
        workspace.write_operators(ATEN_EDITS[name].apply(original))
        yield name, workspace.build(*targets)


def _check_series(workspace: Workspace, targets: list[str], seed: int, count: int) -> None:
    for text in random_edits(wheel_operators(), seed, count):
        workspace.write_operators(text)
        workspace.build(*targets)
    incremental = _outputs(workspace.root / "bazel-bin/ours")
    workspace.bazel("clean")
    workspace.build(*targets)
    clean = _outputs(workspace.root / "bazel-bin/ours")
    if different := sorted(name for name in {*incremental, *clean} if incremental.get(name) != clean.get(name)):
        sys.exit(f"after {count} edits, these differ from a clean build's: {', '.join(different)}")
    print(f"after {count} edits with seed {seed}, all {len(clean)} files equal a clean build's")


def _outputs(folder: Path) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


if __name__ == "__main__":
    main()

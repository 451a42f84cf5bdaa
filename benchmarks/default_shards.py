"""What each compile of //examples/aten costs, at `aten_library`'s default shard counts.

It runs Bazel's own commands one at a time outside Bazel, so that no cache answers for them.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import ROOT, Cost, measure

_TARGETS = "//examples/aten:all"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help="a regular expression for the compiles to run (default: all)")
    pattern = parser.parse_args().match
    commands = {name: command for name, command in _compile_commands().items() if re.search(pattern, name)}
    if not commands:
        parser.error(f"no compile matches {pattern!r}")
    _bazel("build", *_bazel("query", f'kind("genrule|header_directories", {_TARGETS})').split())
    costs: list[Cost] = []
    with tempfile.TemporaryDirectory() as scratch:
        _link_inputs(Path(scratch))
        for name, command in sorted(commands.items()):
            costs.append(cost := measure(_with_local_outputs(command), Path(scratch)))
            _report(name, cost.cpu_seconds, cost.peak_megabytes)
    total, peak = sum(cost.cpu_seconds for cost in costs), max(cost.peak_megabytes for cost in costs)
    _report(f"sum and peak of {len(costs)} compiles", total, peak)


def _bazel(*arguments: str) -> str:
    return subprocess.check_output([sys.executable, ROOT / "tools/bazel", *arguments], cwd=ROOT, text=True)


def _compile_commands() -> dict[str, list[str]]:
    query = f'mnemonic("CppCompile|CudaCompile", {_TARGETS})'
    graph = json.loads(_bazel("aquery", "--output=jsonproto", "--noinclude_artifacts", query))
    names = {target["id"]: target["label"].rpartition("/")[2] for target in graph["targets"]}
    return {names[action["targetId"]]: action["arguments"] for action in graph["actions"]}


def _link_inputs(scratch: Path) -> None:
    """Lays out an execution root. Bazel's own links only the repositories that its last build used."""
    (scratch / "examples").symlink_to(ROOT / "examples")
    (scratch / "bazel-out").symlink_to(_bazel("info", "output_path").strip())
    (scratch / "external").symlink_to(Path(_bazel("info", "output_base").strip(), "external"))


def _with_local_outputs(command: list[str]) -> list[str]:
    replacements = {"-o": "out.o", "-MF": "out.d"}
    return [replacements.get(flag, word) for flag, word in zip(["", *command], command, strict=False)]


def _report(name: str, cpu_seconds: float, peak_megabytes: float) -> None:
    print(f"{name:52}{cpu_seconds:8.1f} s{peak_megabytes:7.0f} MB", flush=True)


if __name__ == "__main__":
    main()

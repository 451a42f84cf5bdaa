"""Measures how long `check` takes, and how much memory, to refuse a file that is past a limit.

usage: python -m benchmarks.refusals
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import cached_environment, measure, medians
from torchgen_lib.load.yaml.limits import MAX_ANCHORS, MAX_TEXT, MAX_VALUES
from torchgen_lib.support.source_text import MAX_FILE_BYTES

_RUNS = 7
_ALMOST = MAX_FILE_BYTES - 100


def _aliases(first: str) -> str:
    """Returns YAML in which each of 30 lists holds the one before it nine times."""
    lines = [f"- &a0 {first}"]
    for level in range(30):
        items = ", ".join(f"*a{level}" for _ in range(9))
        lines.append(f"- &a{level + 1} [{items}]")
    return "\n".join(lines)


# Most are as large as a file may be.
_FILES: dict[str, Callable[[], str]] = {
    "size": lambda: "- a\n" * (MAX_FILE_BYTES // 4 + 1),
    "values": lambda: "- a: b\n" * (_ALMOST // 7),
    "values on one line": lambda: "[" + "a," * (_ALMOST // 2),
    "values with anchors": lambda: "".join(f"- &a{i} b\n" for i in range(MAX_ANCHORS)) + "- b\n" * MAX_VALUES,
    "one value": lambda: "- " + "a" * _ALMOST,
    "nesting": lambda: "[" * _ALMOST,
    "nesting after blank lines": lambda: "\n" * _ALMOST + "[" * 40,
    "nesting after odd bytes": lambda: "# \x01é😀\t\n" * (_ALMOST // 11) + "[" * 40,
    "nesting after short comments": lambda: "#\x01\n" * (_ALMOST // 3) + "[" * 40,
    "aliases": lambda: _aliases("a"),
    "aliases of text": lambda: _aliases("a" * MAX_TEXT),
}


def main() -> None:
    print("| Past the limit on | Wall s | CPU s | MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        command = ["sh", "-c", '"$0" -m torchgen_lib check f.yaml 2>&1 | grep "the limit"', sys.executable]
        for name, text in _FILES.items():
            (scratch / "f.yaml").write_text(text(), encoding="utf-8")
            rounds = [{name: measure(command, scratch, cached_environment(scratch))} for _ in range(_RUNS)]
            wall, cpu, megabytes = medians(rounds)[name]
            print(f"| {name} | {wall:.2f} | {cpu:.2f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()

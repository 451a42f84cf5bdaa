"""Runs the checkers and the tests, and sums them up."""

from __future__ import annotations

import argparse
import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from .environment import PYTHON
from .installation import Installation, ensure_bazel
from .steps import ROOT

Command = Sequence[str | Path]

_SCRIPTS = ("tools/bazel", "tools/test")
_STARLARK_NAMES = ("BUILD", "WORKSPACE")
_STARLARK_SUFFIXES = (".bazel", ".bzl")
_PYTEST_MARKERS = {"quick": "not slow and not cpp and not reference", "default": "not slow", "all": ""}


def main(arguments: Sequence[str]) -> int:
    level = _parse_level(arguments)
    results = [_run(name, command) for name, command in _checks(level, ensure_bazel()).items()]
    print("", *(line for _, line in results), sep="\n")
    return 0 if all(passed for passed, _ in results) else 1


def _parse_level(arguments: Sequence[str]) -> str:
    parser = argparse.ArgumentParser(prog="tools/test", description=__doc__)
    levels = parser.add_mutually_exclusive_group()
    for level, meaning in (("quick", "no C++, Bazel or torchgen"), ("all", "add the slow compiles and tests")):
        levels.add_argument(f"--{level}", dest="level", action="store_const", const=level, help=meaning)
    return parser.parse_args(arguments).level or "default"


def _checks(level: str, bazel: Installation) -> dict[str, Command]:
    checks: dict[str, Command] = {
        "ruff check": [PYTHON, "-m", "ruff", "check", ".", *_SCRIPTS],
        "ruff format": [PYTHON, "-m", "ruff", "format", "--check", ".", *_SCRIPTS],
        "mypy": [PYTHON, "-m", "mypy"],
        "buildifier": [bazel.prefix / "bin" / "buildifier", "-mode=check", "-lint=warn", *_starlark_files()],
        "pytest": [PYTHON, "-m", "pytest", "-q", "-m", _PYTEST_MARKERS[level]],
    }
    if level != "quick":
        filters = [] if level == "all" else ["--build_tag_filters=-slow", "--test_tag_filters=-slow"]
        checks["bazel test"] = [PYTHON, ROOT / "tools" / "bazel", "test", *filters, "//..."]
    return checks


def _starlark_files() -> list[Path]:
    found: list[Path] = []
    for directory, subdirectories, names in os.walk(ROOT):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        found += (
            Path(directory, name) for name in names if name in _STARLARK_NAMES or name.endswith(_STARLARK_SUFFIXES)
        )
    return sorted(path.relative_to(ROOT) for path in found)


def _run(name: str, command: Command) -> tuple[bool, str]:
    print(f"== {name}", flush=True)
    start = time.monotonic()
    passed = subprocess.run(command, cwd=ROOT).returncode == 0
    return passed, f"{'ok' if passed else 'FAILED':<8}{name:<14}{time.monotonic() - start:7.1f} s"

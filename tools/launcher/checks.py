"""Runs the checkers and the tests, and sums them up."""

from __future__ import annotations

import argparse
import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .environment import PYTHON
from .installation import Installation, ensure_bazel
from .steps import ROOT

Command = Sequence[str | Path]

_SCRIPTS = ("tools/bazel", "tools/python", "tools/test", "tools/update-golden")
_STARLARK_NAMES = ("BUILD", "WORKSPACE")
_STARLARK_SUFFIXES = (".bazel", ".bzl")
_PYTEST = (PYTHON, "-m", "pytest", "-q")
# Each worker collects the tests and loads ATen for itself, so more than a few gain little.
_IN_PARALLEL = ("--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal")
# A build uses several cores and much memory, so two at a time are enough. The tests of a file share their builds.
_TWO_FILES_AT_A_TIME = ("--numprocesses=2", "--dist=loadfile")


class _Result(NamedTuple):
    name: str
    passed: bool
    seconds: float


def main(arguments: Sequence[str]) -> int:
    """Runs every check of the chosen level, even after one fails, and returns the exit status."""
    level = _parse_level(arguments)
    results = [_run(name, command) for name, command in _checks(level, ensure_bazel()).items()]
    print()
    for result in results:
        verdict = "ok" if result.passed else "FAILED"
        print(f"{verdict:<8}{result.name:<16}{result.seconds:7.1f} s")
    return 0 if all(result.passed for result in results) else 1


def _parse_level(arguments: Sequence[str]) -> str:
    parser = argparse.ArgumentParser(prog="tools/test", description=__doc__)
    levels = parser.add_mutually_exclusive_group()
    meanings = {"quick": "no C++, Bazel, torchgen or long tests", "all": "add the slow compiles and tests"}
    for level, meaning in meanings.items():
        levels.add_argument(f"--{level}", dest="level", action="store_const", const=level, help=meaning)
    return parser.parse_args(arguments).level or "default"


def _checks(level: str, bazel: Installation) -> dict[str, Command]:
    """Returns the command of each check that runs at this level, by the check's name."""
    checks: dict[str, Command] = {
        "ruff check": [PYTHON, "-m", "ruff", "check", ".", *_SCRIPTS],
        "ruff format": [PYTHON, "-m", "ruff", "format", "--check", ".", *_SCRIPTS],
        "mypy": [PYTHON, "-m", "mypy"],
        "buildifier": [bazel.prefix / "bin" / "buildifier", "-mode=check", "-lint=warn", *_starlark_files()],
    }
    if level == "quick":
        checks["pytest"] = [*_PYTEST, *_IN_PARALLEL, "-m", "not (cpp or slow or reference or long)"]
        return checks

    checks["pytest"] = [*_PYTEST, *_IN_PARALLEL, "-m", "not (cpp or slow)"]
    bazel_test: Command = [PYTHON, ROOT / "tools" / "bazel", "test"]
    if level == "all":
        # One at a time, since a single compile of a slow test can take several gigabytes.
        checks["pytest, builds"] = [*_PYTEST, "-m", "cpp or slow"]
        checks["bazel test"] = [*bazel_test, "//..."]
    else:
        checks["pytest, builds"] = [*_PYTEST, *_TWO_FILES_AT_A_TIME, "-m", "cpp and not slow"]
        checks["bazel test"] = [*bazel_test, "--build_tag_filters=-slow", "--test_tag_filters=-slow", "//..."]
    return checks


def _starlark_files() -> list[Path]:
    found: list[Path] = []
    for directory, subdirectories, names in os.walk(ROOT):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        for name in names:
            if name in _STARLARK_NAMES or name.endswith(_STARLARK_SUFFIXES):
                found.append(Path(directory, name))
    return sorted(path.relative_to(ROOT) for path in found)


def _run(name: str, command: Command) -> _Result:
    print(f"== {name}", flush=True)
    start = time.monotonic()
    passed = subprocess.run(command, cwd=ROOT).returncode == 0
    return _Result(name, passed, time.monotonic() - start)

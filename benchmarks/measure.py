"""Runs a command and reports what it cost."""

from __future__ import annotations

import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
Command = Sequence[str | Path]
GENERATORS: Mapping[str, Command] = {
    "torchgen": [sys.executable, "-m", "torchgen.gen"],
    "ours": [sys.executable, "-m", "torchgen_lib", "aten"],
}


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def package_folder(name: str) -> Path:
    package = importlib.util.find_spec(name)
    if package is None or not package.submodule_search_locations:
        sys.exit(f"{name} is not installed: run this with .venv/bin/python")
    return Path(package.submodule_search_locations[0])


def wheel_aten() -> Path:
    return package_folder("torchgen") / "packaged" / "ATen"


def measure(command: Command, cwd: Path, env: Mapping[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read().decode(errors='replace')[-4000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def medians(rounds: Sequence[Mapping[str, Cost]]) -> dict[str, Cost]:
    return {
        name: Cost(*map(statistics.median, zip(*(each[name] for each in rounds), strict=True))) for name in rounds[0]
    }


def cached_environment(scratch: Path) -> dict[str, str]:
    """Returns an environment in which both generators keep bytecode in `scratch`, as if they were installed."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return {**env, "PYTHONPATH": str(ROOT), "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}


def generate(generator: str, source: Path, output: Path, scratch: Path, *flags: str) -> Cost:
    command: Command = [*GENERATORS[generator], "-s", source, "-d", output, "--per-operator-headers", *flags]
    return measure(command, scratch, cached_environment(scratch))


def print_table(costs: Mapping[str, Cost], numerator: str, denominator: str) -> None:
    ratio = Cost(*(a / b for a, b in zip(costs[numerator], costs[denominator], strict=True)))
    print(f"\n{'':24}{'wall s':>10}{'CPU s':>10}{'peak MB':>10}")
    for name, cost in {**costs, f"{numerator} / {denominator}": ratio}.items():
        print(f"{name:24}" + "".join(f"{value:10.2f}" for value in cost), flush=True)

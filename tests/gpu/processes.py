"""Runs checks in workers, and goes on after one that crashes or that ruins its CUDA context."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

WORKER = Path(__file__).with_name("worker.py")
# Each takes seconds to start, and one fault may end every one of them.
_MOST_PROCESSES = 5


class Result(NamedTuple):
    name: str
    outcome: str
    """`passed`, `skipped` or `failed`."""
    reason: str = ""


def run_python(arguments, build, launcher=(), **variables):
    """Runs a script that can import the library in the folder `build`."""
    environment = os.environ | variables
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(build), os.environ.get("PYTHONPATH")]))
    environment["TORCHINDUCTOR_CACHE_DIR"] = str(build.parent / "inductor")
    # The workers use every core already.
    environment["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    command = [*launcher, sys.executable, *map(str, arguments)]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, env=environment, errors="replace", **streams)


def run_checks(arguments, build, launcher=(), **variables):
    """Returns the results of the checks that these arguments of the worker name. `launcher` may be a sanitizer."""
    results = []
    for _ in range(_MOST_PROCESSES):
        with tempfile.NamedTemporaryFile("r") as log:
            more = ["--log", log.name, "--done", len(results)]
            done = run_python([WORKER, *arguments, *more], build, launcher, **variables)
            lines = [Result(*json.loads(line)) for line in log]
        finished = [result for result in lines if result.outcome != "started"]
        results += finished
        if done.returncode == 0:
            return results
        ending = f"The process ended with the status {done.returncode}:\n{done.stdout[-6000:]}"
        if lines and lines[-1].outcome == "started":
            results.append(Result(lines[-1].name, "failed", ending))
        elif not lines or lines[-1].outcome != "failed":
            return [*results, Result("the process", "failed", ending)]
    return [*results, Result("the remaining checks", "failed", f"They were given up after {_MOST_PROCESSES} crashes.")]

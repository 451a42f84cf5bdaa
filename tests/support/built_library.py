"""Builds an operator library with Ninja, and runs checks that import it."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.compiler import STRICT
from tests.support.libraries import run_command
from tests.support.trees import ROOT

NINJA = Path(sys.executable).with_name("ninja")
STRICT_FLAGS = [f"--cxx-flag={flag}" for flag in STRICT]


def run(*command, **options):
    """Runs a command that must succeed, and returns all that it prints."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-8000:]
    return done.stdout + done.stderr


def build_library(source, build, *flags, namespace="myops"):
    """Builds the YAML files, headers and C++ sources of the folder `source`, and returns the folder `build`."""
    # Only behaviour is tested, and without optimisation the compiles take half as long.
    arguments = ["--cxx-flag=-O0", *STRICT_FLAGS, *flags]
    for path in sorted(source.glob("*.cpp")):
        arguments += ["--src", path]
    assert run_command("ninja", source, build, *arguments, namespace=namespace) == 0
    run(NINJA, "-j2", "-C", build)
    return build


def environment_for(build):
    """Returns the environment of a process that imports the library in the folder `build`."""
    return os.environ | {
        "PYTHONPATH": os.pathsep.join([str(build), str(ROOT)]),
        "TORCHINDUCTOR_CACHE_DIR": str(build.parent / "inductor"),
        "OMP_WAIT_POLICY": "passive",  # Or an idle thread spins on a busy machine.
    }


def run_checks(checks, build, *arguments, **variables):
    """Runs pytest on the file `checks` in a new process, since a process cannot unload a library."""
    options = ["-q", "--tb=short", "-p", "no:cacheprovider", "--noconftest", "-c", os.devnull]
    command = [sys.executable, "-m", "pytest", *options, "--rootdir", checks.parent, checks, *arguments]
    return run(*command, env=environment_for(build) | variables)

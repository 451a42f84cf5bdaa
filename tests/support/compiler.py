"""Compiles generated C++ against the installed torch."""

import os
import subprocess

from tests.support.trees import SITE

_TORCH = SITE / "torch"
LINKED = ["-shared", "-fPIC", f"-L{_TORCH}/lib", "-ltorch_cpu", "-lc10", "-Wl,-z,defs"]


def compile_cpp(source, *flags):
    """Compiles a source against torch's headers, and returns what the compiler prints."""
    command = [os.environ.get("CXX", "g++"), "-std=c++20", source, *flags, "-isystem", _TORCH / "include"]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, "\n".join(line[:300] for line in done.stderr.splitlines() if "error" in line)[:6000]
    return done.stdout

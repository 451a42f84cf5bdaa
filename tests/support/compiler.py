"""Compiles generated C++ against the installed torch."""

import os
import shlex
import subprocess

from tests.support.trees import SITE

CXX = shlex.split(os.environ.get("CXX", "c++"))
# Generated code and the support headers cause none of these warnings.
STRICT = ["-Wall", "-Wextra", "-Werror"]

_TORCH = SITE / "torch"
LINKED = ["-shared", "-fPIC", f"-L{_TORCH}/lib", "-ltorch_cpu", "-lc10", "-Wl,-z,defs"]


def compile_cpp(source, *flags):
    """Compiles a source against torch's headers, and returns what the compiler prints."""
    command = [*CXX, "-std=c++20", source, *flags, "-isystem", _TORCH / "include"]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, "\n".join(line[:300] for line in done.stderr.splitlines() if "error" in line)[:6000]
    return done.stdout

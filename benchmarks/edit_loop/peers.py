"""Builds a source with `torch.utils.cpp_extension`."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

# Python and the import of torch are left out, since whoever uses our library waits for them too.
_LOAD = """
import os, sys
from torch.utils import cpp_extension

source, folder, *flags = sys.argv[1:]
before = os.times()
cpp_extension.load("peer", [source], extra_cflags=flags, build_directory=folder, is_python_module=False)
after = os.times()
print(after.children_user + after.children_system - before.children_user - before.children_system)
"""


def build_extension(source: Path, folder: Path, *flags: str) -> float:
    """Returns the CPU seconds of the compiler and the linker."""
    folder.mkdir()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])  # It looks for Ninja there.
    command = [sys.executable, "-c", _LOAD, str(source), str(folder), *flags]
    return float(subprocess.check_output(command, env={**os.environ, "PATH": path}))

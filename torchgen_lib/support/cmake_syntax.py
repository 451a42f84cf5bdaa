"""Writes text as arguments of CMake's commands."""

import os
import re


def quoted(text: str) -> str:
    """Returns one quoted argument, in which CMake expands no variable."""
    escaped = re.sub(r'([\\"$;])', r"\\\1", text)
    return f'"{escaped}"'


def with_forward_slashes(path: str) -> str:
    """Returns a path as CMake spells it on every system. Outside Windows a backslash is part of a name, and stays."""
    return path.replace(os.sep, "/")

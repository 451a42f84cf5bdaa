"""Writes text as arguments of CMake's commands."""

import re


def quoted(text: str) -> str:
    """Returns one quoted argument, in which CMake expands no variable."""
    escaped = re.sub(r'([\\"$;])', r"\\\1", text)
    return f'"{escaped}"'

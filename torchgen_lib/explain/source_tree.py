"""The files of a PyTorch checkout, an installed torch or a user's library. Nothing outside the folder is read."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from torchgen_lib.support.source_text import read_source

_SKIPPED_FOLDERS = frozenset(("__pycache__", "benchmarks", "build", "test", "third_party"))
_LARGEST_FILE = 8 * 1024 * 1024


class SourceFile(NamedTuple):
    path: str
    """The file's path under the tree's folder."""
    text: str

    def place(self, offset: int) -> str:
        """Returns `path:line` for an offset in the text."""
        line = bisect_left(_line_ends(self.text), offset) + 1
        return f"{self.path}:{line}"


@cache
def _line_ends(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", text)]


class SourceTree:
    """A folder whose files can be searched."""

    def __init__(self, folder: str) -> None:
        self._folder = os.path.realpath(folder)

    def subfolder_or_top(self, path: str) -> str:
        """Returns `path` if the tree has that folder, and otherwise '', which stands for the whole tree."""
        return path if os.path.isdir(os.path.join(self._folder, path)) else ""

    def files(self, under: str, extensions: tuple[str, ...]) -> Iterator[SourceFile]:
        """Yields the files with these extensions, in the order of their paths. `under` is a subfolder or one file."""
        for path in sorted(self._paths(os.path.join(self._folder, under))):
            if path.endswith(extensions) and self._is_inside(path) and os.path.getsize(path) <= _LARGEST_FILE:
                yield SourceFile(os.path.relpath(path, self._folder), read_source(path))

    def _paths(self, top: str) -> list[str]:
        if os.path.isfile(top):
            return [top]
        if not self._is_inside(top):
            return []
        paths = []
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS and not name.startswith(".")]
            for name in names:
                path = os.path.join(folder, name)
                if os.path.isfile(path):
                    paths.append(path)
        return paths

    def _is_inside(self, path: str) -> bool:
        """False if a symbolic link takes this path out of the tree."""
        return os.path.commonpath([self._folder, os.path.realpath(path)]) == self._folder

"""The files of a PyTorch checkout or of an installed torch. Nothing outside the folder is read."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from torchgen_lib.support.source_text import read_source

_SKIPPED = frozenset(("__pycache__", "benchmarks", "build", "test", "third_party"))
_LARGEST = 8 << 20


class SourceFile(NamedTuple):
    path: str
    """Under the folder."""
    text: str

    def place(self, offset: int) -> str:
        return f"{self.path}:{bisect_left(_line_ends(self.text), offset) + 1}"


@cache
def _line_ends(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", text)]


class SourceTree:
    def __init__(self, folder: str) -> None:
        self._folder = os.path.realpath(folder)

    def first_of(self, *paths: str) -> str:
        """The first that is a folder in the tree, or else the whole tree."""
        return next((path for path in paths if os.path.isdir(os.path.join(self._folder, path))), "")

    def files(self, under: str, extensions: tuple[str, ...]) -> Iterator[SourceFile]:
        for path in sorted(self._paths(os.path.join(self._folder, under))):
            if path.endswith(extensions) and self._is_inside(path) and os.path.getsize(path) <= _LARGEST:
                yield SourceFile(os.path.relpath(path, self._folder), read_source(path))

    def _paths(self, top: str) -> Iterator[str]:
        if os.path.isfile(top):
            yield top
        for folder, subfolders, names in os.walk(top) if self._is_inside(top) else ():
            subfolders[:] = [name for name in subfolders if name not in _SKIPPED and name[0] != "."]
            yield from (path for name in names if os.path.isfile(path := os.path.join(folder, name)))

    def _is_inside(self, path: str) -> bool:
        return os.path.commonpath([self._folder, os.path.realpath(path)]) == self._folder

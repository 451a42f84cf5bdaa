"""The build step that gives one compile just the headers of its library that it includes. It is private to the rules.

A file has a name, which is its path in its repository, and a path at which this step reads it. Conditions are not
evaluated, so the subset may have a header too many, but none too few.
"""

from __future__ import annotations

import argparse
import codecs
import os
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.cli.running import PROGRAM, exit_status
from torchgen_lib.support.atomic_files import write_plainly
from torchgen_lib.support.cpp_lexer import Include, includes


class _Library(NamedTuple):
    """The headers that an include may mean."""

    package: str
    """The folder in which an include of a bare name is found."""
    paths: Mapping[str, str]
    """The path of each header, by its name."""
    in_place: Collection[str] = ()
    """The names of the headers that are read but not copied."""

    def find(self, includer: str, spelling: str) -> str | None:
        """Returns the name of the header that an include in quotes means. It searches in the compiler's order."""
        for folder in (posixpath.dirname(includer), self.package, ""):
            name = posixpath.normpath(posixpath.join(folder, spelling))
            if name in self.paths:
                return name
        return None

    def may_mean(self, includer: str, include: Include) -> list[str]:
        """Returns the names of all the headers that the include could mean."""
        spelling = include.name
        if not spelling:  # A macro gives the name, so it could be any header.
            return list(self.paths)
        if include.is_quoted and (name := self.find(includer, spelling)):
            return [name]
        # The compile may find these through include directories that we do not know.
        return [name for name in self.in_place if f"/{name}".endswith(f"/{spelling}")]


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog=f"{PROGRAM} header-subset", allow_abbrev=False)
    parser.add_argument("name", help="the source's name")
    parser.add_argument("path", help="the source")
    parser.add_argument("--package", default="", help="the folder in which an include of a bare name is found")
    parser.add_argument("--copy", nargs=2, action="append", default=[], help="NAME PATH: copied if it is included")
    parser.add_argument("--read", nargs=2, action="append", default=[], help="NAME PATH: followed, but not copied")
    parser.add_argument("-d", dest="folder", required=True, help="gets each copy, under its name")
    parser.add_argument("-o", dest="source_copy", help="gets a copy of the source, which includes those copies")
    options = parser.parse_args(argv)
    return exit_status(lambda: _write_subset(options))


def _write_subset(options: argparse.Namespace) -> None:
    copied = _Library(options.package, dict(options.copy))
    read = dict(options.read)
    library = _Library(options.package, {**read, **copied.paths}, read.keys())
    os.makedirs(options.folder, exist_ok=True)
    for name in _reached(library, options.name, options.path) & copied.paths.keys():
        _copy(copied, name, copied.paths[name], os.path.join(options.folder, name), options.folder)
    if options.source_copy:
        _copy(copied, options.name, options.path, options.source_copy, options.folder)


def _reached(library: _Library, name: str, path: str) -> set[str]:
    """Returns the names of the headers that a file may include, directly or through others."""
    reached: set[str] = set()
    pending = [(name, path)]
    while pending:
        name, path = pending.pop()
        # A repeated include is looked up once.
        distinct = {(include.name, include.is_quoted): include for include in includes(_read(path))}
        for include in distinct.values():
            for header in library.may_mean(name, include):
                if header not in reached:
                    reached.add(header)
                    pending.append((header, library.paths[header]))
    return reached


def _copy(copied: _Library, name: str, path: str, target: str, folder: str) -> None:
    """Copies a file to `target`, and points its includes at the copies in `folder`.

    Outside a sandbox, the compiler might otherwise find an original first.
    """
    text = _read(path)
    pieces: list[str] = []
    end = 0
    for include in includes(text):
        if include.name and include.is_quoted and (header := copied.find(name, include.name)):
            relative = os.path.relpath(os.path.join(folder, header), os.path.dirname(target))
            pieces += (text[end : include.start], f'"{relative}"')
            end = include.end
    pieces.append(text[end:])

    # With this line, the compiler's messages name the original.
    origin = b'#line 1 "%s"\n' % re.sub(rb'["\\]', rb"\\\g<0>", os.fsencode(path))
    os.makedirs(os.path.dirname(target), exist_ok=True)
    write_plainly(target, origin + os.fsencode("".join(pieces)))


def _read(path: str) -> str:
    """Returns the file's text, from which `os.fsencode` gives the same bytes back, whatever their encoding."""
    with open(path, "rb") as file:
        return os.fsdecode(file.read().removeprefix(codecs.BOM_UTF8))

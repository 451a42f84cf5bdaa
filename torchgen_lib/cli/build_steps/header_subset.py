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
    package: str
    paths: Mapping[str, str]
    """Of each header, by name."""
    in_place: Collection[str] = ()
    """The names of those that are not copied."""

    def find(self, includer: str, spelling: str) -> str | None:
        """The header that an include in quotes means, searched in the compiler's order."""
        folders = (posixpath.dirname(includer), self.package, "")
        names = (posixpath.normpath(posixpath.join(folder, spelling)) for folder in folders)
        return next((name for name in names if name in self.paths), None)

    def may_mean(self, includer: str, include: Include) -> list[str]:
        spelling = include.name
        if not spelling:  # A macro, which could name any.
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
    for flag, meaning in (("--copy", "copy if it is included"), ("--read", "follow, and leave where it is")):
        parser.add_argument(flag, nargs=2, action="append", default=[], help=f"a header to {meaning}: NAME PATH")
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
    reached: set[str] = set()
    pending = [(name, path)]
    while pending:
        name, path = pending.pop()
        distinct = {(include.name, include.is_quoted): include for include in includes(_read(path))}
        found = {header for include in distinct.values() for header in library.may_mean(name, include)}
        pending += ((header, library.paths[header]) for header in found - reached)
        reached |= found
    return reached


def _copy(copied: _Library, name: str, path: str, target: str, folder: str) -> None:
    """Includes are pointed at the other copies: outside a sandbox, the compiler might find an original first."""
    text = _read(path)
    pieces: list[str] = []
    end = 0
    for include in includes(text):
        if include.name and include.is_quoted and (header := copied.find(name, include.name)):
            relative = os.path.relpath(os.path.join(folder, header), os.path.dirname(target))
            pieces += (text[end : include.start], f'"{relative}"')
            end = include.end

    # The compiler's messages then name the original.
    origin = b'#line 1 "%s"\n' % re.sub(rb'["\\]', rb"\\\g<0>", os.fsencode(path))
    os.makedirs(os.path.dirname(target), exist_ok=True)
    write_plainly(target, origin + os.fsencode("".join([*pieces, text[end:]])))


def _read(path: str) -> str:
    """Decodes as a file's name is decoded, which loses no byte."""
    with open(path, "rb") as file:
        return os.fsdecode(file.read().removeprefix(codecs.BOM_UTF8))

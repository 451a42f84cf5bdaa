"""Compares the shims with the headers that PyTorch keeps under version control, and updates those headers.

Compiled models depend on the declarations, so only those are compared. Comments, spacing and order do not count.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from torchgen_lib.support.cpp_lexer import blanked, token_texts
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location

_BODY = re.compile(r'extern\s*"C"\s*\{\s*#\s*endif[^\n]*\n(?P<body>.*)^[ \t]*#\s*ifdef __cplusplus', re.S | re.M)
_PART = re.compile(r"#[ \t]*(?P<directive>\w+)(?P<condition>[^\n]*)|[^#;\s][^#;]*;?")
_NAME = re.compile(r"(\w+)\s*\(")
_ADD = "compiled models rely on this header; if the change is meant, run again with --update-aoti-c-shim"
_KEEP = "compiled models call it as it is declared here"


class _Declaration(NamedTuple):
    words: tuple[str, ...]
    """The tokens of the conditions that it stands under, and then its own."""
    location: Location


def abi_changes(path: str, present: str, wanted: str) -> list[Diagnostic]:
    """Returns an error for each function in which the header's `present` text differs from the `wanted` one."""
    old, new = _declarations(path, present), _declarations(path, wanted)
    return [*_lost_or_changed(old, new), *_added(path, old, new)]


def with_declarations_of(wanted: str, path: str, present: str) -> str:
    """Returns the present text with the wanted declarations. The rest stays, so that the diff has only the change."""
    start, end = _body(path, present)
    new_start, new_end = _body(path, wanted)
    return present[:start] + wanted[new_start:new_end] + present[end:]


def _lost_or_changed(old: Mapping[str, _Declaration], new: Mapping[str, _Declaration]) -> Iterator[Diagnostic]:
    for name, declaration in old.items():
        if name not in new:
            help = f"{_KEEP}; keep its operator in the list, or run again with --update-aoti-c-shim"
            yield Diagnostic(declaration.location, f"{name} would no longer be defined", help)
        elif declaration.words != new[name].words:
            help = f"{_KEEP}; list new arguments under `new_args`, and run again with --update-aoti-c-shim"
            message = f"{name} would change to: {new[name].location.source_line}"
            if declaration.location.source_line == new[name].location.source_line:
                message, help = f"{name} would be declared for other releases, as its `since` says", _ADD
            yield Diagnostic(declaration.location, message, help)


def _added(path: str, old: Mapping[str, _Declaration], new: Mapping[str, _Declaration]) -> Iterator[Diagnostic]:
    for name in new:
        if name not in old:
            yield Diagnostic(Location(path, 0), f"this header lacks {name}", _ADD)


def _body(path: str, text: str) -> tuple[int, int]:
    """Returns where the text inside `extern "C"` starts and ends."""
    found = _BODY.search(text)
    if found is None:
        message = 'this is not a header of shims: it has no `extern "C"` block'
        raise InputError(Diagnostic(Location(path, 0), message, "restore it, or move it away"))
    return found.span("body")


def _declarations(path: str, text: str) -> dict[str, _Declaration]:
    """Returns the header's declarations, by the functions' names."""
    lines = text.split("\n")
    code = blanked(text)
    conditions: list[str] = []
    declarations = {}
    number = counted = 0  # The line of the last declaration, and its offset.
    for part in _PART.finditer(code, *_body(path, text)):
        if part["directive"] == "endif":
            conditions = conditions[:-1]
        elif part["directive"]:
            conditions.append(part[0])
        elif name := _NAME.search(code, *part.span()):
            number += code.count("\n", counted, name.start())
            counted = name.start()
            column = name.start() - code.rfind("\n", 0, name.start())
            words = tuple(token_texts(" ".join([*conditions, part[0]])))
            declarations[name[1]] = _Declaration(words, Location(path, number + 1, column, lines[number]))
    return declarations

"""The names in a formula, which is a C++ expression."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from torchgen_lib.support.cpp_lexer import NUMBER, blanked

METADATA_METHODS = frozenset(
    (
        *("sym_sizes", "sizes", "sym_size", "size", "sym_numel", "numel", "dim"),
        *("scalar_type", "is_complex", "device", "options", "defined"),
    )
)
"""What a formula can ask of a tensor that was not saved."""

# Numbers and members are matched only to be passed over.
_NAME = re.compile(
    rf"""{NUMBER} | (?:\.|->)\s*\w+
    | (?P<path>(?:::\s*)?(?:[A-Za-z_]\w*\s*::\s*)*)(?P<name>[A-Za-z_]\w*)
      (?=(?:\s*(?P<call>\()|\s*\.\s*(?P<method>\w+)\s*\(|\s*\[\s*(?P<index>\d+)\s*\])?)""",
    re.A | re.X,
)


class Name(NamedTuple):
    text: str
    offset: int
    path: str
    """The `at::` of `at::sum`."""
    is_called: bool
    method: str | None
    """The `dim` of `self.dim()`."""
    subscript: int | None
    """The 1 of `grads[1]`."""

    @property
    def is_variable(self) -> bool:
        return not self.path and not self.is_called


@cache
def names_in(code: str) -> tuple[Name, ...]:
    """Every identifier but members, and those in comments and literals."""
    return tuple(_names(code))


@cache
def variable_names(code: str) -> frozenset[str]:
    return frozenset([name.text for name in names_in(code) if name.is_variable])


def renamed(code: str, expressions: Mapping[str, str]) -> str:
    """With an expression in place of each of these variables."""
    pieces: list[str] = []
    end = 0
    for name in names_in(code):
        if name.text in expressions and name.is_variable:
            pieces += (code[end : name.offset], expressions[name.text])
            end = name.offset + len(name.text)
    return "".join([*pieces, code[end:]])


def _names(code: str) -> Iterator[Name]:
    for match in _NAME.finditer(blanked(code)):
        if match["name"]:
            path, index = "".join(match["path"].split()), match["index"]
            subscript = int(index[:9]) if index else None
            yield Name(match["name"], match.start("name"), path, bool(match["call"]), match["method"], subscript)

"""The names in a formula, which is a C++ expression."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

METADATA_METHODS = frozenset(
    (
        *("sym_sizes", "sizes", "sym_size", "size", "sym_numel", "numel", "dim"),
        *("scalar_type", "is_complex", "device", "options", "defined"),
    )
)
"""What a formula can ask of a tensor that was not saved."""

_TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | "(?:\\.|[^"\\])*" | \.?\d[\w.']* | '(?:\\.|[^'\\])*' | (?:\.|->)\s*\w+
    | (?P<path>(?:::\s*)?(?:[A-Za-z_]\w*\s*::\s*)*)(?P<name>[A-Za-z_]\w*)
      (?=(?:\s*(?P<call>\()|\s*\.\s*(?P<method>\w+)\s*\(|\s*\[\s*(?P<index>\d+)\s*\])?)""",
    re.A | re.S | re.X,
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
    for name in reversed(names_in(code)):
        if name.text in expressions and name.is_variable:
            code = code[: name.offset] + expressions[name.text] + code[name.offset + len(name.text) :]
    return code


def _names(code: str) -> Iterator[Name]:
    for match in _TOKEN.finditer(code):
        if match["name"]:
            path, index = "".join(match["path"].split()), match["index"]
            subscript = int(index[:9]) if index else None
            yield Name(match["name"], match.start("name"), path, bool(match["call"]), match["method"], subscript)

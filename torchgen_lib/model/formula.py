"""Finds and replaces the names in a derivative formula, which is a C++ expression."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from torchgen_lib.support.cpp_lexer import NUMBER, blanked

METADATA_METHODS = frozenset(
    (
        "defined",
        "device",
        "dim",
        "is_complex",
        "numel",
        "options",
        "scalar_type",
        "size",
        "sizes",
        "sym_numel",
        "sym_size",
        "sym_sizes",
    )
)
"""The Tensor methods that a formula can call without the tensor's data being saved."""

# This runs on code in which the lexer has blanked the comments and literals.
_NAME = re.compile(
    rf"""
      {NUMBER}          # A number is skipped, so that the `f` of `1.f` is no name.
    | (?:\.|->)\s*\w+  # A member is skipped too.
    | (?P<path>(?:::\s*)?(?:[A-Za-z_]\w*\s*::\s*)*)
      (?P<name>[A-Za-z_]\w*)
      (?=(?:            # What follows the name is looked at, but left for the next match.
          \s*(?P<call>\()
        | \s*\.\s*(?P<method>\w+)\s*\(
        | \s*\[\s*(?P<index>\d+)\s*\]
      )?)
    """,
    re.A | re.X,
)
_MAX_SUBSCRIPT_DIGITS = 9  # Any longer subscript is out of range anyway, and `int` refuses a very long one.


class Name(NamedTuple):
    """One use of an identifier in a formula."""

    text: str
    offset: int
    path: str
    """The qualifier before it: the `at::` of `at::sum`."""
    is_called: bool
    method: str | None
    """The method that is called on it: the `dim` of `self.dim()`."""
    subscript: int | None
    """The number with which it is indexed: the 1 of `grads[1]`."""

    @property
    def is_variable(self) -> bool:
        """True if it can be a variable, because it is neither qualified nor called."""
        return not self.path and not self.is_called


@cache
def names_in(code: str) -> tuple[Name, ...]:
    """Returns the identifiers in `code`, in order. Members, and words in comments and literals, are left out."""
    names = []
    for match in _NAME.finditer(blanked(code)):
        path, name, call, method, index = match.groups()
        if not name:
            continue
        if path:
            path = "".join(path.split())
        subscript = int(index[:_MAX_SUBSCRIPT_DIGITS]) if index else None
        names.append(Name(name, match.start("name"), path, call is not None, method, subscript))
    return tuple(names)


@cache
def variable_names(code: str) -> frozenset[str]:
    """Returns the identifiers in `code` that can be variables: `grad` and `self` for `grad * at::cos(self)`."""
    return frozenset([name.text for name in names_in(code) if name.is_variable])


def renamed(code: str, expressions: Mapping[str, str]) -> str:
    """Returns `code` with each variable that is a key of `expressions` replaced by its value."""
    pieces = []
    copied_up_to = 0
    for name in names_in(code):
        if name.text in expressions and name.is_variable:
            pieces.append(code[copied_up_to : name.offset])
            pieces.append(expressions[name.text])
            copied_up_to = name.offset + len(name.text)
    pieces.append(code[copied_up_to:])
    return "".join(pieces)

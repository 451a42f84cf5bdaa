"""A C++ function's parameters and return type."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Parameter(NamedTuple):
    name: str
    type: str
    plain: str
    """`int64_t dim`"""
    declared: str
    """`int64_t dim=0`"""


def parameter(name: str, type: str, default: str | None = None) -> Parameter:
    plain = f"{type} {name}"
    return Parameter(name, type, plain, plain if default is None else f"{plain}={default}")


class Signature:
    """The lists are joined once, since most are printed several times."""

    __slots__ = ("declared", "names", "parameters", "plain", "returns", "types")

    def __init__(self, returns: str, parameters: Iterable[Parameter]) -> None:
        self.returns = returns
        self.parameters = tuple(parameters)
        names, types, plain, declared = zip(*self.parameters, strict=True) if self.parameters else ((),) * 4
        self.names: list[str] = list(names)
        self.types: tuple[str, ...] = types
        self.plain = ", ".join(plain)
        self.declared = self.plain if declared == plain else _with_trailing_defaults(plain, declared)

    def declaration(self, name: str) -> str:
        return f"{self.returns} {name}({self.declared})"

    def definition(self, name: str) -> str:
        """The head of a definition, which has no defaults."""
        return f"{self.returns} {name}({self.plain})"

    @property
    def has_defaults(self) -> bool:
        return self.declared != self.plain

    @property
    def function_type(self) -> str:
        return f"{self.returns} ({', '.join(self.types)})"

    def local(self, name: str) -> str:
        """A name for a local variable that no parameter has."""
        while name in self.names:
            name += "_"
        return name


def _with_trailing_defaults(plain: tuple[str, ...], declared: tuple[str, ...]) -> str:
    """A schema may have a required keyword argument after a default; C++ may not."""
    first = len(plain)
    while first and declared[first - 1] != plain[first - 1]:
        first -= 1
    return ", ".join(plain[:first] + declared[first:])


def prepend(first: str, rest: str) -> str:
    """Adds to the front of a comma-separated list."""
    return f"{first}, {rest}" if rest else first

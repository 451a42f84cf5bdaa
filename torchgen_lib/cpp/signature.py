"""A C++ function's parameters and return type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Parameter(NamedTuple):
    """One parameter of a C++ function. Make one with `parameter`."""

    name: str
    type: str
    plain: str
    """The parameter as a definition writes it: `int64_t dim`."""
    declared: str
    """The parameter as a declaration writes it, with its default if it has one: `int64_t dim=0`."""


def parameter(name: str, type: str, default: str | None = None) -> Parameter:
    """Returns the parameter with this name, C++ type and C++ default."""
    plain = f"{type} {name}"
    declared = plain if default is None else f"{plain}={default}"
    return Parameter(name, type, plain, declared)


class Signature:
    """A function's return type and parameters, without its name.

    Most signatures are printed several times, so the parameter lists are joined once, here.
    """

    __slots__ = ("declared", "names", "parameters", "plain", "returns", "types")

    def __init__(self, returns: str, parameters: Iterable[Parameter]) -> None:
        self.returns = returns
        self.parameters = tuple(parameters)
        self.names = [p.name for p in self.parameters]
        self.types = tuple([p.type for p in self.parameters])
        self.plain = ", ".join([p.plain for p in self.parameters])
        """The parameter list without defaults: `const at::Tensor & self, int64_t dim`."""
        self.declared = self.plain
        """The parameter list with defaults: `const at::Tensor & self, int64_t dim=0`."""
        if self.parameters and _has_default(self.parameters[-1]):
            self.declared = _with_trailing_defaults(self.parameters)

    def declaration(self, name: str) -> str:
        """Returns a declaration of a function with this name, with its defaults and without the semicolon."""
        return f"{self.returns} {name}({self.declared})"

    def definition(self, name: str) -> str:
        """Returns the head of a definition of a function with this name. It has no defaults."""
        return f"{self.returns} {name}({self.plain})"

    @property
    def has_defaults(self) -> bool:
        return self.declared != self.plain

    @property
    def function_type(self) -> str:
        """Returns the C++ type of the function: `at::Tensor (const at::Tensor &, int64_t)`."""
        return f"{self.returns} ({', '.join(self.types)})"

    def local(self, name: str) -> str:
        """Returns `name` for use as a local variable. Underscores are appended until no parameter has that name."""
        while name in self.names:
            name += "_"
        return name


def _has_default(p: Parameter) -> bool:
    return p.declared != p.plain


def _with_trailing_defaults(parameters: Sequence[Parameter]) -> str:
    """Returns the parameter list with only the defaults that no required parameter follows.

    A schema may have a required keyword argument after one with a default, but C++ may not.
    """
    first_default = len(parameters)
    while first_default > 0 and _has_default(parameters[first_default - 1]):
        first_default -= 1
    required = [p.plain for p in parameters[:first_default]]
    optional = [p.declared for p in parameters[first_default:]]
    return ", ".join(required + optional)


def prepend(first: str, rest: str) -> str:
    """Returns the comma-separated list `rest`, which may be empty, with `first` added at its front."""
    return f"{first}, {rest}" if rest else first

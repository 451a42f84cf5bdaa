"""The names of arguments and variables inside the function that a description becomes."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.results import Expression
from torchgen_lib.model.schema import Argument


def expressions_in_results(f: NativeFunction) -> list[Expression]:
    """Returns every expression in the operator's `results`, at any depth."""
    return [expression for result in f.results for expression in result.expressions()]


def expressions_in_checks(f: NativeFunction) -> list[Expression]:
    """Returns every expression in the operator's `checks`, at any depth."""
    return [expression for check in f.checks for expression in check.condition.walk()]


def arguments_in(f: NativeFunction, expressions: Iterable[Expression]) -> list[Argument]:
    """Returns the arguments that the expressions name, in the order of the schema."""
    used = {e.text for e in expressions if e.operation == "argument"}
    return [a for a in f.func.arguments if a.schema_name in used]


def shown_arguments(f: NativeFunction, condition: Expression) -> list[Argument]:
    """Returns the arguments whose values the error of a failed check shows."""
    return [a for a in arguments_in(f, condition.walk()) if a.type.text in ("Tensor", "Tensor?", "int", "SymInt")]


class LocalNames:
    """Gives every argument, variable and helper in one function a name of its own."""

    def __init__(self, f: NativeFunction, spell: Callable[[Argument], str]) -> None:
        self._arguments = {a.schema_name: spell(a) for a in f.func.arguments}
        self._taken = set(self._arguments.values())
        self._others: dict[tuple[str, str], str] = {}

    def argument(self, schema_name: str) -> str:
        return self._arguments[schema_name]

    def variable(self, name: str) -> str:
        """Returns the name of a user's variable. Its suffix keeps it from being a keyword or a macro."""
        return self._free_name("variable", f"{name}_")

    def own(self, name: str) -> str:
        """Returns the name of one of the generated code's own variables."""
        return self._free_name("own", name)

    def _free_name(self, owner: str, wanted: str) -> str:
        if (owner, wanted) not in self._others:
            name = wanted
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._others[owner, wanted] = name
        return self._others[owner, wanted]

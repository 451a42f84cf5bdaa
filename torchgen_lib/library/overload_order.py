"""The order in which a library's schemas are defined.

A call from Python takes the first overload that was defined and accepts its arguments. A `float` accepts a tensor
with one element, and drops its gradient. So an overload that takes a tensor comes before one that takes a number.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.types import Type

_Place = int | str
"""How a caller gives an argument: by its position or by its name."""


def in_definition_order(functions: Iterable[NativeFunction]) -> list[NativeFunction]:
    """Returns the operators with the overloads of each name together, and the stricter of those first."""
    by_name: dict[str, list[NativeFunction]] = {}
    for f in functions:
        by_name.setdefault(f.func.name.name, []).append(f)
    ordered = []
    for overloads in by_name.values():
        ordered += _strictest_first(overloads)
    return ordered


def _strictest_first(overloads: Sequence[NativeFunction]) -> list[NativeFunction]:
    """Sorts the overloads of one name. Those that are equally strict keep the order of the file."""
    if len(overloads) == 1:
        return list(overloads)
    strictest: dict[_Place, int] = {}
    for f in overloads:
        for position, a in enumerate(f.func.positional):
            strictest[position] = max(_strictness(a.type), strictest.get(position, 0))
        for a in f.func.inputs:
            strictest[a.name] = max(_strictness(a.type), strictest.get(a.name, 0))
    return sorted(overloads, key=lambda f: _looseness(f, strictest))


def _looseness(f: NativeFunction, strictest: Mapping[_Place, int]) -> tuple[list[int], int]:
    """Returns a sort key that is larger the more loosely `f` accepts arguments, compared with its other overloads.

    The key compares the arguments position by position, and then as a sum over their names.
    """
    by_position = []
    for position, a in enumerate(f.func.positional):
        by_position.append(strictest[position] - _strictness(a.type))
    # Having more arguments does not make an overload looser.
    while by_position and by_position[-1] == 0:
        by_position.pop()
    by_name = sum(strictest[a.name] - _strictness(a.type) for a in f.func.inputs)
    return by_position, by_name


def _strictness(type: Type) -> int:
    """Returns 2 for a tensor, 1 for a container of tensors, and 0 for the rest.

    PyTorch accepts a tensor as the list of its rows, and either of those as numbers.
    """
    if not type.holds_tensors or type.base == "Any":
        return 0
    return 2 if type.text in ("Tensor", "Tensor?") else 1

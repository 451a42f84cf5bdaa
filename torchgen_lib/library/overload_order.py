"""The order in which a library's schemas are defined.

A call from Python takes the first overload that was defined and accepts its arguments. A `float` accepts a tensor
with one element, and drops its gradient. So an overload that takes a tensor comes before one that takes a number.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.types import Type


def in_definition_order(functions: Iterable[NativeFunction]) -> list[NativeFunction]:
    by_name: dict[str, list[NativeFunction]] = {}
    for f in functions:
        by_name.setdefault(f.func.name.name, []).append(f)
    return [f for overloads in by_name.values() for f in _tensors_first(overloads)]


def _tensors_first(overloads: Sequence[NativeFunction]) -> list[NativeFunction]:
    """Only the arguments on which the overloads differ count, so the file's order is kept where there are none."""
    # A caller gives an argument by its position or by its name.
    strictest: dict[int | str, int] = {}
    for f in overloads:
        for place, a in enumerate(f.func.positional):
            strictest[place] = max(_strictness(a.type), strictest.get(place, 0))
        for a in f.func.inputs:
            strictest[a.name] = max(_strictness(a.type), strictest.get(a.name, 0))

    def looseness(f: NativeFunction) -> tuple[list[int], int]:
        by_position = [strictest[place] - _strictness(a.type) for place, a in enumerate(f.func.positional)]
        while by_position and not by_position[-1]:
            by_position.pop()
        return by_position, sum(strictest[a.name] - _strictness(a.type) for a in f.func.inputs)

    return sorted(overloads, key=looseness)


def _strictness(type: Type) -> int:
    """PyTorch takes a tensor for a list of its rows, and either for numbers."""
    if not type.is_tensor_like:
        return 0
    return 1 if type.is_list else 2

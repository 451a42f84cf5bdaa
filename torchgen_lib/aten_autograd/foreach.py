"""The derivative of `_foreach_sin` is that of `sin`, for each item."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.aten_autograd.model import Derivative
from torchgen_lib.model.aten_exceptions import FOREACH_PREFIX
from torchgen_lib.model.derivative import DifferentiabilityInfo, Gradient, Tangent, tangent_expression
from torchgen_lib.model.formula import renamed, variable_names
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import SchemaKind


class ForeachFormulas:
    def __init__(self, derivatives: Iterable[Derivative]) -> None:
        self._by_root: dict[str, list[Derivative]] = {}
        for derivative in sorted(derivatives, key=lambda d: d.info.function.func.name.inplace):
            self._by_root.setdefault(derivative.info.function.root_name, []).append(derivative)

    def item_of(self, f: NativeFunction) -> Derivative | None:
        """The derivative of the operator that `f` applies to each item."""
        kinds = {SchemaKind.functional, f.func.kind}
        candidates = () if f.func.out else self._by_root.get(f.root_name.removeprefix(FOREACH_PREFIX), ())
        return next((d for d in candidates if d.node and d.info.function.func.kind in kinds and _fits(f, d.info)), None)


def derivative_for_lists(f: NativeFunction, item: Derivative) -> Derivative:
    """An in-place form records the item's own node for each item; a functional one has one node for all."""
    if f.func.name.inplace:
        return item
    return Derivative(_for_lists(f, item.info), f"Foreach{item.node}{f.func.name.overload_name}")


def _fits(f: NativeFunction, item: DifferentiabilityInfo) -> bool:
    """The arguments pair up in order. The item's operator may have more, if no formula reads them."""
    own, theirs = f.func.inputs, item.function.func.inputs
    formulas = [g.formula for g in item.gradients] + [t.formula for t in item.tangents]
    return (
        len(own) <= len(theirs)
        and all(b.type in (a.type, a.type.elem) for a, b in zip(own, theirs, strict=False))
        and all(b.default and not any(b.name in variable_names(text) for text in formulas) for b in theirs[len(own) :])
    )


def _for_lists(f: NativeFunction, item: DifferentiabilityInfo) -> DifferentiabilityInfo:
    """The entry as it would be written by hand, where `i` counts the items."""
    pairs = list(zip(item.function.func.inputs, f.func.inputs, strict=False))
    names = {theirs.name: own.name for theirs, own in pairs}
    values = {theirs.name: f"{own.name}[i]" if own.type.is_list else own.name for theirs, own in pairs}
    values |= {theirs + suffix: own + suffix for theirs, own in names.items() for suffix in ("_p", "_t")}
    values |= {"grad": "grads[i]", "result": "result[i]"}
    return DifferentiabilityInfo.without_formulas(f)._replace(
        gradients=tuple(
            Gradient(tuple(names[n] for n in g.inputs), renamed(g.formula, values)) for g in item.gradients
        ),
        tangents=tuple(Tangent(t.outputs, renamed(tangent_expression(item, t), values)) for t in item.tangents),
    )

"""Derives the derivative of a foreach operator from that of its *item operator*: `_foreach_sin`'s from `sin`'s."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.aten_autograd.model import Derivative
from torchgen_lib.model.aten_exceptions import FOREACH_PREFIX
from torchgen_lib.model.derivative import DifferentiabilityInfo, Gradient, Tangent, tangent_expression
from torchgen_lib.model.formula import renamed, variable_names
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import SchemaKind


class ItemDerivatives:
    """Looks up the derivative of a foreach operator's item operator."""

    def __init__(self, derivatives: Iterable[Derivative]) -> None:
        self._by_root: dict[str, list[Derivative]] = {}
        # The entries of in-place forms come last, so that a functional form's is preferred.
        for derivative in sorted(derivatives, key=lambda derivative: derivative.info.function.func.name.inplace):
            if derivative.node:
                self._by_root.setdefault(derivative.info.function.root_name, []).append(derivative)

    def find(self, f: NativeFunction) -> Derivative | None:
        """Returns the derivative of the operator that `f` applies to each item, or None. An out= form has none."""
        if f.func.out:
            return None
        for candidate in self._by_root.get(f.root_name.removeprefix(FOREACH_PREFIX), ()):
            is_usable_form = candidate.info.function.func.kind in (SchemaKind.functional, f.func.kind)
            if is_usable_form and _arguments_pair_up(f, candidate.info):
                return candidate
        return None


def foreach_derivative(f: NativeFunction, item: Derivative) -> Derivative:
    """Returns the derivative of the foreach operator `f`, given that of its item operator.

    An in-place form records the item operator's node once for each item. A functional form has one node for all.
    """
    if f.func.name.inplace:
        return item
    return Derivative(_entry_for_lists(f, item.info), f"Foreach{item.node}{f.func.name.overload_name}")


def _arguments_pair_up(f: NativeFunction, item: DifferentiabilityInfo) -> bool:
    """True if each argument of `f` has the type of the item operator's at that position, or is a list of it.

    The item operator may have further arguments, if they have defaults and no formula reads them.
    """
    own_arguments, item_arguments = f.func.inputs, item.function.func.inputs
    if len(own_arguments) > len(item_arguments):
        return False
    for own, of_item in zip(own_arguments, item_arguments, strict=False):
        if of_item.type not in (own.type, own.type.elem):
            return False
    formulas = [gradient.formula for gradient in item.gradients] + [tangent.formula for tangent in item.tangents]
    for extra in item_arguments[len(own_arguments) :]:
        if not extra.default or any(extra.name in variable_names(formula) for formula in formulas):
            return False
    return True


def _entry_for_lists(f: NativeFunction, item: DifferentiabilityInfo) -> DifferentiabilityInfo:
    """Returns the entry of `f` as one would write it: `grad * self.cos()` becomes `grads[i] * self[i].cos()`."""
    own_names = {}
    values = {}
    primals_and_tangents = {}
    for of_item, own in zip(item.function.func.inputs, f.func.inputs, strict=False):
        own_names[of_item.name] = own.name
        values[of_item.name] = f"{own.name}[i]" if own.type.is_list else own.name
        primals_and_tangents[f"{of_item.name}_p"] = f"{own.name}_p"
        primals_and_tangents[f"{of_item.name}_t"] = f"{own.name}_t"
    replacements = {**values, **primals_and_tangents, "grad": "grads[i]", "result": "result[i]"}

    gradients = []
    for gradient in item.gradients:
        inputs = tuple(own_names[name] for name in gradient.inputs)
        gradients.append(Gradient(inputs, renamed(gradient.formula, replacements)))
    tangents = []
    for tangent in item.tangents:
        tangents.append(Tangent(tangent.outputs, renamed(tangent_expression(item, tangent), replacements)))
    return DifferentiabilityInfo.without_formulas(f)._replace(gradients=tuple(gradients), tangents=tuple(tangents))

"""Spells out `auto_linear` as a formula."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from torchgen_lib.library.model import RANDOM_TAG
from torchgen_lib.load.yaml.document import Fault, Node
from torchgen_lib.model.derivative import (
    DifferentiabilityInfo,
    Gradient,
    Role,
    Tangent,
    Variable,
    backward_scope,
    is_builtin,
    outputs_of,
    variables_read,
)
from torchgen_lib.model.formula import Name, names_in
from torchgen_lib.model.operator import NativeFunction

_HELP = "write the tangent as a formula, or use `auto_element_wise` for a pointwise operator"
_POINTWISE_METHODS = frozenset(
    (
        *("abs", "conj", "cos", "cosh", "exp", "ge", "gt", "le", "log", "lt", "pow", "reciprocal", "rsqrt", "sgn"),
        *("sigmoid", "sign", "sin", "sinh", "sqrt", "square", "tan", "tanh"),
    )
)


def linear_tangent(info: DifferentiabilityInfo, position: int, functional: NativeFunction, node: Node) -> Tangent:
    """The tangent of one output, made of calls of the `functional` form."""
    # An input with no gradient, such as an index, is not one in which the operator is linear.
    varied = [name for gradient in info.gradients for name in gradient.inputs] or list(info.inputs)
    if is_builtin(info.function):
        return Tangent((position,), _call(info, position, functional, {name: f"{name}_t" for name in varied}))
    if RANDOM_TAG in info.function.tags:
        raise Fault(node, "`auto_linear` calls the operator again, which would draw other random numbers", _HELP)

    # The gradients tell in which way the operator is linear: that of a sum reads no input, and that of a product reads
    # the other factor. One that reads its own input may want only the shape.
    is_linear_jointly = bool(info.gradients)
    for gradient in info.gradients:
        for variable in _values_read(info, gradient, varied):
            is_linear_jointly = False
            if (variable.argument,) == gradient.inputs and _is_operand(gradient.formula, variable.name):
                message = f"the operator is not linear in '{variable.name}', whose gradient depends on its value"
                raise Fault(node, message, _HELP)

    groups = [varied] if is_linear_jointly else [[name] for name in varied]
    arguments = [f'"{info.function.qualified_name}"', *(_part(info, position, functional, group) for group in groups)]
    return Tangent((position,), "ad::linear_tangent(\n    " + ",\n    ".join(arguments) + ")", is_linear=True)


def _values_read(info: DifferentiabilityInfo, gradient: Gradient, varied: Collection[str]) -> list[Variable]:
    """The varied inputs and the outputs of which a formula reads more than the shape and dtype."""
    found = []
    for variable in variables_read(gradient.formula, list(backward_scope(info))):
        is_tensor_output = variable.role is Role.output and variable.type and variable.type.is_tensor_like
        if (variable.argument in varied or is_tensor_output) and not variable.metadata_only:
            found.append(variable)
    return found


def _is_operand(formula: str, variable: str) -> bool:
    """True if the formula plainly computes with the variable, as `2 * self` and `self.cos()` do."""
    return any(_stands_in_arithmetic(formula, name) for name in names_in(formula) if name.text == variable)


def _stands_in_arithmetic(formula: str, name: Name) -> bool:
    end = name.offset + len(name.text)
    before, after = formula[max(0, name.offset - 8) : name.offset].rstrip(), formula[end : end + 8].lstrip()
    if not name.is_variable or after.startswith(("[", "->", "//", "/*")) or before.endswith("*/"):
        return False
    if after.startswith("."):
        return name.method in _POINTWISE_METHODS
    return before.endswith(("+", "-", "*", "/")) or after.startswith(("+", "-", "*", "/", "< ", "> "))


def _part(info: DifferentiabilityInfo, position: int, functional: NativeFunction, varying: Sequence[str]) -> str:
    """A lambda that calls the operator with other values for some inputs, as `detail/linear.h` describes."""
    value = "primal_or_tangent"
    while value in [a.name for a in info.function.func.inputs]:
        value += "_"
    call = _call(info, position, functional, {name: f"{value}({name}_p, {name}_t)" for name in varying})
    return f"[&](const auto& {value}) {{ return {call}; }}"


def _call(info: DifferentiabilityInfo, position: int, functional: NativeFunction, given: dict[str, str]) -> str:
    arguments = ", ".join(given.get(a.name, a.name) for a in info.function.func.inputs)
    call = f"{functional.cpp_namespace}::_ops::{functional.func.name.identifier}::call({arguments})"
    return f"std::get<{position}>({call})" if len(outputs_of(info.function)) > 1 else call

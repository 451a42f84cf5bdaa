"""Spells out `auto_linear` as a formula, which calls the operator on the tangents of its inputs."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.model.derivative import (
    DifferentiabilityInfo,
    Gradient,
    Tangent,
    fits_formulas,
    is_builtin,
    outputs_of,
)
from torchgen_lib.model.formula import Name, names_in
from torchgen_lib.model.formula_scope import Role, Variable, backward_scope, forward_scope, variables_read
from torchgen_lib.model.operator import RANDOM_TAG, NativeFunction

_HELP = "write the tangent as a formula, or use `auto_element_wise` for a pointwise operator"
# How many characters on each side of a name are searched for an arithmetic operator.
_CONTEXT = 8
_METHODS = "abs conj cos cosh exp ge gt le log lt pow reciprocal rsqrt sgn sigmoid sign sin sinh sqrt square tan tanh"
_POINTWISE_METHODS = frozenset(_METHODS.split())


def linear_tangent(info: DifferentiabilityInfo, position: int, functional: NativeFunction, node: Node) -> Tangent:
    """Returns the tangent of the output at `position`, made of calls of the `functional` form."""
    # The operator is linear only in the inputs that have a gradient, and not, for example, in an index.
    varied: list[str] = []
    for gradient in info.gradients:
        varied += gradient.inputs
    if not varied:
        varied = list(info.inputs)
    if is_builtin(info.function):
        return Tangent((position,), _call(info, position, functional, {name: f"{name}_t" for name in varied}))
    if RANDOM_TAG in info.function.tags:
        raise Fault(node, "`auto_linear` calls the operator again, which would draw other random numbers", _HELP)
    for argument in info.function.func.inputs:
        if not fits_formulas(argument.type):
            message = f"`auto_linear` calls the operator again, but a formula cannot read a `{argument.type}`"
            raise Fault(node, message, _HELP)

    # The backward formulas tell how the operator is linear. A sum is linear in all its inputs jointly, and its formulas
    # read none of them. A product is linear in each input alone, and its formulas read the other factor. A formula that
    # reads its own input may want only the shape, so that is a fault only if it plainly computes with it.
    is_linear_jointly = bool(info.gradients)
    for gradient in info.gradients:
        for variable in _values_read(info, gradient, varied):
            is_linear_jointly = False
            if (variable.argument,) == gradient.inputs and _is_operand(gradient.formula, variable.name):
                message = f"the operator is not linear in '{variable.name}', whose gradient depends on its value"
                raise Fault(node, message, _HELP)

    groups = [varied] if is_linear_jointly else [[name] for name in varied]
    arguments = [f'"{info.function.qualified_name}"']
    arguments += [_lambda_varying(group, info, position, functional) for group in groups]
    return Tangent((position,), "ad::linear_tangent(\n    " + ",\n    ".join(arguments) + ")", is_linear=True)


def _values_read(info: DifferentiabilityInfo, gradient: Gradient, varied: Collection[str]) -> list[Variable]:
    """Returns the inputs in `varied` and the tensor outputs whose data the formula reads, not just their metadata."""
    found = []
    for variable in variables_read(gradient.formula, backward_scope(info)):
        is_tensor_output = variable.role is Role.output and variable.type and variable.type.holds_tensors
        if (variable.argument in varied or is_tensor_output) and not variable.metadata_only:
            found.append(variable)
    return found


def _is_operand(formula: str, variable: str) -> bool:
    """True if the formula plainly computes with the variable, as `2 * self` and `self.cos()` do."""
    return any(_stands_in_arithmetic(formula, name) for name in names_in(formula) if name.text == variable)


def _stands_in_arithmetic(formula: str, name: Name) -> bool:
    end = name.offset + len(name.text)
    before = formula[max(0, name.offset - _CONTEXT) : name.offset].rstrip()
    after = formula[end : end + _CONTEXT].lstrip()
    if not name.is_variable or after.startswith(("[", "->", "//", "/*")) or before.endswith("*/"):
        return False
    if after.startswith("."):
        return name.method in _POINTWISE_METHODS
    return before.endswith(("+", "-", "*", "/")) or after.startswith(("+", "-", "*", "/", "< ", "> "))


def _lambda_varying(
    inputs: Sequence[str], info: DifferentiabilityInfo, position: int, functional: NativeFunction
) -> str:
    """Returns a C++ lambda that calls the operator with other values for `inputs`, as `detail/linear.h` describes."""
    value = "primal_or_tangent"
    while value in [a.name for a in info.function.func.inputs]:
        value += "_"
    parts: dict[str, list[str]] = {}
    for variable in forward_scope(info.function):
        parts.setdefault(variable.argument, []).append(variable.name)
    # An input's first two variables are its primal and its tangent.
    given = {name: f"{value}({parts[name][0]}, {parts[name][1]})" for name in inputs}
    call = _call(info, position, functional, given)
    return f"[&](const auto& {value}) {{ return {call}; }}"


def _call(info: DifferentiabilityInfo, position: int, functional: NativeFunction, given: dict[str, str]) -> str:
    """Returns a C++ expression for one output of the operator, with the `given` expressions for some arguments."""
    arguments = ", ".join(given.get(a.name, a.name) for a in info.function.func.inputs)
    call = f"{functional.cpp_namespace}::_ops::{functional.func.name.identifier}::call({arguments})"
    return f"std::get<{position}>({call})" if len(outputs_of(info.function)) > 1 else call

"""Turns each derivative formula into a C++ function of just the variables that it reads."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.cpp.types import CONST_TENSOR, TypeStyle, argument_type, result_type
from torchgen_lib.emit.text import paragraphs
from torchgen_lib.model.derivative import (
    ELEMENT_WISE,
    Condition,
    DifferentiabilityInfo,
    Gradient,
    Tangent,
    is_one_tensor,
    outputs_of,
)
from torchgen_lib.model.formula_scope import (
    Role,
    Variable,
    backward_scope,
    condition_scope,
    forward_scope,
    variables_read,
)
from torchgen_lib.model.types import Type
from torchgen_lib.support.code_template import indent

_TENSOR_VECTOR = "::std::vector<at::Tensor>"


class Formula(NamedTuple):
    """The C++ function of one gradient formula, tangent formula or condition."""

    name: str
    text: str
    """The user's expression."""
    variables: Sequence[Variable]
    """The variables that the expression reads, which are the function's parameters."""
    results: Sequence[Type]
    """The types of the inputs whose gradients it gives, or of the outputs whose tangents it gives.

    A condition has none.
    """

    def call(self, arguments: Iterable[str]) -> str:
        """Returns a call of the function, given a C++ expression for each of its variables."""
        return f"{self.name}({', '.join(arguments)})"


def namespace_of(info: DifferentiabilityInfo) -> str:
    """Returns the namespace of an entry's formulas and node, such as `softclip_Autograd`."""
    return f"{info.function.func.name.identifier}_{info.key}"


def gradient_formula(info: DifferentiabilityInfo, gradient: Gradient) -> Formula:
    """Returns the function of a gradient formula, named after its first input."""
    input_types = {a.name: a.type for a in info.function.func.inputs}
    return Formula(
        name=f"gradient_of_{gradient.inputs[0]}",
        text=gradient.formula,
        variables=variables_read(gradient.formula, backward_scope(info)),
        results=[input_types[name] for name in gradient.inputs],
    )


def tangent_formula(info: DifferentiabilityInfo, tangent: Tangent) -> Formula:
    """Returns the function of a tangent formula, named after its first output."""
    outputs = [outputs_of(info.function)[position] for position in tangent.outputs]
    return Formula(
        name=f"tangent_of_{outputs[0].names[0]}",
        text=tangent.formula,
        variables=variables_read(tangent.formula, forward_scope(info.function)),
        results=[output.type for output in outputs],
    )


def condition_formula(info: DifferentiabilityInfo, condition: Condition) -> Formula:
    """Returns the function of a condition, named after its output."""
    variables = variables_read(condition.formula, condition_scope(info.function))
    return Formula(
        name=f"is_differentiable_{outputs_of(info.function)[condition.output].names[0]}",
        text=condition.formula,
        variables=[variable._replace(metadata_only=False) for variable in variables],
        results=[],
    )


def definitions(info: DifferentiabilityInfo) -> str:
    """Returns the functions of an entry's formulas. `auto_element_wise` has none, since it calls the gradients'."""
    formulas = [gradient_formula(info, gradient) for gradient in info.gradients]
    for tangent in info.tangents:
        if tangent.formula != ELEMENT_WISE:
            formulas.append(tangent_formula(info, tangent))
    formulas += [condition_formula(info, condition) for condition in info.conditions]
    return paragraphs([_definition(formula) for formula in formulas])


def names_in_scope(info: DifferentiabilityInfo) -> set[str]:
    """Returns the names of all the variables that an entry's formulas can read."""
    return {variable.name for variable in backward_scope(info) + forward_scope(info.function)}


def value_type(variable: Variable) -> str:
    """Returns the C++ type with which a formula receives this variable."""
    type = variable.type
    assert type is not None
    if is_one_tensor(type):
        return CONST_TENSOR
    is_other_output = variable.role is Role.output and not type.is_tensor_like
    if re.fullmatch(r"Tensor\[\d*\]\??", type.text) or is_other_output:
        return f"const {result_type(type)} &"
    return argument_type(type, False, TypeStyle(symint=True))


def is_list(variable: Variable) -> bool:
    """True if the variable holds any number of tensors, or is the gradient or the tangent of such a variable."""
    return variable.type is not None and not is_one_tensor(variable.type)


def has_tensors(variable: Variable) -> bool:
    """True if the variable is a tensor, or an optional or a list that holds tensors."""
    return variable.type is not None and variable.type.holds_tensors


def _definition(formula: Formula) -> str:
    parameters = ", ".join(f"{_parameter_type(variable, formula)} {variable.name}" for variable in formula.variables)
    last_line = formula.text.split("\n")[-1]
    # A comment on the last line would swallow the semicolon.
    semicolon = "\n;" if "//" in last_line else ";"
    body = indent(f"return {formula.text}{semicolon}")
    return f"{_return_type(formula)} {formula.name}({parameters}) {{\n{body}\n}}"


def _parameter_type(variable: Variable, formula: Formula) -> str:
    if variable.role is Role.mask:
        return f"::std::array<bool,{len(formula.results)}>"
    if variable.role is Role.grads or (variable.role is Role.grad and is_list(variable)):
        return f"const {_TENSOR_VECTOR} &"
    if variable.metadata_only:
        # A node passes the metadata that it saved, and forward mode passes the tensor.
        return "const auto &"
    return value_type(variable)


def _return_type(formula: Formula) -> str:
    types = ["at::Tensor" if is_one_tensor(type) else _TENSOR_VECTOR for type in formula.results]
    if not types:
        return "bool"
    if len(types) == 1:
        return types[0]
    if formula.text.startswith("{"):
        return f"::std::tuple<{','.join(types)}>"
    # A function that a formula calls may give more results than the formula is for.
    return "auto"

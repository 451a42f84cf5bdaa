"""Each formula as a function of just the variables that it reads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from torchgen_lib.cpp.types import CONST_TENSOR, TypeStyle, argument_type, result_type
from torchgen_lib.emit.text import paragraphs
from torchgen_lib.model.derivative import (
    ELEMENT_WISE,
    DifferentiabilityInfo,
    Gradient,
    Role,
    Tangent,
    Variable,
    backward_scope,
    forward_scope,
    outputs_of,
    variables_read,
)
from torchgen_lib.model.types import Type
from torchgen_lib.support.code_template import indent

_TENSORS = "::std::vector<at::Tensor>"


class Formula(NamedTuple):
    name: str
    text: str
    variables: Sequence[Variable]
    results: Sequence[Type]

    def call(self, value: Callable[[Variable], str], scope: str = "") -> str:
        return f"{scope}{self.name}({', '.join(map(value, self.variables))})"


def namespace_of(info: DifferentiabilityInfo) -> str:
    return f"{info.function.func.name.identifier}_{info.key}"


def gradient_formula(info: DifferentiabilityInfo, gradient: Gradient) -> Formula:
    types = {a.name: a.type for a in info.function.func.inputs}
    variables = variables_read(gradient.formula, list(backward_scope(info)))
    return Formula(
        f"gradient_of_{gradient.inputs[0]}", gradient.formula, variables, [types[n] for n in gradient.inputs]
    )


def tangent_formula(info: DifferentiabilityInfo, tangent: Tangent) -> Formula:
    outputs = [outputs_of(info.function)[position] for position in tangent.outputs]
    variables = variables_read(tangent.formula, list(forward_scope(info.function)))
    return Formula(f"tangent_of_{outputs[0].names[0]}", tangent.formula, variables, [o.type for o in outputs])


def definitions(info: DifferentiabilityInfo) -> str:
    formulas = [gradient_formula(info, gradient) for gradient in info.gradients]
    formulas += [tangent_formula(info, tangent) for tangent in info.tangents if tangent.formula != ELEMENT_WISE]
    return paragraphs(map(_definition, formulas))


def value_type(variable: Variable) -> str:
    """Of an argument or an output, as a formula sees it."""
    type = variable.type
    assert type is not None
    if type.is_tensor_like and not type.is_list:
        return CONST_TENSOR
    if type.text == "Tensor[]" or (variable.role is Role.output and not type.is_tensor_like):
        return f"const {result_type(type)} &"
    return argument_type(type, False, TypeStyle(symint=True))


def _parameter_type(variable: Variable, formula: Formula) -> str:
    if variable.role is Role.mask:
        return f"::std::array<bool,{len(formula.results)}>"
    if variable.role is Role.grads or (variable.role is Role.grad and variable.type and variable.type.is_list):
        return f"const {_TENSORS} &"
    return "const auto &" if variable.metadata_only else value_type(variable)


def _definition(formula: Formula) -> str:
    parameters = ", ".join(f"{_parameter_type(v, formula)} {v.name}" for v in formula.variables)
    types = [_TENSORS if type.is_list else "at::Tensor" for type in formula.results]
    # A function that a formula calls may give more results than the formula is for.
    returns = types[0] if len(types) == 1 else f"::std::tuple<{','.join(types)}>" if formula.text[0] == "{" else "auto"
    end = "\n;" if "//" in formula.text.rpartition("\n")[2] else ";"
    return f"{returns} {formula.name}({parameters}) {{\n{indent(f'return {formula.text}{end}')}\n}}"

"""Turns each derivative formula into a C++ function of just the variables that it reads.

The functions are compiled apart from the nodes and kernels that call them, so none of them is a template.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.cpp.types import CONST_TENSOR, TypeStyle, argument_type, result_type
from torchgen_lib.emit.text import in_namespace, paragraphs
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

NAMESPACE = "_formulas"
"""The namespace, inside the library's, that has a namespace for each entry's functions."""

ALIAS = "namespace ad = torchgen_lib::autograd;"

_TENSOR_VECTOR = "::std::vector<at::Tensor>"


class Formula(NamedTuple):
    """The C++ function of one gradient formula, tangent formula or condition."""

    entry: str
    """The namespace of its entry."""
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
        return f"{NAMESPACE}::{self.entry}::{self.name}({', '.join(arguments)})"


def namespace_of(info: DifferentiabilityInfo) -> str:
    """Returns the namespace of an entry's formulas and node, such as `softclip_Autograd`."""
    return f"{info.function.func.name.identifier}_{info.key}"


def gradient_formula(info: DifferentiabilityInfo, gradient: Gradient) -> Formula:
    """Returns the function of a gradient formula, named after its first input."""
    input_types = {a.name: a.type for a in info.function.func.inputs}
    return Formula(
        entry=namespace_of(info),
        name=f"gradient_of_{gradient.inputs[0]}",
        text=gradient.formula,
        variables=variables_read(gradient.formula, backward_scope(info)),
        results=[input_types[name] for name in gradient.inputs],
    )


def tangent_formula(info: DifferentiabilityInfo, tangent: Tangent) -> Formula:
    """Returns the function of a tangent formula, named after its first output."""
    outputs = [outputs_of(info.function)[position] for position in tangent.outputs]
    return Formula(
        entry=namespace_of(info),
        name=f"tangent_of_{outputs[0].names[0]}",
        text=tangent.formula,
        variables=_as_whole_tensors(variables_read(tangent.formula, forward_scope(info.function))),
        results=[output.type for output in outputs],
    )


def condition_formula(info: DifferentiabilityInfo, condition: Condition) -> Formula:
    """Returns the function of a condition, named after its output."""
    return Formula(
        entry=namespace_of(info),
        name=f"is_differentiable_{outputs_of(info.function)[condition.output].names[0]}",
        text=condition.formula,
        variables=_as_whole_tensors(variables_read(condition.formula, condition_scope(info.function))),
        results=[],
    )


def _as_whole_tensors(variables: Iterable[Variable]) -> list[Variable]:
    """Returns the variables of a formula that runs during the call, when no tensor has been freed yet."""
    return [variable._replace(metadata_only=False) for variable in variables]


def written_formulas(info: DifferentiabilityInfo) -> list[Formula]:
    """Returns the functions of the C++ that the entry's author wrote."""
    formulas = [gradient_formula(info, gradient) for gradient in info.gradients]
    for tangent in info.tangents:
        # `auto_element_wise` has no function, since it calls those of the gradients.
        if tangent.formula != ELEMENT_WISE and not tangent.is_linear:
            formulas.append(tangent_formula(info, tangent))
    return formulas + [condition_formula(info, condition) for condition in info.conditions]


def definitions(info: DifferentiabilityInfo) -> str:
    """Returns the definitions of `written_formulas`, in the entry's namespace."""
    return in_namespace(namespace_of(info), paragraphs([_definition(formula) for formula in written_formulas(info)]))


def declarations(info: DifferentiabilityInfo) -> str:
    """Returns what the entry's node and kernels need: `written_formulas` declared, and `auto_linear` defined."""
    written = "\n".join(f"{_head(formula)};" for formula in written_formulas(info))
    linear = [f"static {_definition(tangent_formula(info, tangent))}" for tangent in info.tangents if tangent.is_linear]
    return in_namespace(namespace_of(info), paragraphs([written, *linear]))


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


def _head(formula: Formula) -> str:
    parameters = ", ".join(f"{_parameter_type(variable, formula)} {variable.name}" for variable in formula.variables)
    return f"{_return_type(formula)} {formula.name}({parameters})"


def _definition(formula: Formula) -> str:
    value = formula.text
    if "//" in value.split("\n")[-1]:
        value += "\n"  # Or the comment would swallow what follows.
    if len(formula.results) > 1 and not value.startswith("{"):
        # A function that a formula calls may give more results than the formula is for.
        value = f"ad::first_results<{_result_types(formula)}>({value})"
    return f"{_head(formula)} {{\n{indent(f'return {value};')}\n}}"


def _parameter_type(variable: Variable, formula: Formula) -> str:
    if variable.role is Role.mask:
        return f"::std::array<bool,{len(formula.results)}>"
    if variable.role is Role.grads or (variable.role is Role.grad and is_list(variable)):
        return f"const {_TENSOR_VECTOR} &"
    if variable.metadata_only:
        return "const ad::TensorMetadata &"
    return value_type(variable)


def _result_types(formula: Formula) -> str:
    return ",".join("at::Tensor" if is_one_tensor(type) else _TENSOR_VECTOR for type in formula.results)


def _return_type(formula: Formula) -> str:
    if not formula.results:
        return "bool"
    if len(formula.results) == 1:
        return _result_types(formula)
    return f"::std::tuple<{_result_types(formula)}>"

"""Reads the formulas of one entry of a derivatives file."""

from __future__ import annotations

from torchgen_lib.load.formula_checks import formula_faults
from torchgen_lib.load.formula_keys import DIFFERENTIABILITY, NON_DIFFERENTIABLE, formula_of, sort_lines
from torchgen_lib.load.formula_outputs import (
    check_flagged_outputs_are_read,
    outputs_by_default,
    with_flags,
    without_views_of_constants,
)
from torchgen_lib.load.linear_tangents import linear_tangent
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_text
from torchgen_lib.model.derivative import (
    ELEMENT_WISE,
    DifferentiabilityInfo,
    Gradient,
    Tangent,
    is_builtin,
    is_one_tensor,
    outputs_of,
)
from torchgen_lib.model.formula import names_in, renamed
from torchgen_lib.model.formula_scope import backward_scope
from torchgen_lib.model.gradient_reads import unread_outputs
from torchgen_lib.model.operator import NativeFunction

_LINEAR = "auto_linear"


def read_formulas(
    f: NativeFunction, key: str, lines: dict[str, Node], linear: NativeFunction | None, document: Document
) -> DifferentiabilityInfo:
    """Returns an operator's derivatives for the autograd dispatch key `key`, from the lines of its entry.

    It raises a `Fault` if the lines do not fit the operator, and only reports the faults inside a formula.
    `linear` is the form that `auto_linear` calls.
    """
    formulas = sort_lines(f, [node for name, node in lines.items() if name != DIFFERENTIABILITY])
    gradient_nodes = {}
    constant_inputs: list[str] = []
    for names, node in formulas.backward.items():
        if formula_of(node) == NON_DIFFERENTIABLE:
            constant_inputs += names
        else:
            gradient_nodes[names] = node
    info = DifferentiabilityInfo.without_formulas(f, key)
    info = info._replace(inputs=tuple([name for name in info.inputs if name not in constant_inputs]))

    flags = lines.get(DIFFERENTIABILITY)
    if flags is not None:
        info = with_flags(info, flags)
    info = without_views_of_constants(info)
    gradients = [Gradient(names, _gradient_text(node, info)) for names, node in gradient_nodes.items()]
    info = info._replace(gradients=tuple(gradients))
    if flags is None:
        info = info._replace(outputs=outputs_by_default(info, list(gradient_nodes.values())))
    else:
        check_flagged_outputs_are_read(info, flags)

    tangents: list[Tangent] = []
    for positions, node in formulas.forward.items():
        tangents += _tangents(info, positions, node, linear)
    for node in gradient_nodes.values():
        for fault in formula_faults(node, info, is_forward=False):
            document.report(fault)
    for node in formulas.forward.values():
        for fault in formula_faults(node, info, is_forward=True):
            document.report(fault)
    info = info._replace(tangents=tuple(tangents))
    if is_builtin(f) and formulas.forward:
        _check_every_output_has_a_tangent(info, first_formula=next(iter(formulas.forward.values())))
    return info


def _gradient_text(node: Node, info: DifferentiabilityInfo) -> str:
    """Returns a gradient formula in which an output's gradient goes by the name that the scope has for it.

    An argument named `grad` hides that gradient, which becomes `grad_`. But a formula can do nothing without a
    gradient. So if it reads no other, its `grad` can only be meant as the hidden one.
    """
    formula = formula_of(node)
    if is_builtin(info.function):
        return formula
    gradients = {variable.name: variable for variable in backward_scope(info) if variable.is_gradient}
    hidden = {variable.hidden_name: name for name, variable in gradients.items() if variable.hidden_name}
    names = [name for name in names_in(as_text(node)) if name.is_variable]
    uses = [name for name in names if name.text in hidden]
    if not uses or any(name.text in gradients for name in names):
        return formula
    if len(uses) > 1:
        text = uses[0].text
        message = f"'{text}' is both a name in the schema and the gradient of an output"
        help = f"write `{hidden[text]}` for the gradient; `{text}` is then the schema's"
        raise Fault(node, message, help, uses[0].offset, len(text))
    return renamed(formula, hidden)


def _check_every_output_has_a_tangent(info: DifferentiabilityInfo, first_formula: Node) -> None:
    covered: set[int] = set()
    for tangent in info.tangents:
        covered.update(tangent.outputs)
    for position in info.outputs:
        if position not in covered:
            name = outputs_of(info.function)[position].names[0]
            help = "give one for every differentiable output, or none"
            raise Fault(key_of(first_formula), f"'{name}' has no forward formula", help)


def _tangents(
    info: DifferentiabilityInfo, positions: tuple[int, ...], node: Node, linear: NativeFunction | None
) -> list[Tangent]:
    """Returns the tangents of one forward line: one for each output with `auto_linear`, and otherwise just one."""
    formula = formula_of(node)
    for position in sorted(positions):
        if position not in info.outputs:
            name = outputs_of(info.function)[position].names[0]
            help = f"read its gradient in a backward formula, or list it in `{DIFFERENTIABILITY}`"
            raise Fault(key_of(node), f"the output '{name}' is not differentiable", help)
    if formula == NON_DIFFERENTIABLE:
        raise Fault(node, "only an input is marked like this", f"for an output, write `{DIFFERENTIABILITY}`")
    views = [position for position in positions if outputs_of(info.function)[position].viewed]
    if views and formula != _LINEAR:
        message = "the tangent of a view is the same view of its base's tangent, and needs no formula"
        raise Fault(node, message, "remove it")
    if formula == _LINEAR:
        if linear is None:
            raise Fault(node, f"`{_LINEAR}` calls the functional form, and there is none", "derive one with `autogen`")
        return [linear_tangent(info, position, linear, node) for position in positions if position not in views]
    if formula == ELEMENT_WISE:
        _check_element_wise(info, positions, node)
    return [Tangent(positions, formula)]


def _check_element_wise(info: DifferentiabilityInfo, positions: tuple[int, ...], node: Node) -> None:
    """Raises a `Fault` unless the tangent can be made from the backward formulas, as `auto_element_wise` asks."""
    f = info.function
    outputs = info.outputs
    # Further outputs do not count if no formula reads their gradients.
    if positions == outputs[:1] and unread_outputs(info) == list(outputs[1:]):
        outputs = positions
    inputs = info.inputs
    if is_builtin(f):
        if len(info.gradients) != 1 or len(info.gradients[0].inputs) != 1:
            raise Fault(node, f"`{ELEMENT_WISE}` is for an operator with the gradient of one input")
        inputs = info.gradients[0].inputs

    types = [a.type for a in f.func.tensor_holders if a.name in inputs]
    types += [outputs_of(f)[position].type for position in outputs]
    if len(outputs) > 1 or not all(is_one_tensor(type) for type in types):
        raise Fault(node, f"`{ELEMENT_WISE}` is for an operator with one differentiable output, and no lists")
    for name in inputs:
        if not any(name in gradient.inputs for gradient in info.gradients):
            help = f"add a formula for it, or `{name}: {NON_DIFFERENTIABLE}`"
            raise Fault(node, f"`{ELEMENT_WISE}` is made from the gradients, but '{name}' has none", help)

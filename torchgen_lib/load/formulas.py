"""Reads the formulas of one entry of a derivatives file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.load.formula_checks import formula_faults
from torchgen_lib.load.linear_tangents import linear_tangent
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import Fault, Node, key_of, raise_together
from torchgen_lib.load.yaml.values import IDENTIFIER, Word, as_bool, as_list, as_text, as_words, expected
from torchgen_lib.model.derivative import (
    ELEMENT_WISE,
    Condition,
    DifferentiabilityInfo,
    Gradient,
    Role,
    Tangent,
    backward_scope,
    is_builtin,
    outputs_of,
    variables_read,
)
from torchgen_lib.model.gradient_reads import unread_outputs
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import did_you_mean

_DIFFERENTIABILITY = "output_differentiability"
_NON_DIFFERENTIABLE = "non_differentiable"
_LINEAR = "auto_linear"


class _Lines(NamedTuple):
    """The formulas of an entry, split into backward and forward ones."""

    backward: dict[tuple[str, ...], Node]
    """The formulas for gradients, by the names of their inputs."""
    forward: dict[tuple[int, ...], Node]
    """The formulas for tangents, by the positions of their outputs."""


def read_formulas(
    f: NativeFunction, key: str, lines: dict[str, Node], linear: NativeFunction | None, document: Document
) -> DifferentiabilityInfo:
    """Returns an operator's derivatives for the autograd dispatch key `key`, from the lines of its entry.

    It raises a `Fault` if the lines do not fit the operator, and only reports the faults inside a formula.
    `linear` is the form that `auto_linear` calls.
    """
    formulas = _sort_lines(f, [node for name, node in lines.items() if name != _DIFFERENTIABILITY])
    gradients = []
    gradient_nodes = []
    constant_inputs: list[str] = []
    for names, node in formulas.backward.items():
        formula = _formula(node)
        if formula == _NON_DIFFERENTIABLE:
            constant_inputs += names
        else:
            gradients.append(Gradient(names, formula))
            gradient_nodes.append(node)
    info = DifferentiabilityInfo.without_formulas(f, key)
    inputs = [name for name in info.inputs if name not in constant_inputs]
    info = info._replace(inputs=tuple(inputs), gradients=tuple(gradients))

    flags = lines.get(_DIFFERENTIABILITY)
    if flags is None:
        info = info._replace(outputs=_outputs_by_default(info, gradient_nodes))
    elif is_builtin(f) and (condition := _condition(flags, f)):
        info = info._replace(conditions=(Condition(0, condition),))
    else:
        info = info._replace(outputs=_flagged_outputs(info, flags))

    tangents: list[Tangent] = []
    for positions, node in formulas.forward.items():
        tangents += _tangents(info, positions, node, linear)
    for node in gradient_nodes:
        for fault in formula_faults(node, info, is_forward=False):
            document.report(fault)
    for node in formulas.forward.values():
        for fault in formula_faults(node, info, is_forward=True):
            document.report(fault)
    info = info._replace(tangents=tuple(tangents))
    if is_builtin(f) and formulas.forward:
        _check_every_output_has_a_tangent(info, first_formula=next(iter(formulas.forward.values())))
    return info


def _condition(node: Node, f: NativeFunction) -> str | None:
    """Returns the C++ expression in `output_differentiability`, or None if that has only True and False.

    Only an ATen operator with one output may have such an expression.
    """
    items = as_list(node, "a list such as [True, False]")
    if len(items) != 1 or len(outputs_of(f)) != 1:
        return None
    text = as_text(items[0]).strip()
    return None if IDENTIFIER.fullmatch(text) else text


def _check_every_output_has_a_tangent(info: DifferentiabilityInfo, first_formula: Node) -> None:
    covered: set[int] = set()
    for tangent in info.tangents:
        covered.update(tangent.outputs)
    for position in info.outputs:
        if position not in covered:
            name = outputs_of(info.function)[position].names[0]
            help = "give one for every differentiable output, or none"
            raise Fault(key_of(first_formula), f"'{name}' has no forward formula", help)


def _formula(node: Node) -> str:
    if not isinstance(node.value, str) or not node.value.strip():
        fault = expected(node, "a C++ expression")
        fault.help = "put a formula that starts with '{' or '[', or has ': ' in it, in quotes"
        raise fault
    return node.value.strip()


def _sort_lines(f: NativeFunction, lines: Sequence[Node]) -> _Lines:
    """Splits the lines by the names before their colons: inputs mean a backward formula, and outputs a forward one."""
    inputs = [a.name for a in f.func.tensors]
    output_positions = {}
    for position, output in enumerate(outputs_of(f)):
        if output.type.is_tensor_like:
            output_positions.update(dict.fromkeys(output.names, position))

    targets = {node: _targets(node, f, inputs) for node in lines}
    known = [*inputs, *output_positions]
    unknown = []
    for words in targets.values():
        unknown += [_unknown_name(word, f, known) for word in words if word.text not in known]
    raise_together(unknown)

    sorted_lines = _Lines({}, {})
    seen: set[str | int] = set()
    for node, words in targets.items():
        if not words:
            continue
        is_backward = words[0].text in inputs
        for word in words:
            if (word.text in inputs) != is_backward:
                raise word.fault("a formula is either for inputs or for outputs", "give each a line of its own")
            # An output has several names, so it is identified by its position.
            target = word.text if is_backward else output_positions[word.text]
            if target in seen:
                raise word.fault(f"'{word.text}' has two formulas")
            seen.add(target)
        if is_backward:
            sorted_lines.backward[tuple([word.text for word in words])] = node
        else:
            sorted_lines.forward[tuple([output_positions[word.text] for word in words])] = node
    return sorted_lines


def _targets(line: Node, f: NativeFunction, tensor_inputs: Sequence[str]) -> list[Word]:
    """Returns the names before a line's colon. It drops a non-tensor input that is marked `non_differentiable`."""
    words = []
    for word in as_words(key_of(line)):
        is_other_input = word.text not in tensor_inputs and word.text in [a.name for a in f.func.inputs]
        if not (is_other_input and _formula(line) == _NON_DIFFERENTIABLE):
            words.append(word)
    return words


def _unknown_name(word: Word, f: NativeFunction, known: Sequence[str]) -> Fault:
    for argument in f.func.inputs:
        if argument.name == word.text:
            return word.fault(f"`{argument.type} {argument.name}` is not a tensor, so it has no gradient")
    help = did_you_mean(word.text, [*known, _DIFFERENTIABILITY]) or f"expected one of: {', '.join(known)}"
    return word.fault(f"'{f.func.name}' has no tensor input or output named '{word.text}'", help)


def _reads_only_grad(info: DifferentiabilityInfo) -> bool:
    """True if the backward formulas read `grad`, the first output's gradient, and no other gradient."""
    scope = backward_scope(info)
    gradients_read = set()
    for gradient in info.gradients:
        for variable in variables_read(gradient.formula, scope):
            if variable.role in (Role.grad, Role.grads):
                gradients_read.add(variable.name)
    return gradients_read == {"grad"}


def _outputs_by_default(info: DifferentiabilityInfo, gradient_nodes: Sequence[Node]) -> tuple[int, ...]:
    """Returns the positions of the differentiable outputs, for an entry with no `output_differentiability`."""
    if len(info.outputs) <= 1 or not _reads_only_grad(info):
        return info.outputs
    for position in info.outputs[1:]:
        output = outputs_of(info.function)[position]
        if output.written:
            name = output.names[0]
            help = f"read `grad_{name}` too, or mark it False in `{_DIFFERENTIABILITY}`"
            raise Fault(gradient_nodes[0], f"the formulas read only `grad`, but '{name}' is an output too", help)
    # A library's other outputs keep their history, so that a gradient that reaches one raises an error.
    return info.outputs[:1] if is_builtin(info.function) else info.outputs


def _flagged_outputs(info: DifferentiabilityInfo, node: Node) -> tuple[int, ...]:
    """Returns the positions of the tensor outputs that `output_differentiability` marks True."""
    outputs = outputs_of(info.function)
    flags = [as_bool(item) for item in as_list(node, "a list such as [True, False]")]
    if len(flags) != len(outputs):
        names = ", ".join(output.names[0] for output in outputs)
        raise Fault(key_of(node), f"expected {len(outputs)} values, not {len(flags)}", f"the outputs are: {names}")
    chosen = [position for position in info.outputs if flags[position]]
    if len(chosen) > 1 and _reads_only_grad(info):
        help = "read `grads[0]`, `grads[1]` and so on, or mark the other outputs False"
        raise Fault(key_of(node), "several outputs are differentiable, but the formulas read only `grad`", help)
    return tuple(chosen)


def _tangents(
    info: DifferentiabilityInfo, positions: tuple[int, ...], node: Node, linear: NativeFunction | None
) -> list[Tangent]:
    """Returns the tangents of one forward line: one for each output with `auto_linear`, and otherwise just one."""
    formula = _formula(node)
    for position in sorted(positions):
        if position not in info.outputs:
            name = outputs_of(info.function)[position].names[0]
            help = f"read its gradient in a backward formula, or list it in `{_DIFFERENTIABILITY}`"
            raise Fault(key_of(node), f"the output '{name}' is not differentiable", help)
    if formula == _NON_DIFFERENTIABLE:
        raise Fault(node, "only an input is marked like this", f"for an output, write `{_DIFFERENTIABILITY}`")
    if formula == _LINEAR:
        if linear is None:
            raise Fault(node, f"`{_LINEAR}` calls the functional form, and there is none", "derive one with `autogen`")
        return [linear_tangent(info, position, linear, node) for position in positions]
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

    types = [a.type for a in f.func.tensors if a.name in inputs]
    types += [outputs_of(f)[position].type for position in outputs]
    if len(outputs) > 1 or any(type.is_list for type in types):
        raise Fault(node, f"`{ELEMENT_WISE}` is for an operator with one differentiable output, and no lists")
    for name in inputs:
        if not any(name in gradient.inputs for gradient in info.gradients):
            help = f"add a formula for it, or `{name}: {_NON_DIFFERENTIABLE}`"
            raise Fault(node, f"`{ELEMENT_WISE}` is made from the gradients, but '{name}' has none", help)

"""Reads the formulas of one entry of a derivatives file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.load.formula_checks import formula_faults
from torchgen_lib.load.linear_tangents import linear_tangent
from torchgen_lib.load.yaml.document import Document, Fault, Node, key_of
from torchgen_lib.load.yaml.node import raise_together
from torchgen_lib.load.yaml.values import IDENTIFIER, Word, as_bool, as_list, as_text, as_words, expected
from torchgen_lib.model.derivative import (
    ELEMENT_WISE,
    DifferentiabilityInfo,
    Gradient,
    Role,
    Tangent,
    backward_scope,
    is_builtin,
    outputs_of,
    unread_outputs,
    variables_read,
)
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import did_you_mean

_DIFFERENTIABILITY = "output_differentiability"
_NON_DIFFERENTIABLE = "non_differentiable"
_LINEAR = "auto_linear"


def read_formulas(
    f: NativeFunction, key: str, lines: dict[str, Node], linear: NativeFunction | None, document: Document
) -> DifferentiabilityInfo:
    """Raises a `Fault` in the entry's keys, and reports those inside its formulas. `auto_linear` calls `linear`."""
    backward, forward = _sorted_lines(f, {name: node for name, node in lines.items() if name != _DIFFERENTIABILITY})
    constant = [name for names, node in backward.items() if _formula(node) == _NON_DIFFERENTIABLE for name in names]
    backward = {names: node for names, node in backward.items() if names[0] not in constant}
    info = DifferentiabilityInfo.without_formulas(f, key)
    info = info._replace(
        inputs=tuple([name for name in info.inputs if name not in constant]),
        gradients=tuple([Gradient(names, _formula(node)) for names, node in backward.items()]),
    )
    flags = lines.get(_DIFFERENTIABILITY)
    if flags and is_builtin(f) and (condition := _condition(flags, f)):
        info = info._replace(condition=condition)
    else:
        info = info._replace(outputs=_differentiable_outputs(info, flags, list(backward.values())))
    tangents = [t for outputs, node in forward.items() for t in _tangents(info, outputs, node, linear)]
    for is_forward, nodes in ((False, backward.values()), (True, forward.values())):
        for fault in (fault for node in nodes for fault in formula_faults(node, info, is_forward)):
            document.report(fault)
    info = info._replace(tangents=tuple(tangents))
    if is_builtin(f) and forward:
        _check_whole_forward_mode(info, next(iter(forward.values())))
    return info


def _condition(node: Node, f: NativeFunction) -> str | None:
    """The one output of a built-in operator may have an expression in place of True or False."""
    items = as_list(node, "a list such as [True, False]")
    if len(items) == 1 == len(outputs_of(f)) and not IDENTIFIER.fullmatch(text := as_text(items[0]).strip()):
        return text
    return None


def _check_whole_forward_mode(info: DifferentiabilityInfo, node: Node) -> None:
    covered = {position for tangent in info.tangents for position in tangent.outputs}
    for position in (position for position in info.outputs if position not in covered):
        name = outputs_of(info.function)[position].names[0]
        raise Fault(
            key_of(node), f"'{name}' has no forward formula", "give one for every differentiable output, or none"
        )


def _formula(node: Node) -> str:
    if not isinstance(node.value, str) or not node.value.strip():
        fault = expected(node, "a C++ expression")
        fault.help = "put a formula that starts with '{' or '[', or has ': ' in it, in quotes"
        raise fault
    return as_text(node).strip()


def _sorted_lines(
    f: NativeFunction, lines: dict[str, Node]
) -> tuple[dict[tuple[str, ...], Node], dict[tuple[int, ...], Node]]:
    """The backward lines by their inputs, and the forward ones by their outputs."""
    inputs = [a.name for a in f.func.tensors]
    others = {a.name for a in f.func.inputs}.difference(inputs)
    outputs = {name: i for i, o in enumerate(outputs_of(f)) if o.type.is_tensor_like for name in o.names}
    backward, forward = {}, {}
    seen: set[str | int] = set()
    keys = {
        node: [w for w in as_words(key_of(node)) if w.text not in others or _formula(node) != _NON_DIFFERENTIABLE]
        for node in lines.values()
    }
    known = [*inputs, *outputs]
    raise_together(_unknown_name(word, f, known) for words in keys.values() for word in words if word.text not in known)
    for node, words in ((node, words) for node, words in keys.items() if words):
        for word in words:
            if (word.text in inputs) != (words[0].text in inputs):
                raise word.fault("a formula is either for inputs or for outputs", "give each a line of its own")
            target = word.text if word.text in inputs else outputs[word.text]
            if target in seen:
                raise word.fault(f"'{word.text}' has two formulas")
            seen.add(target)
        if words[0].text in inputs:
            backward[tuple([word.text for word in words])] = node
        else:
            forward[tuple([outputs[word.text] for word in words])] = node
    return backward, forward


def _unknown_name(word: Word, f: NativeFunction, known: Sequence[str]) -> Fault:
    for argument in f.func.inputs:
        if argument.name == word.text:
            return word.fault(f"`{argument.type} {argument.name}` is not a tensor, so it has no gradient")
    help = did_you_mean(word.text, [*known, _DIFFERENTIABILITY]) or f"expected one of: {', '.join(known)}"
    return word.fault(f"'{f.func.name}' has no tensor input or output named '{word.text}'", help)


def _differentiable_outputs(
    info: DifferentiabilityInfo, node: Node | None, formulas: Sequence[Node]
) -> tuple[int, ...]:
    outputs = outputs_of(info.function)
    scope = list(backward_scope(info))
    read = [v for gradient in info.gradients for v in variables_read(gradient.formula, scope)]
    reads_only_grad = {v.name for v in read if v.role in (Role.grad, Role.grads)} == {"grad"}
    if node is None:
        for dropped in (outputs[i] for i in info.outputs[1:] if reads_only_grad and outputs[i].written):
            help = f"read `grad_{dropped.names[0]}` too, or mark it False in `{_DIFFERENTIABILITY}`"
            raise Fault(formulas[0], f"the formulas read only `grad`, but '{dropped.names[0]}' is an output too", help)
        # A library's other outputs keep their history, so that a gradient that reaches one raises an error.
        return info.outputs[:1] if reads_only_grad and is_builtin(info.function) else info.outputs
    flags = [as_bool(item) for item in as_list(node, "a list such as [True, False]")]
    if len(flags) != len(outputs):
        names = ", ".join(output.names[0] for output in outputs)
        raise Fault(key_of(node), f"expected {len(outputs)} values, not {len(flags)}", f"the outputs are: {names}")
    chosen = tuple([position for position in info.outputs if flags[position]])
    if reads_only_grad and len(chosen) > 1:
        help = "read `grads[0]`, `grads[1]` and so on, or mark the other outputs False"
        raise Fault(key_of(node), "several outputs are differentiable, but the formulas read only `grad`", help)
    return chosen


def _tangents(
    info: DifferentiabilityInfo, positions: tuple[int, ...], node: Node, linear: NativeFunction | None
) -> Iterator[Tangent]:
    formula = _formula(node)
    outputs = outputs_of(info.function)
    for position in sorted(set(positions).difference(info.outputs)):
        help = f"read its gradient in a backward formula, or list it in `{_DIFFERENTIABILITY}`"
        raise Fault(key_of(node), f"the output '{outputs[position].names[0]}' is not differentiable", help)
    if formula == _NON_DIFFERENTIABLE:
        raise Fault(node, "only an input is marked like this", f"for an output, write `{_DIFFERENTIABILITY}`")
    if formula == ELEMENT_WISE:
        _check_element_wise(info, positions, node)
    if formula != _LINEAR:
        yield Tangent(positions, formula)
        return
    if linear is None:
        raise Fault(node, f"`{_LINEAR}` calls the functional form, and there is none", "derive one with `autogen`")
    for position in positions:
        yield linear_tangent(info, position, linear, node)


def _check_element_wise(info: DifferentiabilityInfo, positions: tuple[int, ...], node: Node) -> None:
    func = info.function.func
    if positions == info.outputs[:1] and unread_outputs(info) == list(info.outputs[1:]):
        info = info._replace(outputs=positions)
    if is_builtin(info.function):
        if [len(gradient.inputs) for gradient in info.gradients] != [1]:
            raise Fault(node, f"`{ELEMENT_WISE}` is for an operator with the gradient of one input")
        info = info._replace(inputs=info.gradients[0].inputs)
    types = [a.type for a in func.tensors if a.name in info.inputs] + [
        outputs_of(info.function)[i].type for i in info.outputs
    ]
    if len(info.outputs) > 1 or any(type.is_list for type in types):
        raise Fault(node, f"`{ELEMENT_WISE}` is for an operator with one differentiable output, and no lists")
    covered = {name for gradient in info.gradients for name in gradient.inputs}
    for name in (name for name in info.inputs if name not in covered):
        help = f"add a formula for it, or `{name}: {_NON_DIFFERENTIABLE}`"
        raise Fault(node, f"`{ELEMENT_WISE}` is made from the gradients, but '{name}' has none", help)

"""Decides which outputs of a derivatives entry are differentiable, and reads `output_differentiability`."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.load.formula_checks import condition_faults
from torchgen_lib.load.formula_keys import DIFFERENTIABILITY
from torchgen_lib.load.yaml.node import Fault, Node, key_of, raise_together
from torchgen_lib.load.yaml.values import IDENTIFIER, as_bool, as_list, as_text
from torchgen_lib.model.derivative import Condition, DifferentiabilityInfo, is_builtin, outputs_of
from torchgen_lib.model.formula_scope import backward_scope, variables_read
from torchgen_lib.model.operator import NativeFunction


def with_flags(info: DifferentiabilityInfo, node: Node) -> DifferentiabilityInfo:
    """Returns the entry without the outputs that `output_differentiability` marks False, and with its conditions."""
    f = info.function
    outputs = outputs_of(f)
    items = as_list(node, "a list such as [True, False]")
    flags = [_is_condition(item, f) or as_bool(item) for item in items]
    if len(flags) != len(outputs):
        names = ", ".join(output.names[0] for output in outputs)
        raise Fault(key_of(node), f"expected {len(outputs)} values, not {len(flags)}", f"the outputs are: {names}")

    chosen = [position for position in info.outputs if flags[position]]
    conditions = []
    for position in chosen:
        if _is_condition(items[position], f):
            if not is_builtin(f):
                raise_together(list(condition_faults(items[position], f)))
            conditions.append(Condition(position, as_text(items[position]).strip()))
    return info._replace(outputs=tuple(chosen), conditions=tuple(conditions))


def _is_condition(item: Node, f: NativeFunction) -> bool:
    """True if the item is C++. A lone word is a misspelt True or False, unless it names an argument."""
    if not isinstance(item.value, str) or not item.value.strip():
        return False
    text = item.value.strip()
    if is_builtin(f):
        return len(outputs_of(f)) == 1 and not IDENTIFIER.fullmatch(text)
    return not IDENTIFIER.fullmatch(text) or text in [a.name for a in f.func.inputs]


def without_views_of_constants(info: DifferentiabilityInfo) -> DifferentiabilityInfo:
    """Returns the entry without the outputs that are views of a `non_differentiable` input."""
    outputs = outputs_of(info.function)
    kept = []
    for position in info.outputs:
        viewed = outputs[position].viewed
        if not viewed or any(argument.name in info.inputs for argument in viewed):
            kept.append(position)
    conditions = [condition for condition in info.conditions if condition.output in kept]
    return info._replace(outputs=tuple(kept), conditions=tuple(conditions))


def check_flagged_outputs_are_read(info: DifferentiabilityInfo, flags: Node) -> None:
    """Raises a `Fault` if `output_differentiability` chooses several outputs, but the formulas know of only one."""
    if len(info.outputs) > 1 and _reads_only_grad(info):
        help = "read `grads[0]`, `grads[1]` and so on, or mark the other outputs False"
        raise Fault(key_of(flags), "several outputs are differentiable, but the formulas read only `grad`", help)


def outputs_by_default(info: DifferentiabilityInfo, gradient_nodes: Sequence[Node]) -> tuple[int, ...]:
    """Returns the positions of the differentiable outputs, for an entry with no `output_differentiability`."""
    if len(info.outputs) <= 1 or not _reads_only_grad(info):
        return info.outputs
    for position in info.outputs[1:]:
        output = outputs_of(info.function)[position]
        if output.written:
            name = output.names[0]
            help = f"read `grad_{name}` too, or mark it False in `{DIFFERENTIABILITY}`"
            raise Fault(gradient_nodes[0], f"the formulas read only `grad`, but '{name}' is an output too", help)
    # A library's other outputs keep their history, so that a gradient that reaches one raises an error.
    return info.outputs[:1] if is_builtin(info.function) else info.outputs


def _reads_only_grad(info: DifferentiabilityInfo) -> bool:
    """True if the backward formulas read `grad`, the first output's gradient, and no other gradient."""
    scope = backward_scope(info)
    gradients_read = set()
    for gradient in info.gradients:
        for variable in variables_read(gradient.formula, scope):
            if variable.is_gradient:
                gradients_read.add(variable.hidden_name or variable.name)
    return gradients_read == {"grad"}

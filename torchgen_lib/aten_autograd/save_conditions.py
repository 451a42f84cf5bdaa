"""When a kernel can leave a tensor unsaved.

A saved tensor is needed only if a formula that reads it is going to run, and a formula runs only for the inputs that
require a gradient. `mul` has `self: grad * other` and `other: grad * self`. If only `self` requires a gradient, the
second formula never runs, so `self` is not saved.

Users can see this: they may write to a tensor that was not saved, while writing to a saved one makes backward raise an
error. So exactly the tensors that PyTorch leaves unsaved are left unsaved here, although the rule would allow more.
"""

from __future__ import annotations

import re
from collections import Counter

from torchgen_lib.aten_autograd.model import inputs_with_gradients
from torchgen_lib.aten_autograd.saved import TENSOR, Member, NodeFormula, saved_state
from torchgen_lib.model.derivative import DifferentiabilityInfo

# A formula of several gradients writes `wrap_opt_if(x, grad_input_mask[1])` to say when it reads `x`.
_CONDITIONAL_READ = re.compile(r"wrap_opt_if\((?P<tensor>\w+),\s*(?P<condition>[^)]*)")
_MASK_ITEM = re.compile(r"grad_input_mask\[(?P<edge>\d+)\]")


def save_conditions(info: DifferentiabilityInfo, node: str) -> dict[Member, str]:
    """Returns a C++ condition for each tensor that only some calls need. All other members are always saved.

    Such a tensor is a plain `Tensor` that belongs to one formula alone, and its condition is that the formula will read
    it. `node` is the C++ variable that points to the node.
    """
    if _saves_everything(info):
        return {}
    formulas = saved_state(info).formulas
    edges = [a.name for a in inputs_with_gradients(info)]
    formula_counts: Counter[Member] = Counter()
    for formula in formulas:
        formula_counts.update(formula.members)

    conditions = {}
    for formula in formulas:
        will_read = _read_conditions(formula, edges, node)
        for member in formula.members:
            is_plain_tensor = member.type == TENSOR and member.source_type.text == "Tensor"
            if is_plain_tensor and formula_counts[member] == 1 and will_read.get(member.name):
                conditions[member] = will_read[member.name]
    return conditions


def _saves_everything(info: DifferentiabilityInfo) -> bool:
    """True if the node saves all its members whichever gradients are required."""
    inputs = inputs_with_gradients(info)
    # A node with one input is made only if that input requires a gradient.
    has_one_input = len(inputs) < 2
    # A list has an edge for each item, so an input's position no longer tells its edge.
    has_list = any(a.type.is_list for a in inputs)
    # PyTorch leaves nothing out in the nodes of its `*_backward` operators.
    is_double_backward = "backward" in info.function.func.name.name
    return has_one_input or has_list or is_double_backward


def _read_conditions(formula: NodeFormula, edges: list[str], node: str) -> dict[str, str]:
    """Returns the C++ condition under which a formula will read each member, by name, where that is known."""
    if len(formula.inputs) == 1:
        will_run = f"{node}->should_compute_output({edges.index(formula.inputs[0])})"
        return {member.name: will_run for member in formula.members}
    conditions: dict[str, str] = {}
    for read in _CONDITIONAL_READ.finditer(formula.text):
        condition = _MASK_ITEM.sub(rf"{node}->should_compute_output(\g<edge>)", read["condition"])
        conditions.setdefault(read["tensor"], condition)
    return conditions

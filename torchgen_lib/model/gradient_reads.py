"""Finds out which of the outputs' gradients an entry's formulas read."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.model.derivative import DifferentiabilityInfo, is_one_tensor, outputs_of
from torchgen_lib.model.formula import Name, names_in
from torchgen_lib.model.formula_scope import Role, Variable, backward_scope


class GradientRead(NamedTuple):
    """A gradient that a formula reads: `grad_x`, `grad_x[2]` of a list, or `grads[2]`."""

    output: int | None
    """The output whose gradient is read, by position. It is None for a `grads[i]` that cannot be tied to one output."""
    item: int | None
    """The subscript: the 2 of `grad_x[2]`, or of `grads[2]` if `output` is None.

    It is None for a whole gradient.
    """


def gradients_read(info: DifferentiabilityInfo) -> list[GradientRead]:
    """Returns the gradients that the formulas read, if they read some and leave others out.

    The result is empty if they read every gradient. It is also empty if they read none, which says that the derivative
    is zero.
    """
    gradient_variables = {v.name: v for v in backward_scope(info) if v.is_gradient}
    reads = []
    for gradient in info.gradients:
        for use in names_in(gradient.formula):
            if use.text not in gradient_variables or not use.is_variable:
                continue
            variable = gradient_variables[use.text]
            if variable.role is Role.grads and use.subscript is None:
                return []  # The formula takes `grads` as a whole.
            read = _gradient_read(info, variable, use)
            if read not in reads:
                reads.append(read)
    if all(GradientRead(position, None) in reads for position in info.outputs):
        return []
    return reads


def _gradient_read(info: DifferentiabilityInfo, variable: Variable, use: Name) -> GradientRead:
    """Returns the gradient that one use of `grad`, `grad_x` or `grads[i]` reads."""
    outputs = outputs_of(info.function)
    if variable.role is Role.grad:
        is_list = not is_one_tensor(outputs[variable.position].type)
        return GradientRead(variable.position, use.subscript if is_list else None)
    # `grads` has an item for each tensor of the differentiable outputs, so a list among them shifts the numbering.
    has_lists = not all(is_one_tensor(outputs[position].type) for position in info.outputs)
    assert use.subscript is not None
    if has_lists or use.subscript >= len(info.outputs):
        return GradientRead(None, use.subscript)
    return GradientRead(info.outputs[use.subscript], None)


def unread_outputs(info: DifferentiabilityInfo) -> list[int]:
    """Returns the positions of the differentiable outputs whose gradients `gradients_read` shows to be left out."""
    read = {gradient.output for gradient in gradients_read(info)}
    if not read or None in read:
        return []
    return [position for position in info.outputs if position not in read]

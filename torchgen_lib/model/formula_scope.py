"""The variables that a derivative formula can read, and their names."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from functools import cache
from typing import NamedTuple

from torchgen_lib.model.derivative import DifferentiabilityInfo, is_builtin, is_one_tensor, outputs_of
from torchgen_lib.model.formula import METADATA_METHODS, names_in
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.types import Type


class Role(Enum):
    """The kind of value that a formula's variable stands for."""

    argument = "argument"
    output = "output"
    grad = "gradient of an output"
    grads = "gradients of the outputs"
    mask = "mask of the needed gradients"
    tangent = "tangent of an argument"


class Variable(NamedTuple):
    """A name that a formula can read."""

    name: str
    role: Role
    type: Type | None = None
    argument: str = ""
    """The name of the argument whose value or tangent it is."""
    position: int = 0
    """The position of the output whose value or gradient it is."""
    metadata_only: bool = False
    """True if the formula asks this tensor only for sizes, dtype and the like, so that its data need not be saved."""
    hidden_name: str = ""
    """The name that it would have, if the schema did not use that name for something else."""

    @property
    def is_gradient(self) -> bool:
        """True for the gradient of an output, or of all the outputs."""
        return self.role in (Role.grad, Role.grads)


def backward_scope(info: DifferentiabilityInfo) -> list[Variable]:
    """Returns every variable that a gradient formula can read."""
    outputs = outputs_of(info.function)
    variables = []
    for position in info.outputs:
        output = outputs[position]
        for name in output.names:
            variables.append(Variable(f"grad_{name}", Role.grad, output.type, position=position))
        if position == info.outputs[0]:
            variables.append(Variable("grad", Role.grad, output.type, position=position))
    variables.append(Variable("grads", Role.grads))
    variables += _inputs_and_outputs(info.function)
    variables.append(Variable("grad_input_mask", Role.mask))
    return _with_distinct_names(info.function, variables)


def forward_scope(f: NativeFunction) -> list[Variable]:
    """Returns every variable that a tangent formula can read."""
    variables = []
    for argument in f.func.tensor_holders:
        stems = [argument.schema_name]
        if argument.name == "self":
            stems.append("original_self")  # ATen's formulas use this for the value before an in-place call.
        for stem in stems:
            variables.append(Variable(f"{stem}_p", Role.argument, argument.type, argument.name))
            variables.append(Variable(f"{stem}_t", Role.tangent, argument.type, argument.name))
    variables += _inputs_and_outputs(f)
    return _with_distinct_names(f, variables)


def condition_scope(f: NativeFunction) -> list[Variable]:
    """Returns every variable that a condition can read: the arguments."""
    return [variable for variable in _inputs_and_outputs(f) if variable.role is Role.argument]


def _with_distinct_names(f: NativeFunction, variables: list[Variable]) -> list[Variable]:
    """Returns the variables with a name each. Of those that share one, all but the first in rank get a trailing `_`."""
    if is_builtin(f):
        return variables
    taken = {variable.name for variable in variables}
    claimed = set()
    distinct = list(variables)
    for index, variable in sorted(enumerate(variables), key=lambda pair: _rank(pair[1])):
        name = variable.name
        if name in claimed:
            while name in taken:
                name += "_"
            taken.add(name)
            distinct[index] = variable._replace(name=name, hidden_name=variable.name)
        claimed.add(name)
    return distinct


def _rank(variable: Variable) -> int:
    """Returns 0 for an argument under its own name, 1 for an output, and 2 for any other variable."""
    if variable.name == variable.argument:
        return 0
    return 1 if variable.role is Role.output else 2


@cache
def _inputs_and_outputs(f: NativeFunction) -> Sequence[Variable]:
    variables = [Variable(a.name, Role.argument, a.type, a.name) for a in f.func.inputs]
    for position, output in enumerate(outputs_of(f)):
        for name in output.names:
            variables.append(Variable(name, Role.output, output.type, position=position))
    return variables


def variables_read(formula: str, scope: Sequence[Variable]) -> list[Variable]:
    """Returns the variables of `scope` that the formula reads, in the scope's order, with `metadata_only` filled in."""
    uses = [name for name in names_in(formula) if name.is_variable]
    read = {use.text for use in uses}
    data_read = {use.text for use in uses if use.method not in METADATA_METHODS}
    variables = []
    for variable in scope:
        if variable.name in read:
            metadata_only = variable.name not in data_read and _is_one_saved_tensor(variable)
            variables.append(variable._replace(metadata_only=metadata_only))
    return variables


def _is_one_saved_tensor(variable: Variable) -> bool:
    return variable.role in (Role.argument, Role.output) and variable.type is not None and is_one_tensor(variable.type)

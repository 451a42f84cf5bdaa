"""An operator's derivative formulas, and the variables that they can read.

A *gradient* formula is for reverse mode, and gives the gradient of inputs. A *tangent* formula is for forward mode, and
gives the tangent of outputs. In a tangent formula, `x_p` is the primal value of the input `x`, and `x_t` its tangent.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache
from typing import NamedTuple

from torchgen_lib.model.aten_exceptions import FOREACH_PREFIX
from torchgen_lib.model.dispatch import IMPLICIT, IMPLICIT_NESTED
from torchgen_lib.model.formula import METADATA_METHODS, names_in, renamed
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import Type

AUTOGRAD = "Autograd"
AUTOGRAD_KEYS = tuple(
    f"{AUTOGRAD}{backend}" for backend in ("CPU", "CUDA", "Meta", "MPS", "XPU", "PrivateUse1", "NestedTensor")
)
"""The dispatch keys for which an entry can give one backend formulas of its own."""
ELEMENT_WISE = "auto_element_wise"
"""The word that stands for a pointwise operator's tangent formula, which is then derived from its gradient formula."""


def is_builtin(f: NativeFunction) -> bool:
    """True for an operator of ATen. PyTorch's own code relies on its autograd nodes, so some rules differ for it."""
    return f.namespace == ATEN


def is_foreach(f: NativeFunction) -> bool:
    """True for an operator such as `_foreach_add`, which applies another operator to each item of its lists."""
    return f.func.name.name.startswith(FOREACH_PREFIX)


def takes_formulas(f: NativeFunction) -> bool:
    """True unless all the operator's kernels are implicit composites, whose derivative comes from what they call."""
    if f.is_structured_variant or not f.dispatch_keys:
        return True
    return not {IMPLICIT, IMPLICIT_NESTED}.issuperset(f.dispatch_keys)


class Output(NamedTuple):
    """A result, or the new value of a written argument. All forms of an operation have the same outputs, in order."""

    names: tuple[str, ...]
    """The names by which a formula can read it: its own name if it has one, then `result` or `result0`, `result1`..."""
    type: Type
    written: Argument | None
    """The argument whose new value it is, or None for a new result."""


@cache
def outputs_of(f: NativeFunction) -> list[Output]:
    """Returns the operator's outputs: its new results, and then the arguments that it writes."""
    results = [r for r in f.func.returns if not r.is_write]
    # In ATen, an argument that is written but not returned, such as a running mean, gets no history.
    written = [a for a in f.func.mutations if not is_builtin(f) or a not in f.func.unreturned_mutations]
    count = len(results) + len(written)

    outputs: list[Output] = []
    for result in results:
        name = result.name
        if name and is_builtin(f) and any(a.name == name for a in f.func.arguments):
            name += "_return"
        outputs.append(Output(_output_names(name, len(outputs), count), result.type, None))
    for argument in written:
        name = None if is_builtin(f) else f"{argument.name}_out"
        outputs.append(Output(_output_names(name, len(outputs), count), argument.type, argument))
    return outputs


def _output_names(own_name: str | None, position: int, count: int) -> tuple[str, ...]:
    numbered = f"result{position}" if count > 1 else "result"
    if own_name and own_name != numbered:
        return own_name, numbered
    return (numbered,)


class Gradient(NamedTuple):
    """A reverse-mode formula, such as `self: grad * other`."""

    inputs: tuple[str, ...]
    """The names of the inputs whose gradients it computes."""
    formula: str


class Tangent(NamedTuple):
    """A forward-mode formula, such as `result: self_t * other_p`."""

    outputs: tuple[int, ...]
    """The positions of the outputs whose tangents it computes."""
    formula: str
    is_linear: bool = False
    """True if a library's entry says `auto_linear`, and `formula` is what that stands for."""


class Condition(NamedTuple):
    """An item of `output_differentiability` that is neither True nor False."""

    output: int
    """The position of the output, which is not differentiable in a call where the formula is false."""
    formula: str
    """A C++ expression of the arguments."""


class DifferentiabilityInfo(NamedTuple):
    """One entry of a derivatives file, for one dispatch key."""

    function: NativeFunction
    """The form that the entry was written for. The formulas use its names, whichever form they serve."""
    key: str
    inputs: tuple[str, ...]
    """The differentiable inputs. One with no gradient formula raises an error if its gradient is needed."""
    outputs: tuple[int, ...]
    """The positions of the differentiable outputs."""
    gradients: tuple[Gradient, ...] = ()
    tangents: tuple[Tangent, ...] = ()
    conditions: tuple[Condition, ...] = ()

    @property
    def expressions(self) -> list[str]:
        """Returns all the C++ that the entry's author wrote: its formulas and its conditions."""
        lines: list[Gradient | Tangent | Condition] = [*self.gradients, *self.tangents, *self.conditions]
        return [line.formula for line in lines]

    @staticmethod
    def without_formulas(f: NativeFunction, key: str = AUTOGRAD) -> DifferentiabilityInfo:
        """Returns an entry in which every tensor is differentiable, and none has a formula."""
        inputs = [a.name for a in f.func.tensors]
        outputs = [position for position, output in enumerate(outputs_of(f)) if output.type.is_tensor_like]
        return DifferentiabilityInfo(f, key, tuple(inputs), tuple(outputs))


class AutogradKernel(NamedTuple):
    """The autograd kernel of one form of an operation, with the entry that serves it."""

    function: NativeFunction
    info: DifferentiabilityInfo


def tangent_expression(info: DifferentiabilityInfo, tangent: Tangent) -> str:
    """Returns a tangent formula of ATen's with `auto_element_wise` spelt out, and `x_p` for each differentiable `x`."""
    single_tensors = {a.name for a in info.function.func.tensors if not a.type.is_list}
    replacements = {}
    for gradient in info.gradients:
        for name in gradient.inputs:
            if name in single_tensors:
                replacements[name] = f"{name}_p"
    if tangent.formula != ELEMENT_WISE:
        return renamed(tangent.formula, replacements)

    # The Jacobian is diagonal, and the gradient formula multiplies `grad` by its conjugate. So the tangent is the
    # conjugate of that formula, applied to the conjugate of the input's tangent.
    gradient = info.gradients[0]
    (only_input,) = gradient.inputs
    replacements["grad"] = f"{only_input}_t.conj()"
    formula = renamed(gradient.formula, replacements)
    if "//" in gradient.formula:
        formula += "\n"  # A comment at the formula's end would swallow the closing parenthesis.
    return f"({formula}).conj()"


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
    for argument in f.func.tensors:
        stems = [argument.name]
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


def _inputs_and_outputs(f: NativeFunction) -> Iterator[Variable]:
    for argument in f.func.inputs:
        yield Variable(argument.name, Role.argument, argument.type, argument.name)
    for position, output in enumerate(outputs_of(f)):
        for name in output.names:
            yield Variable(name, Role.output, output.type, position=position)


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
    return variable.role in (Role.argument, Role.output) and str(variable.type) in ("Tensor", "Tensor?")

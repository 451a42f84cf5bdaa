"""An operator's outputs and its derivative formulas. `formula_scope.py` has the variables that a formula can read.

A *gradient* formula is for reverse mode, and gives the gradient of inputs. A *tangent* formula is for forward mode, and
gives the tangent of outputs. In a tangent formula, `x_p` is the primal value of the input `x`, and `x_t` its tangent.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from torchgen_lib.model.aten_exceptions import FOREACH_PREFIX
from torchgen_lib.model.dispatch import IMPLICIT, IMPLICIT_NESTED
from torchgen_lib.model.formula import renamed
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import Type

AUTOGRAD = "Autograd"
ELEMENT_WISE = "auto_element_wise"
"""The word that stands for a pointwise operator's tangent formula, which is then derived from its gradient formula."""
FORMULA_TYPES_HELP = "formulas serve Tensor, Tensor?, Tensor[], Tensor?[] and Tensor[]?"


def is_one_tensor(type: Type) -> bool:
    """True for `Tensor` and `Tensor?`. The gradient of any other type that holds tensors is a list."""
    return type.text in ("Tensor", "Tensor?")


def fits_formulas(type: Type) -> bool:
    """True if a formula can read a value of this type, and give its gradient or tangent where it holds tensors."""
    return type.is_tensor_like or type.text == "Tensor[]?" or not type.holds_tensors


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
    return any(key not in (IMPLICIT, IMPLICIT_NESTED) and not key.startswith(AUTOGRAD) for key in f.dispatch_keys)


def has_own_autograd_kernel(f: NativeFunction, key: str) -> bool:
    """True if `dispatch` names a kernel for this autograd key, so that none is generated."""
    return key in f.dispatch_keys


class Output(NamedTuple):
    """A result, or the new value of a written argument. All forms of an operation have the same outputs, in order."""

    names: tuple[str, ...]
    """The names by which a formula can read it: its own name if it has one, then `result` or `result0`, `result1`..."""
    type: Type
    written: Argument | None
    """The argument whose new value it is, or None for a new result."""
    viewed: tuple[Argument, ...] = ()
    """The arguments of which a library's result is a view."""
    stands_for: Argument | None = None
    """An optional written argument. If a call has it, the result is that argument, and otherwise a new tensor."""


@cache
def outputs_of(f: NativeFunction) -> list[Output]:
    """Returns the operator's outputs: its new results, and then the arguments that it writes."""
    results = [f.func.returns[position] for position in new_result_positions(f)]
    # In ATen, an argument that is written but not returned, such as a running mean, gets no history.
    written = [a for a in f.func.mutations if not is_builtin(f) or a not in f.func.unreturned_mutations]
    count = len(results) + len(written)

    outputs: list[Output] = []
    for result in results:
        name = result.name
        if name and is_builtin(f) and any(a.name == name for a in f.func.arguments):
            name += "_return"
        output = Output(_output_names(name, len(outputs), count), result.type, None)
        if result.is_write:
            output = output._replace(stands_for=f.func.returned_argument(result))
        elif result.annotation and not is_builtin(f):
            output = output._replace(viewed=tuple(f.func.aliased_by(result)))
        outputs.append(output)
    for argument in written:
        name = None if is_builtin(f) else f"{argument.schema_name}_out"
        outputs.append(Output(_output_names(name, len(outputs), count), argument.type, argument))
    return outputs


@cache
def new_result_positions(f: NativeFunction) -> list[int]:
    """Returns the position among the operator's returns of each output that is not a written argument."""
    if f.func.returns_nothing:  # The result of `-> None` is no output, since the functional form does not have it.
        return []
    new_results = f.func.new_results
    return [position for position, result in enumerate(f.func.returns) if result in new_results]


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
        inputs = [a.name for a in f.func.tensor_holders]
        # An argument that a result stands for gets its history as that result.
        returned = [output.stands_for for output in outputs_of(f) if output.stands_for]
        outputs = []
        for position, output in enumerate(outputs_of(f)):
            if output.type.holds_tensors and output.written not in returned:
                outputs.append(position)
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

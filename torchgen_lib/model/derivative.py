"""An operator's derivative formulas, and the variables that they can read."""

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
ELEMENT_WISE = "auto_element_wise"


class Output(NamedTuple):
    """A result, or the new value of an argument. The forms of one operation have the same outputs in one order."""

    names: tuple[str, ...]
    """What formulas call it, the best name first."""
    type: Type
    written: Argument | None


def is_builtin(f: NativeFunction) -> bool:
    """PyTorch's hand-written code fixes the nodes of its own operators, and so some of what their entries mean."""
    return f.namespace == ATEN


@cache
def outputs_of(f: NativeFunction) -> list[Output]:
    func = f.func
    found: list[tuple[str | None, Type, Argument | None]] = [
        (r.name, r.type, None) for r in func.returns if not r.is_write
    ]
    if is_builtin(f):
        arguments = {a.name for a in func.arguments}
        found = [(f"{name}_return" if name in arguments else name, type, None) for name, type, _ in found]
        # What it writes and does not return, such as a running mean, gets no history.
        found += [(None, a.type, a) for a in func.mutations if a not in func.unreturned_mutations]
    else:
        found += [(f"{a.name}_out", a.type, a) for a in func.mutations]
    numbered = [f"result{i}" for i in range(len(found))] if len(found) > 1 else ["result"]
    return [
        Output((name, default) if name and name != default else (default,), type, written)
        for (name, type, written), default in zip(found, numbered, strict=False)
    ]


class Gradient(NamedTuple):
    inputs: tuple[str, ...]
    formula: str


class Tangent(NamedTuple):
    outputs: tuple[int, ...]
    formula: str
    is_linear: bool = False
    """Whether the formula is what `auto_linear` stands for in a library."""


class DifferentiabilityInfo(NamedTuple):
    """One entry of a derivatives file, for one dispatch key. Its names are those of the form that it was given for."""

    function: NativeFunction
    key: str
    inputs: tuple[str, ...]
    """The differentiable inputs. One with no gradient formula raises an error if its gradient is needed."""
    outputs: tuple[int, ...]
    """The positions of the differentiable outputs."""
    gradients: tuple[Gradient, ...] = ()
    tangents: tuple[Tangent, ...] = ()
    condition: str = ""
    """A C++ expression of the arguments. Where it is false, the output is not differentiable."""

    @staticmethod
    def without_formulas(f: NativeFunction, key: str = AUTOGRAD) -> DifferentiabilityInfo:
        outputs = [i for i, output in enumerate(outputs_of(f)) if output.type.is_tensor_like]
        return DifferentiabilityInfo(f, key, tuple([a.name for a in f.func.tensors]), tuple(outputs))


def tangent_expression(info: DifferentiabilityInfo, tangent: Tangent) -> str:
    """For a built-in operator: the formula in terms of `_p` and `_t`, with `auto_element_wise` spelt out."""
    single = {a.name for a in info.function.func.tensors if not a.type.is_list}
    primals = {name: f"{name}_p" for gradient in info.gradients for name in gradient.inputs if name in single}
    if tangent.formula != ELEMENT_WISE:
        return renamed(tangent.formula, primals)
    # The Jacobian is diagonal, and a gradient formula multiplies by its conjugate.
    ((name,), formula), *_ = info.gradients
    formula += "\n" * ("//" in formula)
    return f"({renamed(formula, {**primals, 'grad': f'{name}_t.conj()'})}).conj()"


class Role(Enum):
    argument = "argument"
    output = "output"
    grad = "gradient of an output"
    grads = "gradients of the outputs"
    mask = "mask of the needed gradients"
    tangent = "tangent of an argument"


class Variable(NamedTuple):
    name: str
    role: Role
    type: Type | None = None
    argument: str = ""
    """The argument of which it is the value or the tangent."""
    position: int = 0
    """The output of which it is the value or the gradient."""
    metadata_only: bool = False


def backward_scope(info: DifferentiabilityInfo) -> Iterator[Variable]:
    outputs = outputs_of(info.function)
    for position in info.outputs:
        names = [f"grad_{name}" for name in outputs[position].names] + ["grad"] * (position == info.outputs[0])
        yield from (Variable(name, Role.grad, outputs[position].type, position=position) for name in names)
    yield Variable("grads", Role.grads)
    yield from _values(info.function)
    yield Variable("grad_input_mask", Role.mask)


def forward_scope(f: NativeFunction) -> Iterator[Variable]:
    for a in f.func.tensors:
        # ATen's file has to say `original_` for the value before an in-place call.
        for name in (a.name, f"original_{a.name}") if a.name == "self" else (a.name,):
            yield Variable(f"{name}_p", Role.argument, a.type, a.name)
            yield Variable(f"{name}_t", Role.tangent, a.type, a.name)
    yield from _values(f)


def _values(f: NativeFunction) -> Iterator[Variable]:
    yield from (Variable(a.name, Role.argument, a.type, a.name) for a in f.func.inputs)
    for position, output in enumerate(outputs_of(f)):
        yield from (Variable(name, Role.output, output.type, position=position) for name in output.names)


def variables_read(formula: str, scope: Sequence[Variable]) -> list[Variable]:
    """In the order of the scope."""
    names = [name for name in names_in(formula) if name.is_variable]
    read = {name.text for name in names}
    read_whole = {name.text for name in names if name.method not in METADATA_METHODS}
    return [
        v._replace(metadata_only=v.name not in read_whole and _is_one_saved_tensor(v)) for v in scope if v.name in read
    ]


class GradientRead(NamedTuple):
    """A place where a formula reads a gradient: `grad_x`, `grad_x[2]` of a list, or `grads[2]`."""

    output: int | None
    """The position of the output. None for `grads`, which counts the tensors of all differentiable outputs."""
    item: int | None


def gradients_read(info: DifferentiabilityInfo) -> list[GradientRead]:
    """Empty if the formulas leave no gradient out. Formulas that read none at all say that the derivative is zero."""
    outputs = outputs_of(info.function)
    has_lists = any(outputs[position].type.is_list for position in info.outputs)
    gradients = {v.name: v for v in backward_scope(info) if v.role in (Role.grad, Role.grads)}
    found = []
    names = [name for gradient in info.gradients for name in names_in(gradient.formula)]
    for name in names:
        if not name.is_variable or name.text not in gradients:
            continue
        variable = gradients[name.text]
        if variable.role is Role.grad:
            is_list = outputs[variable.position].type.is_list
            found.append(GradientRead(variable.position, name.subscript if is_list else None))
        elif name.subscript is None:
            return []
        elif has_lists or name.subscript >= len(info.outputs):
            found.append(GradientRead(None, name.subscript))
        else:
            found.append(GradientRead(info.outputs[name.subscript], None))
    if all(GradientRead(position, None) in found for position in info.outputs):
        return []
    return list(dict.fromkeys(found))


def unread_outputs(info: DifferentiabilityInfo) -> list[int]:
    """The positions of the differentiable outputs whose gradients no formula reads."""
    read = {gradient.output for gradient in gradients_read(info)}
    if not read or None in read:
        return []
    return [position for position in info.outputs if position not in read]


def _is_one_saved_tensor(variable: Variable) -> bool:
    return variable.role in (Role.argument, Role.output) and str(variable.type) in ("Tensor", "Tensor?")


class AutogradKernel(NamedTuple):
    function: NativeFunction
    info: DifferentiabilityInfo


def takes_formulas(f: NativeFunction) -> bool:
    """An operator whose only kernel calls other operators gets its derivative from them."""
    return f.is_structured_variant or not {IMPLICIT, IMPLICIT_NESTED}.issuperset(f.dispatch_keys) or not f.dispatch_keys


def is_foreach(f: NativeFunction) -> bool:
    """It applies another operator to each item of its lists."""
    return f.func.name.name.startswith(FOREACH_PREFIX)

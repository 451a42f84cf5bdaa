"""The derivatives of ATen's operators, and which autograd kernels each operator gets."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from torchgen_lib.aten_autograd.exceptions import (
    NOT_TRACED,
    RESETS_ACCUMULATOR,
    SHARES_STORAGE,
    UNTRACKED_VIEWS,
    WRITTEN_BY_HAND,
)
from torchgen_lib.model.aten_exceptions import CONSTANT, FOREACH_PREFIX
from torchgen_lib.model.derivative import DifferentiabilityInfo, is_foreach
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument, SchemaKind


class Derivative(NamedTuple):
    """An entry of `derivatives.yaml` for one dispatch key, with the name of its backward node."""

    info: DifferentiabilityInfo
    node: str
    """The node's class, such as `MulBackward0`, or '' if the entry has no gradient formula."""


class AtenDerivatives(NamedTuple):
    """The derivatives of ATen's operators: those that `derivatives.yaml` gives, and those derived from them."""

    with_nodes: Sequence[Derivative]
    """One derivative for each backward node."""
    by_function: Mapping[NativeFunction, Sequence[Derivative]]
    """The derivatives that serve each operator, one for each dispatch key. `add_` has those of `add`."""
    origins: Mapping[NativeFunction, NativeFunction]
    """The source of each operator's derived entry: `t_copy` maps to `t`, and `_foreach_sin` to `sin`."""


class AutogradOperator(NamedTuple):
    """An operator with the derivatives that serve it."""

    function: NativeFunction
    derivatives: Sequence[Derivative]
    """The operator's derivative for each dispatch key. It is empty if no entry serves the operator."""


def inputs_with_gradients(info: DifferentiabilityInfo) -> list[Argument]:
    """Returns the inputs that have a gradient formula, in the order of the node's edges."""
    names: set[str] = set()
    for gradient in info.gradients:
        names.update(gradient.inputs)
    return [a for a in info.function.func.inputs if a.name in names]


def is_derived_foreach(node: Derivative, derivatives: AtenDerivatives) -> bool:
    """True for the node of a foreach operator that has no entry of its own, and uses that of its items' operator."""
    f = node.info.function
    return is_foreach(f) and f in derivatives.origins


def formula_root(f: NativeFunction) -> str:
    """Returns a name that is the same for all operators that share a formula: `sin` for `sin_` and `_foreach_sin`."""
    return f.root_name.removeprefix(FOREACH_PREFIX).removesuffix("_copy")


def is_generated_for(f: NativeFunction) -> bool:
    """True unless PyTorch registers the operator's autograd and tracer kernels by hand."""
    return not f.manual_kernel_registration and f.func.kernel_name not in WRITTEN_BY_HAND


def has_autograd_kernel(operator: AutogradOperator) -> bool:
    """True if the operator gets a kernel for Autograd. A composite with no gradient formula needs none."""
    if not is_generated_for(operator.function):
        return False
    return operator.function.abstract or any(derivative.node for derivative in operator.derivatives)


def uses_boxed_kernel(operator: AutogradOperator) -> bool:
    """True if the operator takes PyTorch's shared kernel for operators without formulas.

    That kernel gives the results a history that raises an error on backward.
    """
    if operator.derivatives:
        return False
    f = operator.function
    needs_own_kernel = (
        f.root_name in CONSTANT or f.func.name.name in RESETS_ACCUMULATOR or str(f.func.name) in SHARES_STORAGE
    )
    return returns_tensors(f) and not needs_own_kernel


def returns_tensors(f: NativeFunction) -> bool:
    """True if any result is a tensor or a list of tensors."""
    return any(r.type.is_tensor_like for r in f.func.returns)


@cache
def is_traced(f: NativeFunction) -> bool:
    """True if a call becomes a node of a trace. The tracer's kernel of any other operator only passes the call on."""
    takes_storage = "Storage" in [a.type.text for a in f.func.inputs]
    return returns_tensors(f) and not takes_storage and f.root_name not in NOT_TRACED


def is_view(f: NativeFunction) -> bool:
    """True if the operator's results are views of `self` that autograd keeps track of."""
    returns_alias = any(r.annotation and not r.is_write for r in f.func.returns)
    return returns_alias and f.root_name not in UNTRACKED_VIEWS


def is_inplace_view(f: NativeFunction) -> bool:
    """True for an operator such as `t_`. It changes no value, so the other views of its base keep their history."""
    return "inplace_view" in f.tags and f.func.name.name not in RESETS_ACCUMULATOR


def writes_results(f: NativeFunction) -> bool:
    """True for an in-place or out= form."""
    return f.func.kind in (SchemaKind.inplace, SchemaKind.out)


def has_inplace_or_view_kernel(f: NativeFunction) -> bool:
    """True if an operator that has an Autograd kernel gets one for ADInplaceOrView too.

    An operator that writes and returns nothing gets none: it increments the versions itself.
    """
    return is_view(f) or (writes_results(f) and bool(f.func.returns))


def is_factory(f: NativeFunction) -> bool:
    """True if the operator has a function in `variable_factories.h`, as `zeros` and `zeros_like` have."""
    return "function" in f.variants and bool(f.func.tensor_options or f.func.kernel_name.endswith("_like"))

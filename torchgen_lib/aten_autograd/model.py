"""Which autograd kernels ATen's operators get, and the nodes that those record."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.aten_autograd import exceptions as special
from torchgen_lib.model.aten_exceptions import CONSTANT, FOREACH_PREFIX
from torchgen_lib.model.derivative import DifferentiabilityInfo
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument, SchemaKind


class Derivative(NamedTuple):
    info: DifferentiabilityInfo
    node: str
    """The class of its backward node, or '' if it has no gradient formula."""


class AtenDerivatives(NamedTuple):
    with_nodes: Sequence[Derivative]
    by_function: Mapping[NativeFunction, Sequence[Derivative]]
    """One for each dispatch key. An operator with no entry of its own has those of the one whose formulas serve it."""
    origins: Mapping[NativeFunction, NativeFunction]
    """For a view's copy or a foreach operator, the operator from whose entry its own is made."""


def inputs_with_gradients(info: DifferentiabilityInfo) -> list[Argument]:
    """In the order of the node's edges."""
    names = {name for gradient in info.gradients for name in gradient.inputs}
    return [a for a in info.function.func.inputs if a.name in names]


def formula_root(f: NativeFunction) -> str:
    """A name that all the operators which share a formula have in common."""
    return f.root_name.removeprefix(FOREACH_PREFIX).removesuffix("_copy")


def is_generated_for(f: NativeFunction) -> bool:
    return not f.manual_kernel_registration and f.func.kernel_name not in special.WRITTEN_BY_HAND


def has_autograd_kernel(f: NativeFunction, derivatives: Sequence[Derivative]) -> bool:
    """Any other operator is made of differentiable ones."""
    return is_generated_for(f) and (f.abstract or any(d.node for d in derivatives))


def uses_boxed_kernel(f: NativeFunction, derivatives: Sequence[Derivative]) -> bool:
    """PyTorch has one kernel for all operators without formulas, whose results raise an error on backward."""
    return not (
        derivatives
        or not any(r.type.is_tensor_like for r in f.func.returns)
        or f.root_name in CONSTANT
        or f.func.name.name in special.RESETS_ACCUMULATOR
        or str(f.func.name) in special.SHARES_STORAGE
    )


def is_view(f: NativeFunction) -> bool:
    """Whether its results are views of `self` that autograd keeps track of."""
    aliases = any(r.annotation and not r.is_write for r in f.func.returns)
    return aliases and f.root_name not in special.UNTRACKED_VIEWS


def becomes_view(f: NativeFunction) -> bool:
    """Such as `t_`: it changes no value, so the other views of its base keep their history."""
    return "inplace_view" in f.tags and f.func.name.name not in special.RESETS_ACCUMULATOR


def writes_results(f: NativeFunction) -> bool:
    return f.func.kind in (SchemaKind.inplace, SchemaKind.out)


def has_version_kernel(f: NativeFunction) -> bool:
    """Of the operators with an autograd kernel. Those that write and return nothing count their writes themselves."""
    return is_view(f) or (writes_results(f) and bool(f.func.returns))


def is_factory(f: NativeFunction) -> bool:
    return "function" in f.variants and bool(f.func.tensor_options or f.func.kernel_name.endswith("_like"))

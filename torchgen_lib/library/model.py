"""An operator library, and the kernels that are generated for its operators although the YAML does not name them."""

from __future__ import annotations

import keyword
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.load.views import is_view
from torchgen_lib.model.derivative import DifferentiabilityInfo
from torchgen_lib.model.dispatch import EXPLICIT, META
from torchgen_lib.model.functionalization import MutationKernel, is_simple
from torchgen_lib.model.operator import RANDOM_TAG, Forms, NativeFunction, OperatorSet
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import Argument, FunctionSchema, SchemaKind
from torchgen_lib.model.types import TENSOR
from torchgen_lib.model.ufunc import DTYPE_CLASSES, UfuncInnerLoop

Derivatives = Mapping[NativeFunction, Sequence[DifferentiabilityInfo]]
"""The entries of the derivatives files: for each operator that they name, one for each dispatch key."""


class Library(NamedTuple):
    """The operators and derivatives that a library's YAML files declare."""

    namespace: str
    files: Mapping[str, OperatorSet]
    """The operators of each file, by the file's stem: its name without the folder and the extension."""
    derivatives: Derivatives


class BatchKernel(NamedTuple):
    """An operator's kernel for vmap."""

    function: NativeFunction
    rule: str | None
    """The batch rule that the YAML names. If it is None, the operator is pointwise and its rule is generated."""


def first_form(forms: Forms) -> NativeFunction:
    """Returns the first form of a family, for a fact that all its forms share."""
    return next(iter(forms.values()))


def is_ufunc(registration: Registration) -> bool:
    """True for a ufunc's meta function, CPU kernel or CUDA kernel, all of which are generated."""
    group = registration.group
    if group is None or not group.out.ufunc_inner_loop:
        return False
    return registration.key in ("CPU", "CUDA", META)


def integers_become_float(loops: Sequence[UfuncInnerLoop]) -> bool:
    """True if a ufunc converts integer inputs to float, because it has a loop for float and none for an integer."""
    dtypes: set[str] = set()
    for loop in loops:
        dtypes.update(loop.dtypes)
    return "Float" in dtypes and dtypes.isdisjoint(("Bool", *DTYPE_CLASSES["Integral"]))


def is_only_an_effect(f: NativeFunction) -> bool:
    """True if the operator returns and writes nothing, so that it can only be called for its side effects."""
    return f.func.returns_nothing and not f.func.mutations


def is_composite_effect(f: NativeFunction) -> bool:
    """True if the operator has only side effects, and its only kernel is CompositeExplicitAutograd.

    That kernel gets the tensors as the caller passed them, like the kernel of an operator that decomposes.
    """
    return is_only_an_effect(f) and f.dispatch_keys == (EXPLICIT,)


def draws_random_numbers(f: NativeFunction) -> bool:
    """True if the operator's own kernel draws random numbers. A composite is checked through what it calls."""
    return RANDOM_TAG in f.tags and not f.decomposes and not f.manual_kernel_registration


def registered_forms(forms: Forms) -> list[NativeFunction]:
    """Returns the forms whose kernels the generated code registers."""
    return [f for f in forms.values() if not f.manual_kernel_registration]


def pure_form(forms: Forms) -> NativeFunction | None:
    """Returns the form that writes no argument, if the family has one."""
    f = forms.get(SchemaKind.functional)
    if f is None or f.func.mutations:
        return None
    return f


def is_pointwise_family(forms: Forms) -> bool:
    """True if a form has the tag `pointwise`, and the family takes and returns single tensors, not lists."""
    if not any("pointwise" in f.tags for f in forms.values()):
        return False
    if not all(map(is_simple, forms.values())):
        return False
    func = first_form(forms).func
    if not func.tensors or any(a.type.is_list for a in func.tensors):
        return False
    return all(r.type == TENSOR for r in func.returns)


def batch_kernels(forms: Forms) -> list[BatchKernel]:
    """Returns a family's kernels for vmap: for the forms that name a batch rule, and for pointwise ones."""
    is_pointwise = is_pointwise_family(forms)
    kernels = []
    for f in registered_forms(forms):
        gets_pointwise_rule = is_pointwise and not f.decomposes and not f.func.out
        if f.vmap or gets_pointwise_rule:
            kernels.append(BatchKernel(f, f.vmap))
    return kernels


def _is_auto_functionalized(f: NativeFunction) -> bool:
    """True if we leave it to `torch.compile` to functionalize this mutating operator, with no kernel of ours."""
    if draws_random_numbers(f) and f.func.kind is not SchemaKind.functional:
        # PyTorch's functionalized call hides the random tag, so activation checkpointing would draw other numbers.
        return False
    func = f.func
    if any(a.schema_name in ("mode", "ctx") for a in func.arguments):
        # PyTorch passes the arguments by name to functions that have these parameters themselves.
        return False
    if any(a.spelled_type for a in func.arguments) or any(r.spelled_type for r in func.returns):
        return False
    if any(keyword.iskeyword(a.schema_name) for a in func.positional):
        return False  # PyTorch would pass it by name in Python code, where `lambda=x` is a syntax error.
    if not all(a.type.is_tensor_like for a in func.mutations) or func.hidden_tensors:
        return False
    return (
        "inplace" in f.tags or func.returns_nothing or all(r.type == TENSOR and not r.annotation for r in func.returns)
    )


def needing_functionalization(forms: Forms) -> list[NativeFunction]:
    """Returns the forms that need a kernel on the Functionalize key, because the YAML asks or PyTorch cannot do it."""
    pure = pure_form(forms)
    family_asks = pure is not None and pure.functionalize
    needing = []
    for f in registered_forms(forms):
        if not f.func.mutations or f.decomposes or returns_a_view(f):
            continue
        if family_asks or f.functionalize or not _is_auto_functionalized(f):
            needing.append(f)
    return needing


def mutation_kernels(forms: Forms) -> list[MutationKernel]:
    """Returns a family's kernels on the Functionalize key, each of which calls the form that writes nothing."""
    pure = pure_form(forms)
    if pure is None:
        return []
    kernels = [MutationKernel(f, pure) for f in needing_functionalization(forms)]
    if _is_beyond_functionalize_fallback(pure):
        kernels.append(MutationKernel(pure, pure))
    return kernels


def _is_beyond_functionalize_fallback(f: NativeFunction) -> bool:
    """True for an operator that writes nothing, if PyTorch would miss some of its tensors or refuse its annotations."""
    if f.decomposes or f.manual_kernel_registration or cannot_be_functionalized(f):
        return False
    return f.func.has_annotations or has_hidden_tensors(f)


def has_hidden_tensors(f: NativeFunction) -> bool:
    """True if an argument or a result holds tensors where PyTorch does not look for them."""
    hides_results = any(r.type.holds_tensors and not r.type.is_tensor_like for r in f.func.returns)
    return hides_results or bool(f.func.hidden_tensors)


def cannot_be_functionalized(f: NativeFunction) -> bool:
    """True for a view, which PyTorch could not replay, and for a side effect that it would drop for its annotations."""
    return returns_a_view(f) or (is_only_an_effect(f) and f.func.has_annotations)


def is_unaliased(func: FunctionSchema, argument: Argument) -> bool:
    """True for an input for which a copy will do, since it is neither written nor viewed."""
    return not argument.is_write and not any(argument in func.aliased_by(result) for result in func.returns)


def returns_a_view(f: NativeFunction) -> bool:
    """True if a result may share memory with an argument without being that argument."""
    return is_view(f) and any(r.type.holds_tensors for r in f.func.returns)


def schema_tags(f: NativeFunction, functionalized: Collection[NativeFunction]) -> tuple[str, ...]:
    """Returns the tags to register with the operator's schema: its own tags, keeping `out` only where it is needed.

    The tag `out` lets PyTorch functionalize an out= form that has no functional one. On any other out= form, it makes
    Inductor call that form in place of the functional one, with the wrong arguments.
    """
    if "out" in f.tags and (f in functionalized or f.decomposes):
        return tuple(tag for tag in f.tags if tag != "out")
    return f.tags

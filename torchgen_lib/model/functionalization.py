"""Decides which kind of Functionalize kernel each operator gets. `emit/functionalize/` writes the kernels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from torchgen_lib.model.aten_exceptions import FUNCTIONALIZED_BY_HAND, NOT_FUNCTIONALIZED
from torchgen_lib.model.dispatch import IMPLICIT, BackendMetadata
from torchgen_lib.model.operator import ATEN, NativeFunction, NativeFunctionsViewGroup, OperatorSet
from torchgen_lib.model.schema_forms import ATEN_WRITTEN_TYPES

_PLAIN_RESULTS = (*ATEN_WRITTEN_TYPES, "int", "SymInt", "float", "bool")


def is_simple(f: NativeFunction) -> bool:
    """True if the operator has tensors only where ATen's can, so that the emitters which serve ATen can handle it."""
    func = f.func
    if func.hidden_tensors or not func.is_conventional or any(a.is_write for a in func.keyword_only):
        return False
    if any(a.type.text not in ATEN_WRITTEN_TYPES for a in func.mutations):
        return False
    return all(r.type.text in ATEN_WRITTEN_TYPES or not r.type.holds_tensors for r in func.returns)


def has_aten_forms(f: NativeFunction) -> bool:
    """True for an operator that writes its arguments, if its functional form is related to it as in ATen."""
    if f.namespace == ATEN:
        return True
    has_plain_results = all(r.type.text in _PLAIN_RESULTS for r in f.func.returns)
    return bool(f.func.mutations) and is_simple(f) and has_plain_results


class MutationKernel(NamedTuple):
    """The kernel of an operator that writes its arguments. It calls `functional`, and records the new values."""

    function: NativeFunction
    functional: NativeFunction
    """It is `function` itself for a library's operator that writes nothing, but that PyTorch's fallback cannot take."""


class ViewKernel(NamedTuple):
    """The kernel of a view. It records the view, so that the view can be replayed after a write to its base."""

    function: NativeFunction
    """The operator that gets the kernel: the same as the field `view`, or that operator's in-place form."""
    view: NativeFunction
    view_copy: NativeFunction


class DecomposedView(NamedTuple):
    """A view whose composite kernel calls other views.

    That kernel is registered unchanged, and those views are recorded.
    """

    function: NativeFunction
    kernel: BackendMetadata


FunctionalizeKernel = MutationKernel | ViewKernel | DecomposedView


def recorded_views(operators: OperatorSet) -> Iterator[ViewKernel]:
    """Yields the views that have a `ViewMeta` class, including those whose kernel is ATen's own."""
    for group in operators.view_groups:
        if group.view_copy and not group.view.decomposes:
            for f in _view_and_inplace(group):
                yield ViewKernel(f, group.view, group.view_copy)


def functionalize_kernels(operators: OperatorSet) -> Iterator[FunctionalizeKernel]:
    """Yields every kernel that is registered on the Functionalize key by generated code."""
    for view in recorded_views(operators):
        if not _is_functionalized_by_hand(view.function) and not view.function.decomposes:
            yield view

    for view_group in operators.view_groups:
        for f in _view_and_inplace(view_group):
            if f.decomposes:
                yield DecomposedView(f, operators.backend_indices[IMPLICIT].index[f.func.name])

    for group in operators.groups:
        forms = group.functions
        if any(_is_functionalized_by_hand(f) for f in forms):
            continue
        for f in forms:
            if f is not group.functional and not f.decomposes:
                yield MutationKernel(f, group.functional)


def lacking_a_functional_form(operators: OperatorSet) -> Iterator[NativeFunction]:
    """Yields the operators that write an argument, and that functionalization has no way to replace."""
    grouped: set[NativeFunction | None] = set()
    for group in (*operators.groups, *operators.view_groups):
        grouped.update(group)
    for f in operators.native_functions:
        if not f.func.mutations or f in grouped or f.decomposes:
            continue
        if (f.namespace, str(f.func.name)) not in NOT_FUNCTIONALIZED:
            yield f


def _view_and_inplace(group: NativeFunctionsViewGroup) -> list[NativeFunction]:
    return [group.view, group.view_inplace] if group.view_inplace else [group.view]


def _is_functionalized_by_hand(f: NativeFunction) -> bool:
    return (f.namespace, str(f.func.name)) in FUNCTIONALIZED_BY_HAND

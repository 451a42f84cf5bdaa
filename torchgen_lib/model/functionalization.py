"""Which operators get a kernel on the Functionalize key, and of what sort."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from torchgen_lib.model.aten_exceptions import FUNCTIONALIZED_BY_HAND, NOT_FUNCTIONALIZED
from torchgen_lib.model.dispatch import IMPLICIT, BackendMetadata
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsViewGroup, OperatorSet


class MutationKernel(NamedTuple):
    """`function` writes its arguments; its kernel calls `functional` and records the results as their values."""

    function: NativeFunction
    functional: NativeFunction


class ViewKernel(NamedTuple):
    """`function` is `view` or its in-place form. Its kernel records the view, so that it can be replayed."""

    function: NativeFunction
    view: NativeFunction
    view_copy: NativeFunction


class DecomposedView(NamedTuple):
    """A view that is written in terms of others. Its own kernel runs, and those others are recorded."""

    function: NativeFunction
    kernel: BackendMetadata


FunctionalizeKernel = MutationKernel | ViewKernel | DecomposedView


def recorded_views(operators: OperatorSet) -> Iterator[ViewKernel]:
    for group in operators.view_groups:
        if group.view_copy and not group.view.decomposes:
            yield from (ViewKernel(f, group.view, group.view_copy) for f in _views_of(group))


def functionalize_kernels(operators: OperatorSet) -> Iterator[FunctionalizeKernel]:
    implicit = operators.backend_indices[IMPLICIT].index if IMPLICIT in operators.backend_indices else {}
    for view in recorded_views(operators):
        if not _by_hand(view.function) and not view.function.decomposes:
            yield view
    for views in operators.view_groups:
        yield from (DecomposedView(f, implicit[f.func.name]) for f in _views_of(views) if f.decomposes)
    for functional, *mutating in operators.groups:
        forms = [f for f in mutating if f]
        if functional and not any(map(_by_hand, (functional, *forms))):
            yield from (MutationKernel(f, functional) for f in forms if not f.decomposes)


def lacking_a_functional_form(operators: OperatorSet) -> Iterator[NativeFunction]:
    """The operators that write an argument, and that functionalization could not replace."""
    grouped = {f for groups in (operators.groups, operators.view_groups) for group in groups for f in group}
    for f in operators.native_functions:
        is_exempt = f in grouped or f.decomposes or not f.func.mutations
        if not is_exempt and (f.namespace, str(f.func.name)) not in NOT_FUNCTIONALIZED:
            yield f


def _views_of(group: NativeFunctionsViewGroup) -> list[NativeFunction]:
    return [group.view, group.view_inplace] if group.view_inplace else [group.view]


def _by_hand(f: NativeFunction) -> bool:
    return (f.namespace, str(f.func.name)) in FUNCTIONALIZED_BY_HAND

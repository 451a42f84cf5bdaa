"""Decides what each dispatch key registers for each operator."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.model.dispatch import (
    EXPLICIT,
    EXPLICIT_NON_FUNCTIONAL,
    IMPLICIT,
    IMPLICIT_NESTED,
    META,
    BackendMetadata,
)
from torchgen_lib.model.operator import Forms, NativeFunction, NativeFunctionsGroup, OperatorSet
from torchgen_lib.model.schema import SchemaKind


class Registration(NamedTuple):
    """One operator on one dispatch key.

    | `kernel` | `group` | what runs                                                            |
    |----------|---------|----------------------------------------------------------------------|
    | set      | None    | the kernel                                                           |
    | set      | set     | the group's meta function, then the structured kernel                |
    | None     | set     | the meta function, then the out= form (except on the Meta key)       |
    | None     | None    | nothing: an in-place operator leaves a meta tensor as it is          |
    """

    key: str
    function: NativeFunction
    kernel: BackendMetadata | None = None
    group: NativeFunctionsGroup | None = None
    selected: bool = True
    """True if it is registered with the dispatcher. A selective build leaves some operators out."""
    direct: bool = False
    """True if it can be called without the dispatcher, as `at::cpu::add` can."""

    @property
    def is_existing(self) -> bool:
        """True if the kernel is a function that one of a library's own headers declares."""
        return self.kernel is not None and self.kernel.existing


class RegistrationIndex:
    """Lists the registrations of any dispatch key, in time proportional to the number of that key's kernels."""

    def __init__(self, operators: OperatorSet) -> None:
        self._operators = operators
        self._function_of_name = {f.func.name: f for f in operators.native_functions}
        self._structured_group_of_out = {group.out: group for group in operators.groups if group.structured}

    def for_key(self, key: str) -> list[Registration]:
        """Returns everything that generated code registers for this key."""
        by_function = {r.function: r for r in self._implied(key)}
        # A kernel that the YAML names replaces an implied one.
        for registration in self.named(key):
            by_function[registration.function] = registration
        return [r for r in by_function.values() if not r.function.manual_kernel_registration]

    def named(self, key: str) -> Iterator[Registration]:
        """Yields the registrations whose kernel the YAML names for this key.

        They include operators with `manual_kernel_registration`, whose kernels must still be declared.
        """
        backend = self._operators.backend_indices.get(key)
        if backend is None:
            return
        for name, kernel in backend.index.items():
            function = self._function_of_name[name]
            if kernel.structured:
                group = self._structured_group_of_out[function]
                for form in group.functions:
                    yield Registration(key, form, kernel, group)
            else:
                yield Registration(key, function, kernel)

    def _implied(self, key: str) -> Iterator[Registration]:
        """Yields the registrations that have no kernel, which are the last two rows of the table in `Registration`."""
        if key == META:
            for f in self._operators.native_functions:
                if _needs_inplace_meta(f):
                    yield Registration(key, f)
        if key in (META, EXPLICIT_NON_FUNCTIONAL):
            for group in self._structured_group_of_out.values():
                for form in group.functions:
                    # The composite key's wrappers call the out= form, so that form cannot have one itself.
                    if key == META or form is not group.out:
                        yield Registration(key, form, None, group)


def _needs_inplace_meta(f: NativeFunction) -> bool:
    """True for an in-place operator that returns `self`, and has no composite kernel to serve meta tensors."""
    return f.func.name.inplace and len(f.func.returns) == 1 and not f.has_fallback


class DerivedKernel(NamedTuple):
    """A composite kernel that the generator writes. It computes `function` by calling `target`."""

    function: NativeFunction
    kernel: BackendMetadata
    target: NativeFunction


def derived_kernels(operators: OperatorSet, families: Iterable[Forms] | None = None) -> Iterator[DerivedKernel]:
    """Yields the kernels of the forms that `autogen` has derived in these families.

    Without `families`, it yields those of all families, and then the kernels of the views' `_copy` operators.
    """
    if families is None:
        yield from _autogen_kernels(operators, operators.families)
        yield from _view_copy_kernels(operators)
    else:
        yield from _autogen_kernels(operators, families)


def _autogen_kernels(operators: OperatorSet, families: Iterable[Forms]) -> Iterator[DerivedKernel]:
    kinds = list(SchemaKind)
    for forms in families:
        for kind in kinds:
            f = forms.get(kind)
            if f and f.generated:
                kernel = operators.backend_indices[f.dispatch_keys[0]].index[f.func.name]
                yield DerivedKernel(f, kernel, _form_called_by(f, forms))


def _form_called_by(derived: NativeFunction, forms: Forms) -> NativeFunction:
    """Returns the form of the family that a derived form's kernel calls."""
    if derived.func.mutations:
        return forms[SchemaKind.functional]
    if SchemaKind.inplace in forms:
        return forms[SchemaKind.inplace]
    return forms[SchemaKind.mutable]


def _view_copy_kernels(operators: OperatorSet) -> Iterator[DerivedKernel]:
    """Yields a kernel for each `<view>_copy` whose entry names one on CompositeExplicitAutogradNonFunctional."""
    backend = operators.backend_indices.get(EXPLICIT_NON_FUNCTIONAL)
    if backend is None:
        return
    for group in operators.view_groups:
        copy = group.view_copy
        if copy and copy.root_name == f"{group.view.root_name}_copy" and copy.func.name in backend.index:
            yield DerivedKernel(copy, backend.index[copy.func.name], group.view)


class StaticRoute(NamedTuple):
    """Where an operator's calls go in a build with static dispatch, which bypasses the dispatcher."""

    function: NativeFunction
    backends: tuple[str, ...]
    """The build's backends that have a kernel for the operator. If there is just one, it gets every call."""
    fallback: str | None
    """The composite key that gets the calls for any other backend."""

    @property
    def keys(self) -> tuple[str, ...]:
        """Returns the dispatch keys that a call can reach."""
        if self.fallback is None or len(self.backends) == 1:
            return self.backends
        return (*self.backends, self.fallback)


_FALLBACKS_BEST_FIRST = (EXPLICIT, EXPLICIT_NON_FUNCTIONAL, IMPLICIT, IMPLICIT_NESTED)


def static_routes(
    functions: Iterable[NativeFunction], registrations: Mapping[str, Sequence[Registration]], backends: Sequence[str]
) -> dict[NativeFunction, StaticRoute]:
    """Returns each operator's route in a build that dispatches statically to `backends`.

    `registrations` has those of each dispatch key. With no backends there are no routes. An operator with
    `manual_kernel_registration` has none either, and still goes through the dispatcher.
    """
    if not backends:
        return {}
    served_by = {}
    for key in (*backends, *_FALLBACKS_BEST_FIRST):
        served_by[key] = {r.function for r in registrations.get(key, ())}

    routes = {}
    for f in functions:
        if f.manual_kernel_registration:
            continue
        serving_backends = [key for key in backends if f in served_by[key]]
        fallbacks = [key for key in _FALLBACKS_BEST_FIRST if f in served_by[key]]
        routes[f] = StaticRoute(f, tuple(serving_backends), fallbacks[0] if fallbacks else None)
    return routes

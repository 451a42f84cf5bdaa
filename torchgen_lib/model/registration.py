"""What each dispatch key registers for each operator, and why."""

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
    | None     | set     | the meta function; then, but on the Meta key, the group's out= form  |
    | None     | None    | nothing: an in-place operator leaves a meta tensor as it is          |
    """

    key: str
    function: NativeFunction
    kernel: BackendMetadata | None = None
    group: NativeFunctionsGroup | None = None
    selected: bool = True
    """Whether the dispatcher is told of it."""
    direct: bool = False
    """Whether it can be called without the dispatcher, as `at::cpu::add` can."""


class RegistrationIndex:
    """Answers for one key in time proportional to that key's kernels."""

    def __init__(self, operators: OperatorSet) -> None:
        self._operators = operators
        self._functions = {f.func.name: f for f in operators.native_functions}
        self._structured = {group.out: group for group in operators.groups if group.structured}

    def for_key(self, key: str) -> list[Registration]:
        # A kernel that the YAML names replaces an implied one.
        found = {r.function: r for r in (*self._implied(key), *self.named(key))}
        return [r for r in found.values() if not r.function.manual_kernel_registration]

    def named(self, key: str) -> Iterator[Registration]:
        """Those whose kernel the YAML names, which are declared even where they are registered by hand."""
        backend = self._operators.backend_indices.get(key)
        for name, kernel in backend.index.items() if backend else ():
            function = self._functions[name]
            if kernel.structured:
                group = self._structured[function]
                yield from (Registration(key, f, kernel, group) for f in group.functions)
            else:
                yield Registration(key, function, kernel)

    def _implied(self, key: str) -> Iterator[Registration]:
        if key == META:
            yield from (Registration(key, f) for f in self._operators.native_functions if _needs_inplace_meta(f))
        if key in (META, EXPLICIT_NON_FUNCTIONAL):
            for group in self._structured.values():
                yield from (
                    Registration(key, f, None, group) for f in group.functions if key == META or f is not group.out
                )


def _needs_inplace_meta(f: NativeFunction) -> bool:
    return f.func.name.inplace and len(f.func.returns) == 1 and not f.has_fallback


class DerivedKernel(NamedTuple):
    """A composite kernel that nobody writes: `function` is computed by calling `target`."""

    function: NativeFunction
    kernel: BackendMetadata
    target: NativeFunction


def derived_kernels(operators: OperatorSet, families: Iterable[Forms] | None = None) -> Iterator[DerivedKernel]:
    """The kernels of the forms that `autogen` derives: in `families`, or in all, with the copying forms of views."""
    indices = operators.backend_indices
    non_functional = indices[EXPLICIT_NON_FUNCTIONAL].index if EXPLICIT_NON_FUNCTIONAL in indices else {}
    for forms in operators.families if families is None else families:
        for f in (forms[kind] for kind in SchemaKind if kind in forms and forms[kind].generated):
            targets = (SchemaKind.functional,) if f.func.mutations else (SchemaKind.inplace, SchemaKind.mutable)
            target = next(forms[kind] for kind in targets if kind in forms)
            yield DerivedKernel(f, indices[f.dispatch_keys[0]].index[f.func.name], target)
    for view, copy, _ in operators.view_groups if families is None else ():
        if copy and copy.root_name == f"{view.root_name}_copy" and copy.func.name in non_functional:
            yield DerivedKernel(copy, non_functional[copy.func.name], view)


class StaticRoute(NamedTuple):
    """Where a call goes in a build that bypasses the dispatcher."""

    function: NativeFunction
    backends: tuple[str, ...]
    """Those of the build's backends that have a kernel. A single one gets every call."""
    fallback: str | None
    """The composite key that gets the other calls."""

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.backends, self.fallback) if self.fallback and len(self.backends) != 1 else self.backends


def static_routes(
    functions: Iterable[NativeFunction], registrations: Mapping[str, Sequence[Registration]], backends: Sequence[str]
) -> dict[NativeFunction, StaticRoute]:
    if not backends:
        return {}
    composites = (EXPLICIT, EXPLICIT_NON_FUNCTIONAL, IMPLICIT, IMPLICIT_NESTED)
    served = {key: {r.function for r in registrations.get(key, ())} for key in (*backends, *composites)}
    return {
        f: StaticRoute(
            f, tuple(key for key in backends if f in served[key]), next((k for k in composites if f in served[k]), None)
        )
        for f in functions
        if not f.manual_kernel_registration
    }

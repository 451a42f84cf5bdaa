"""What each dispatch key registers for each operator, and why."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from torchgen_lib.model.dispatch import EXPLICIT, EXPLICIT_NON_FUNCTIONAL, IMPLICIT_NESTED, META, BackendMetadata
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup, OperatorSet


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


class RegistrationIndex:
    """Answers for one key in time proportional to that key's kernels."""

    def __init__(self, operators: OperatorSet) -> None:
        self._operators = operators
        self._functions = {f.func.name: f for f in operators.native_functions}
        self._structured = {group.out: group for group in operators.groups if group.structured}

    def for_key(self, key: str) -> list[Registration]:
        found = {r.function: r for r in self._implied(key)}
        # Outside a structured group, a kernel that the YAML names replaces an implied one.
        for named in self.named(key):
            if named.function not in found or found[named.function].group is None:
                found[named.function] = named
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
    has_fallback = f.composite_keys not in ((), (IMPLICIT_NESTED,))
    return f.func.name.inplace and len(f.func.returns) == 1 and not has_fallback and not f.is_structured_variant


class DerivedKernel(NamedTuple):
    """A composite kernel that nobody writes: `function` is computed by calling `target`."""

    function: NativeFunction
    kernel: BackendMetadata
    target: NativeFunction


def derived_kernels(operators: OperatorSet) -> Iterator[DerivedKernel]:
    """The kernels of the forms that `autogen` derives, and of the copying forms of views."""
    explicit, non_functional = (
        operators.backend_indices[key].index if key in operators.backend_indices else {}
        for key in (EXPLICIT, EXPLICIT_NON_FUNCTIONAL)
    )
    for group in operators.groups:
        for function, target in ((group.functional, group.inplace or group.mutable), (group.out, group.functional)):
            if function.generated and target:
                yield DerivedKernel(function, explicit[function.func.name], target)
    for view, copy, _ in operators.view_groups:
        if copy and copy.root_name == f"{view.root_name}_copy" and copy.func.name in non_functional:
            yield DerivedKernel(copy, non_functional[copy.func.name], view)

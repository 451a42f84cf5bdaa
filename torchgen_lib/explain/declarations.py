"""Reports what the YAML says of an operator: its overloads and their kernels."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterable, Sequence

from torchgen_lib.cpp.conventions import api_overloads, method_overloads
from torchgen_lib.explain.report import Kernel, Overload
from torchgen_lib.model.dispatch import (
    COMPOSITE_KEYS,
    DISPATCH_KEYS,
    EXPLICIT,
    EXPLICIT_NON_FUNCTIONAL,
    IMPLICIT,
    BackendIndex,
)
from torchgen_lib.model.operator import NativeFunction, OperatorSet
from torchgen_lib.model.registration import Registration, RegistrationIndex, derived_kernels
from torchgen_lib.model.schema import OperatorName
from torchgen_lib.support.diagnostics import Location

_DEVICES = ("CPU", "CUDA", "Meta")
_KEYS_IN_ORDER = tuple(dict.fromkeys((*_DEVICES, *DISPATCH_KEYS)))
# The dispatcher tries these keys in this order, for a backend that has no kernel of its own.
_FALLBACKS = (EXPLICIT_NON_FUNCTIONAL, EXPLICIT, IMPLICIT)


def named(functions: Iterable[NativeFunction], query: str) -> list[NativeFunction]:
    """Returns the overloads that a name means. It may start with a namespace.

    `add` means every form and overload, `add_` the in-place ones, and `add.Tensor` or `relu.default` just one.
    """
    namespace, _, name = query.rpartition("::")
    candidates = [f for f in functions if namespace in ("", f.namespace)]
    if OperatorName.parse(name).overload_name:
        return [f for f in candidates if str(f.func.name) == name.removesuffix(".default")]
    return [f for f in candidates if name in (f.func.name.name, f.func.name.plain_name)]


def with_structured_forms(functions: Sequence[NativeFunction], operators: OperatorSet) -> list[NativeFunction]:
    """Returns the overloads, and the functional and out= forms of those that are structured.

    The meta function has the name of the functional form, and the ufuncs are declared on the out= form.
    """
    forms = list(functions)
    for group in operators.groups:
        if group.out.structured and any(f in functions for f in group):
            forms += [group.functional, group.out]
    return list(dict.fromkeys(forms))


def of_one_root(operators: OperatorSet, root: str) -> OperatorSet:
    """Returns only the operators with this root name, which are much quicker to plan than all of ATen.

    What is generated for an operator depends on those alone, and on its view.
    """
    functions = tuple([f for f in operators.native_functions if f.root_name == root])
    names = {f.func.name for f in functions}
    backend_indices = {}
    for key, backend in operators.backend_indices.items():
        backend_indices[key] = BackendIndex(key, {name: backend.index[name] for name in names if name in backend.index})

    def has_root(forms: Iterable[NativeFunction | None]) -> bool:
        return any(f in functions for f in forms)

    return dataclasses.replace(
        operators,
        native_functions=functions,
        backend_indices=backend_indices,
        groups=tuple([group for group in operators.groups if group.root_name == root]),
        view_groups=tuple([group for group in operators.view_groups if has_root(group)]),
        families=tuple([forms for forms in operators.families if has_root(forms.values())]),
    )


def kernels_of(operators: OperatorSet) -> dict[NativeFunction, list[Kernel]]:
    """Returns what is registered for each operator, with CPU, CUDA and Meta first."""
    index = RegistrationIndex(operators)
    derived = {(kernel.function, kernel.kernel) for kernel in derived_kernels(operators)}
    kernels: dict[NativeFunction, list[Kernel]] = {f: [] for f in operators.native_functions}
    for key in _KEYS_IN_ORDER:
        for registration in index.for_key(key):
            f, kernel = registration.function, registration.kernel
            name = f"{kernel.cpp_namespace}::{kernel.kernel}" if kernel else None
            kernels[f].append(Kernel(registration.key, name, _why(registration, (f, kernel) in derived)))
    return kernels


def _why(registration: Registration, is_derived: bool) -> str:
    """Returns the `Kernel.why` of a registration. A derived kernel is generated from another operator's."""
    f, kernel, group = registration.function, registration.kernel, registration.group
    if group:
        if kernel and group.out.ufunc_inner_loop and kernel.kernel.startswith("ufunc_"):
            return "ufunc"
        return "structured" if f is group.out else "structured delegate"
    if is_derived:
        return "autogen" if f.generated else "view copy"
    if kernel is None:
        return "generated"
    return "composite" if registration.key in COMPOSITE_KEYS else "direct"


def overload(f: NativeFunction, kernels: Sequence[Kernel]) -> Overload:
    """Returns the report on one overload, as yet without its formulas."""
    signatures = []
    if "function" in f.variants:
        signatures += [o.signature.declaration(f"{f.cpp_namespace}::{o.name}") for o in api_overloads(f)]
    if "method" in f.variants:
        signatures += [o.signature.declaration(f"Tensor::{o.name}") for o in method_overloads(f)]
    keys = {kernel.key for kernel in kernels}
    location = f.location or Location("<generated>")
    return Overload(
        name=f.qualified_name,
        schema=str(f.func),
        place=f"{location.file}:{location.line}",
        signatures=signatures,
        kernels=kernels,
        runs={device: _key_that_runs(device, keys) for device in _DEVICES},
        registered_by_hand=f.manual_kernel_registration,
    )


def _key_that_runs(device: str, keys_with_kernels: Collection[str]) -> str | None:
    for key in (device, *_FALLBACKS):
        if key in keys_with_kernels:
            return key
    return None

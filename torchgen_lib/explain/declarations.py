"""What the YAML says of an operator: its overloads and their kernels."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence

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
# In the order in which the dispatcher tries them for a backend that has no kernel of its own.
_FALLBACKS = (EXPLICIT_NON_FUNCTIONAL, EXPLICIT, IMPLICIT)


def named(functions: Iterable[NativeFunction], query: str) -> list[NativeFunction]:
    """`add` is every form and overload, `add_` the in-place ones, and `add.Tensor` or `relu.default` one."""
    namespace, _, name = query.rpartition("::")
    wanted = OperatorName.parse(name)
    candidates = [f for f in functions if namespace in ("", f.namespace)]
    if wanted.overload_name:
        return [f for f in candidates if str(f.func.name) == name.removesuffix(".default")]
    return [f for f in candidates if name in (f.func.name.name, f.func.name.plain_name)]


def with_structured_forms(functions: Iterable[NativeFunction], operators: OperatorSet) -> list[NativeFunction]:
    """One form of a structured operator has the meta function, and another the ufuncs."""
    asked = list(functions)
    groups = [group for group in operators.groups if group.out.structured and any(f in asked for f in group)]
    return list(dict.fromkeys([*asked, *(f for group in groups for f in (group.functional, group.out))]))


def of_one_root(operators: OperatorSet, root: str) -> OperatorSet:
    """What is generated for an operator depends on those with its root name alone, and on its view."""
    functions = tuple([f for f in operators.native_functions if f.root_name == root])
    names = {f.func.name for f in functions}
    indices = {
        key: BackendIndex(key, {name: backend.index[name] for name in names if name in backend.index})
        for key, backend in operators.backend_indices.items()
    }
    return dataclasses.replace(
        operators,
        native_functions=functions,
        backend_indices=indices,
        groups=tuple([group for group in operators.groups if group.root_name == root]),
        view_groups=tuple([group for group in operators.view_groups if any(f in functions for f in group)]),
        families=tuple([forms for forms in operators.families if any(f in functions for f in forms.values())]),
    )


def kernels_of(operators: OperatorSet) -> dict[NativeFunction, list[Kernel]]:
    index = RegistrationIndex(operators)
    derived = {(kernel.function, kernel.kernel) for kernel in derived_kernels(operators)}
    found: dict[NativeFunction, list[Kernel]] = {f: [] for f in operators.native_functions}
    for r in (registration for key in _KEYS_IN_ORDER for registration in index.for_key(key)):
        name = f"{r.kernel.cpp_namespace}::{r.kernel.kernel}" if r.kernel else None
        found[r.function].append(Kernel(r.key, name, _why(r, (r.function, r.kernel) in derived)))
    return found


def _why(registration: Registration, is_derived: bool) -> str:
    key, f, kernel, group = registration[:4]
    if group and kernel and group.out.ufunc_inner_loop and kernel.kernel.startswith("ufunc_"):
        return "ufunc"
    if group:
        return "structured" if f is group.out else "structured delegate"
    if is_derived:
        return "autogen" if f.generated else "view copy"
    return "generated" if kernel is None else "composite" if key in COMPOSITE_KEYS else "direct"


def overload(f: NativeFunction, kernels: Sequence[Kernel]) -> Overload:
    keys = {kernel.key for kernel in kernels}
    runs = {device: next((key for key in (device, *_FALLBACKS) if key in keys), None) for device in _DEVICES}
    signatures = []
    if "function" in f.variants:
        signatures += [o.signature.declaration(f"{f.cpp_namespace}::{o.name}") for o in api_overloads(f)]
    if "method" in f.variants:
        signatures += [o.signature.declaration(f"Tensor::{o.name}") for o in method_overloads(f)]
    location = f.location or Location("<generated>")
    place = f"{location.file}:{location.line}"
    return Overload(f.qualified_name, str(f.func), place, signatures, kernels, runs, f.manual_kernel_registration)

"""Finds what a backend's C++ lacks or cannot declare, so that the fault names the YAML entry and not a symbol."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from torchgen_lib.backend.model import Backend, BackendKernel
from torchgen_lib.backend.outputs.declarations import member_signature
from torchgen_lib.cpp.conventions import backend_signature, native_signature
from torchgen_lib.emit import kernels as kernel_declarations
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.versions import LIBRARY_VERSION
from torchgen_lib.support.diagnostics import Diagnostic


class _CppIdentity(NamedTuple):
    """The parts of a declaration by which C++ tells one kernel from another."""

    namespace: str
    name: str
    parameter_types: tuple[str, ...] | None
    """The kernel's parameter types, or None for a structured kernel, which is a class and so has no overloads."""


def name_clashes(backend: Backend) -> list[Diagnostic]:
    """Returns a fault for each kernel whose declaration would conflict with an earlier one, or with its class."""
    faults = []
    firsts: dict[_CppIdentity, tuple[BackendKernel, str]] = {}
    for kernel in sorted(backend.kernels, key=lambda kernel: kernel.place):
        metadata = _own_cpp_kernel(kernel)
        if metadata is None:
            continue
        if kernel.in_class and metadata.kernel == backend.class_name:
            message = f"this kernel has the name of its class, {metadata.kernel}"
            faults.append(Diagnostic(kernel.place, message, "give the backend another `class_name`"))

        # Two operators may share a kernel only if they agree in `must_agree`.
        f = kernel.function
        if kernel.registration.group:
            identity = _CppIdentity(metadata.cpp_namespace, metadata.kernel, None)
            must_agree = str(f.func.name)  # The kernel's class derives from one operator's meta class.
            reason = "is structured"
        else:
            signature_of = backend_signature if kernel.in_class else native_signature
            sig = signature_of(f, metadata.supports_symint)
            identity = _CppIdentity(metadata.cpp_namespace, metadata.kernel, tuple(sig.types))
            must_agree = sig.returns
            reason = "has one type of result"

        first, value_of_first = firsts.setdefault(identity, (kernel, must_agree))
        if value_of_first != must_agree:
            names = f"'{f.func.name}' and '{first.function.func.name}'"
            message = f"{names} cannot share the kernel {metadata.kernel}, which {reason}"
            faults.append(Diagnostic(kernel.place, message, f"the first is at {first.place}"))
    return faults


def missing_kernels(
    backend: Backend, paths: Sequence[str], generated: Collection[NativeFunction] = ()
) -> list[Diagnostic]:
    """Returns a fault for each kernel that none of the C++ files defines. If there are no files, nothing is checked.

    The operators in `generated` need no definition. Overloads are only counted, since it takes a compiler to tell
    them apart.
    """
    if not paths:
        return []
    from torchgen_lib.backend import user_code  # The lexer is slow to import.

    code = user_code.read_code(paths)
    defined_members, defined_others = user_code.count_definitions(code, backend.class_name)
    defined_structured = user_code.structured_kernels(code)

    # Maps (whether the kernel is in the class, its name) to its overloads, which are keyed by their declarations.
    needed: dict[tuple[bool, str], dict[str, BackendKernel]] = {}
    for kernel in backend.kernels:
        metadata = _own_cpp_kernel(kernel)
        if metadata is None or kernel.from_aten or kernel.function in generated:
            continue
        if kernel.registration.group and metadata.kernel in defined_structured:
            continue
        overloads = needed.setdefault((kernel.in_class, metadata.kernel), {})
        overloads[_declaration(kernel)] = kernel

    faults = []
    for (in_class, name), overloads in needed.items():
        count = defined_members[name] if in_class else defined_others[name]
        if count < len(overloads):
            qualified_name = f"{backend.class_name}::{name}" if in_class else name
            faults.append(_missing_kernel_fault(qualified_name, overloads, count, paths))
    return faults


def _missing_kernel_fault(
    name: str, overloads: dict[str, BackendKernel], defined_count: int, paths: Sequence[str]
) -> Diagnostic:
    found = f"no {name}"
    if defined_count:
        found = f"only {defined_count} of the {len(overloads)} overloads of {name}"
    verb = "has" if len(paths) == 1 else "have"
    first = next(iter(overloads.values()))
    return Diagnostic(first.place, f"{' and '.join(paths)} {verb} {found}", "define " + "\n  ".join(overloads))


def _own_cpp_kernel(kernel: BackendKernel) -> BackendMetadata | None:
    """Returns the C++ kernel that is declared for this operator. A structured one belongs to the out= form only."""
    group = kernel.registration.group
    if group and kernel.function is not group.out:
        return None
    return kernel.registration.kernel


def _declaration(kernel: BackendKernel) -> str:
    if kernel.in_class:
        return member_signature(kernel)
    return kernel_declarations.declaration(kernel.registration, LIBRARY_VERSION, with_defaults=False)

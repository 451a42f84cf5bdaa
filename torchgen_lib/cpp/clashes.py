"""Finds declarations that are valid as schemas, but whose generated C++ would clash and fail to compile."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain

from torchgen_lib.cpp.conventions import api_overloads, batch_rule_signature, native_signature
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction, fault_at
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.diagnostics import Diagnostic

_ParameterTypes = tuple[str, ...]
_API_SUFFIXES = re.compile(r"_(?:symint|outf?)")


def overload_clashes(operators: Iterable[NativeFunction]) -> Iterator[Diagnostic]:
    """Yields an error for each API function that has the name and the parameter types of an earlier operator's."""
    # Only operators that share an outline can clash, so the signatures of most operators need not be built.
    outlines = {f: _outlines_of(f) for f in operators}
    uses = Counter(chain.from_iterable(outlines.values()))
    shared = {outline for outline, count in uses.items() if count > 1}
    first_with: dict[tuple[str, _ParameterTypes], NativeFunction] = {}
    for f, its_outlines in outlines.items():
        if shared.isdisjoint(its_outlines):
            continue
        for overload in api_overloads(f):
            types = overload.signature.types
            first = first_with.setdefault((overload.name, types), f)
            if first is not f:
                message = f"'{f.func.name}' and '{first.func.name}' are both {overload.name}({', '.join(types)}) in C++"
                yield fault_at(f, message, f"the first is at {first.location}")


def _outlines_of(f: NativeFunction) -> list[tuple[str, int]]:
    """Returns the name, without the suffixes of `api_overloads`, and each number of parameters that those have."""
    func = f.func
    stem = _API_SUFFIXES.sub("", func.name.cpp_name)
    outlines = [(stem, len(func.arguments))]
    if func.tensor_options:
        outlines.append((stem, len(func.arguments) - len(func.tensor_options) + 1))
    return outlines


def kernel_clashes(
    registrations: Iterable[Registration], header_of: Callable[[NativeFunction], str]
) -> Iterator[Diagnostic]:
    """Yields an error for each operator that shares a kernel with another in a way that C++ cannot declare.

    C++ cannot overload on the return type, or declare default arguments twice. `header_of` returns the header that
    declares an operator's kernels.
    """
    users_by_kernel: dict[tuple[str, str], dict[NativeFunction, BackendMetadata]] = {}
    for registration in registrations:
        kernel = registration.kernel
        if kernel and not registration.group and not kernel.existing:
            users = users_by_kernel.setdefault((kernel.kernel, kernel.cpp_namespace), {})
            users[registration.function] = kernel
    for users in users_by_kernel.values():
        if len(users) > 1:
            yield from _kernel_clashes_among(users, header_of)


def _kernel_clashes_among(
    users: Mapping[NativeFunction, BackendMetadata], header_of: Callable[[NativeFunction], str]
) -> Iterator[Diagnostic]:
    first_with: dict[_ParameterTypes, NativeFunction] = {}
    first_with_defaults: dict[_ParameterTypes, NativeFunction] = {}
    for f, kernel in users.items():
        sig = native_signature(f, kernel.supports_symint)
        first = first_with.setdefault(sig.types, f)
        if native_signature(first, kernel.supports_symint).returns != sig.returns:
            yield _kernel_clash(f, first, kernel, "but not its results")
        elif sig.has_defaults:
            first = first_with_defaults.setdefault(sig.types, f)
            if header_of(first) != header_of(f):
                yield _kernel_clash(f, first, kernel, "whose defaults two headers would declare")


def _kernel_clash(f: NativeFunction, first: NativeFunction, kernel: BackendMetadata, why: str) -> Diagnostic:
    message = f"'{f.func.name}' and '{first.func.name}' share the kernel {kernel.kernel}, {why}"
    return fault_at(f, message, f"the first is at {first.location}; give each a kernel of its own")


def rule_clashes(operators: Iterable[NativeFunction]) -> Iterator[Diagnostic]:
    """Yields an error for each operator whose batch rule would differ from another's only in its return type."""
    first_with: dict[tuple[str, _ParameterTypes], NativeFunction] = {}
    for f in operators:
        if not f.vmap:
            continue
        sig = batch_rule_signature(f)
        first = first_with.setdefault((f.vmap, sig.types), f)
        if batch_rule_signature(first).returns != sig.returns:
            message = f"'{f.func.name}' and '{first.func.name}' share the batch rule {f.vmap}, but not its results"
            yield fault_at(f, message, f"the first is at {first.location}; give each a rule of its own")


def namespace_clashes(
    operators: Iterable[NativeFunction], registrations: Iterable[Registration]
) -> Iterator[Diagnostic]:
    """Yields an error for each kernel whose namespace has the name of an operator.

    The kernel `myops::conv::k` needs a namespace `myops::conv`, but the operator `conv` is a function of that name.
    """
    function_names = {f"{f.cpp_namespace}::{f.func.name.cpp_name}" for f in operators}
    for registration in registrations:
        kernel = registration.kernel
        if kernel is None or kernel.existing:
            continue
        outer_two_levels = "::".join(kernel.cpp_namespace.split("::")[:2])
        if outer_two_levels in function_names:
            message = f"the kernel {kernel.kernel} is in {outer_two_levels}, which is an operator's name"
            yield fault_at(registration.function, message)

"""Operators that differ as schemas, but not as C++ functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from torchgen_lib.cpp.conventions import api_overloads, batch_rule_signature, native_signature
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction, fault_at
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.diagnostics import Diagnostic


def overload_clashes(operators: Iterable[NativeFunction]) -> Iterator[Diagnostic]:
    by_stem: dict[str, list[NativeFunction]] = {}
    for f in operators:
        by_stem.setdefault(f.root_name.removesuffix("_outf").removesuffix("_symint").rstrip("_"), []).append(f)
    for functions in by_stem.values():
        owners: dict[tuple[str, tuple[str, ...]], NativeFunction] = {}
        for f in functions if len(functions) > 1 else ():
            for name, signature, _, _ in api_overloads(f):
                if (first := owners.setdefault((name, signature.types), f)) is not f:
                    message = f"'{f.func.name}' and '{first.func.name}' are both {name}({', '.join(signature.types)})"
                    yield fault_at(f, f"{message} in C++", f"the first is at {first.location}")


def kernel_clashes(
    registrations: Iterable[Registration], header_of: Callable[[NativeFunction], str]
) -> Iterator[Diagnostic]:
    """Operators can share a kernel, but C++ can neither overload on its result nor declare its defaults twice."""
    sharing: dict[tuple[str, str], dict[NativeFunction, BackendMetadata]] = {}
    for _, f, kernel, group, _, _ in registrations:
        if kernel and not group:
            sharing.setdefault(kernel[:2], {})[f] = kernel
    for kernels in (kernels for kernels in sharing.values() if len(kernels) > 1):
        firsts: dict[tuple[str, ...], tuple[NativeFunction, str]] = {}
        defaulted: dict[tuple[str, ...], NativeFunction] = {}
        for f, kernel in kernels.items():
            sig = native_signature(f, kernel.supports_symint)
            first, returns = firsts.setdefault(sig.types, (f, sig.returns))
            if returns != sig.returns:
                yield _kernel_clash(f, first, kernel, "but not its results")
            elif sig.has_defaults and header_of(other := defaulted.setdefault(sig.types, f)) != header_of(f):
                yield _kernel_clash(f, other, kernel, "whose defaults two headers would declare")


def _kernel_clash(f: NativeFunction, first: NativeFunction, kernel: BackendMetadata, why: str) -> Diagnostic:
    message = f"'{f.func.name}' and '{first.func.name}' share the kernel {kernel.kernel}, {why}"
    return fault_at(f, message, f"the first is at {first.location}; give each a kernel of its own")


def rule_clashes(operators: Iterable[NativeFunction]) -> Iterator[Diagnostic]:
    firsts: dict[tuple[str, tuple[str, ...]], tuple[NativeFunction, str]] = {}
    for f in operators:
        if f.vmap:
            sig = batch_rule_signature(f)
            first, returns = firsts.setdefault((f.vmap, sig.types), (f, sig.returns))
            if returns != sig.returns:
                message = f"'{f.func.name}' and '{first.func.name}' share the batch rule {f.vmap}, but not its results"
                yield fault_at(f, message, f"the first is at {first.location}; give each a rule of its own")


def namespace_clashes(
    operators: Iterable[NativeFunction], registrations: Iterable[Registration]
) -> Iterator[Diagnostic]:
    """The kernel `myops::conv::k` opens a namespace where the operator `conv` is a function."""
    functions = {(f.cpp_namespace, f.func.name.name) for f in operators}
    for _, f, kernel, _, _, _ in registrations:
        if kernel and (parts := tuple(kernel.cpp_namespace.split("::", 2)[:2])) in functions:
            yield fault_at(f, f"the kernel {kernel.kernel} is in {'::'.join(parts)}, which is an operator's name")

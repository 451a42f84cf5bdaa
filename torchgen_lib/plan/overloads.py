"""Operators that differ as schemas, but not as C++ functions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from torchgen_lib.cpp.conventions import api_overloads, native_signature
from torchgen_lib.model.operator import NativeFunction, fault_at
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.diagnostics import Diagnostic


def overload_clashes(by_root: Iterable[Sequence[NativeFunction]]) -> Iterator[Diagnostic]:
    for functions in by_root:
        owners: dict[tuple[str, tuple[str, ...]], NativeFunction] = {}
        for f in functions if len(functions) > 1 else ():
            for name, signature, _, _ in api_overloads(f):
                if (first := owners.setdefault((name, signature.types), f)) is not f:
                    message = f"'{f.func.name}' and '{first.func.name}' are both {name}({', '.join(signature.types)})"
                    yield fault_at(f, f"{message} in C++", f"the first is at {first.location}")


def kernel_clashes(registrations: Iterable[Registration]) -> Iterator[Diagnostic]:
    """Operators can share a kernel, but C++ cannot overload on what a function returns."""
    firsts: dict[object, tuple[NativeFunction, str]] = {}
    for _, f, kernel, group, _, _ in registrations:
        if kernel and not group:
            sig = native_signature(f, kernel.supports_symint)
            first, returns = firsts.setdefault((kernel, sig.types), (f, sig.returns))
            if returns != sig.returns:
                message = (
                    f"'{f.func.name}' and '{first.func.name}' share the kernel {kernel.kernel}, but not its results"
                )
                yield fault_at(f, message, f"the first is at {first.location}")

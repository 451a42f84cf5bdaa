"""Finds the ExecuTorch operators whose C++ would conflict, and the selected calls that no kernel serves."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from torchgen_lib.executorch.model import DEFAULT_KEY, EtOperator
from torchgen_lib.executorch.signatures import api_name, kernel_signature
from torchgen_lib.model.operator import NativeFunction, fault_at
from torchgen_lib.support.diagnostics import Diagnostic

# C++ tells two functions apart by their namespaces, their names and the types of their parameters.
_CppIdentity = tuple[str, str, tuple[str, ...]]


def name_clashes(operators: Sequence[EtOperator], *, aten_mode: bool) -> list[Diagnostic]:
    """Returns a fault for each operator whose function or kernel conflicts in C++ with an earlier operator's."""
    faults = []
    functions: dict[_CppIdentity, NativeFunction] = {}
    kernels: dict[_CppIdentity, tuple[NativeFunction, str]] = {}
    for operator in operators:
        if not operator.kernels:
            continue
        f = operator.function
        sig = kernel_signature(f, aten_mode=aten_mode)
        types = tuple(sig.types)

        if DEFAULT_KEY in operator.kernels:  # Only then does the operator have a function in `Functions.h`.
            first = functions.setdefault((f.namespace, api_name(f), types), f)
            if first is not f:
                message = f"'{f.func.name}' and '{first.func.name}' are one function in C++, {api_name(f)}"
                faults.append(fault_at(f, message, f"the first is at {first.location}"))

        if operator.calls_aten:
            continue
        for kernel in dict.fromkeys(operator.kernels.values()):
            first, first_returns = kernels.setdefault((kernel.cpp_namespace, kernel.kernel, types), (f, sig.returns))
            if first_returns != sig.returns:
                names = f"'{f.func.name}' and '{first.func.name}'"
                message = f"{names} share the kernel {kernel.kernel}, but not its results"
                faults.append(fault_at(f, message, f"the first is at {first.location}"))
    return faults


def unserved_calls(operator: EtOperator, needed_keys: Collection[str]) -> list[Diagnostic]:
    """Returns a fault for each kernel key that the selection needs and the operator lacks.

    An operator that has no kernel at all in this library gets none.
    """
    if not operator.kernels:
        return []
    f = operator.function
    faults = []
    for key in sorted(needed_keys):
        if key not in operator.kernels:
            message = f"the selection calls '{f.qualified_name}' with {key}, which no kernel serves"
            faults.append(fault_at(f, message, "add a kernel for it, or one with `arg_meta: null`"))
    return faults

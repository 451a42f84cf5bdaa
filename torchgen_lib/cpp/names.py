"""The C++ names of what is generated for an operator."""

from __future__ import annotations

from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup


def operator_struct(f: NativeFunction) -> str:
    """Returns the struct whose `call` and `redispatch` enter the dispatcher: `at::_ops::add_Tensor`."""
    return f"{f.cpp_namespace}::_ops::{f.func.name.identifier}"


def meta_class(group: NativeFunctionsGroup) -> str:
    """Returns the class that has a structured operator's `meta` method: `structured_add_Tensor`."""
    return f"structured_{group.functional.func.name.identifier}"


def qualified_meta_class(group: NativeFunctionsGroup) -> str:
    """Returns the `meta_class` with its namespace: `at::meta::structured_add_Tensor`."""
    return f"{group.out.cpp_namespace}::meta::{meta_class(group)}"


def kernel_class(kernel: BackendMetadata) -> str:
    """Returns the class that has a structured kernel's `impl` method: `structured_sin_out`."""
    return f"structured_{kernel.kernel}"


def direct_namespace(key: str) -> str:
    """Returns the namespace of the functions that call a dispatch key's kernels directly: `cpu` in `at::cpu::add`."""
    return key.lower()

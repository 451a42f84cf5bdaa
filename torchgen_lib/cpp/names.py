"""The C++ names of what is generated for an operator."""

from __future__ import annotations

from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup


def operator_struct(f: NativeFunction) -> str:
    """The struct whose `call` and `redispatch` enter the dispatcher."""
    return f"{f.cpp_namespace}::_ops::{f.func.name.identifier}"


def meta_class(group: NativeFunctionsGroup) -> str:
    return f"structured_{group.functional.func.name.identifier}"


def qualified_meta_class(group: NativeFunctionsGroup) -> str:
    return f"{group.out.cpp_namespace}::meta::{meta_class(group)}"


def kernel_class(kernel: BackendMetadata) -> str:
    return f"structured_{kernel.kernel}"


def direct_namespace(key: str) -> str:
    """The `cpu` of `at::cpu::add`."""
    return key.lower()

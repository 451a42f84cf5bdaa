"""The C++ types that a kernel for the stable ABI takes and returns."""

from __future__ import annotations

from torchgen_lib.cpp.signature import Signature, parameter
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument, Return
from torchgen_lib.model.types import TENSOR, Type

BASE_TYPES = {
    "Tensor": "torch::stable::Tensor",
    "int": "int64_t",
    "SymInt": "int64_t",
    "float": "double",
    "bool": "bool",
    "str": "std::string",
    "ScalarType": "torch::headeronly::ScalarType",
    "Layout": "torch::headeronly::Layout",
    "MemoryFormat": "torch::headeronly::MemoryFormat",
    "Device": "torch::stable::Device",
    "Generator": "torch::stable::Generator",
}
"""The base types that the stable ABI carries, each with its C++ type."""
_PASSED_BY_REFERENCE = ("Tensor", "str", "Generator")


def value_type(type: Type) -> str:
    """Returns the C++ type that owns a value of a schema's type."""
    if type.elem is None:
        return BASE_TYPES[type.base]
    container = "std::optional" if type.is_optional else "std::vector"
    return f"{container}<{value_type(type.elem)}>"


def kernel_signature(f: NativeFunction) -> Signature:
    """Returns the signature of the operator's kernels."""
    parameters = [parameter(a.name, _parameter_type(f, a)) for a in f.func.arguments]
    results = [_result_type(f, result) for result in f.func.returns]
    if not results:
        return Signature("void", parameters)
    if len(results) == 1:
        return Signature(results[0], parameters)
    return Signature(f"std::tuple<{', '.join(results)}>", parameters)


def _parameter_type(f: NativeFunction, argument: Argument) -> str:
    type = argument.type
    if argument.is_write and type == TENSOR and not f.use_const_ref_for_mutable_tensors:
        return f"{value_type(type)}&"
    if type.base in _PASSED_BY_REFERENCE or "[" in type.text:
        return f"const {value_type(type)}&"
    return value_type(type)


def _result_type(f: NativeFunction, result: Return) -> str:
    if result.is_write and result.type == TENSOR and f.func.is_conventional:
        return _parameter_type(f, f.func.returned_argument(result))
    return value_type(result.type)

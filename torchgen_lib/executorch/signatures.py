"""Writes a kernel's C++ signature and the call of it, in ExecuTorch's own types or, in ATen mode, in ATen's."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import concrete_signature, dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import Signature, parameter
from torchgen_lib.cpp.translate import translate
from torchgen_lib.executorch.model import EtOperator
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import Type

EXECUTOR_NAMESPACE = "torch::executor"

_PLAIN_TYPES = {"int": "int64_t", "SymInt": "int64_t", "float": "double", "bool": "bool", "str": "std::string_view"}
_PASSED_BY_REFERENCE = ("Tensor", "Tensor?", "Scalar", "Scalar?")


def value_type(type: Type, namespace: str = EXECUTOR_NAMESPACE) -> str:
    """Returns ExecuTorch's C++ type for a schema's type: `int[]` gives `torch::executor::ArrayRef<int64_t>`."""
    if type.elem is None:
        return _PLAIN_TYPES.get(type.base, f"{namespace}::{type.base}")
    if type.is_optional:
        return f"std::optional<{value_type(type.elem, namespace)}>"
    if type.elem.text == "Tensor":
        return f"{namespace}::TensorList"
    return f"{namespace}::ArrayRef<{value_type(type.elem, namespace)}>"


def is_written_tensor(argument: Argument) -> bool:
    """True for a single tensor that the kernel writes. ExecuTorch passes it as a `Tensor &` even if it is optional."""
    return argument.is_write and not argument.type.is_list


def kernel_signature(f: NativeFunction, *, aten_mode: bool) -> Signature:
    """Returns the signature of an operator's kernels, without the `KernelRuntimeContext` parameter."""
    if aten_mode:
        return concrete_signature(f)
    written_type = f"{EXECUTOR_NAMESPACE}::Tensor &"
    if f.use_const_ref_for_mutable_tensors:
        written_type = f"const {written_type}"

    parameters = []
    for argument in f.func.arguments:
        if is_written_tensor(argument):
            cpp_type = written_type
        elif argument.type.text in _PASSED_BY_REFERENCE:
            cpp_type = f"const {value_type(argument.type)} &"
        else:
            cpp_type = value_type(argument.type)
        parameters.append(parameter(argument.name, cpp_type))

    results = [written_type if result.is_write else value_type(result.type) for result in f.func.returns]
    if not results:
        return Signature("void", parameters)
    if len(results) == 1:
        return Signature(results[0], parameters)
    return Signature(f"::std::tuple<{','.join(results)}>", parameters)


def with_context(sig: Signature) -> Signature:
    """Returns the signature with a `KernelRuntimeContext` as its first parameter."""
    context = parameter(sig.local("context"), f"{EXECUTOR_NAMESPACE}::KernelRuntimeContext &")
    return Signature(sig.returns, [context, *sig.parameters])


def api_name(f: NativeFunction) -> str:
    """Returns the name of the operator's function in `Functions.h`: `add.out` gives `add_outf`."""
    name = f.func.name.name
    return f"{name}_outf" if f.func.out else name


def kernel_call(operator: EtOperator, key: str, *, aten_mode: bool, context: str = "") -> str:
    """Returns the call of the operator's kernel for a kernel key.

    Each argument is in a C++ variable of its own name, and the context in `context`. ATen mode passes no context.
    """
    f = operator.function
    sig = kernel_signature(f, aten_mode=aten_mode)
    if operator.calls_aten:
        return f"{operator_struct(f)}::call({translate(sig, dispatcher_signature(f))})"
    kernel = operator.kernels[key]
    arguments = sig.names if aten_mode else [context, *sig.names]
    return f"::{kernel.cpp_namespace}::{kernel.kernel}({', '.join(arguments)})"

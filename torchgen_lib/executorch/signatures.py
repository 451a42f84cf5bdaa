"""A kernel's signature in ExecuTorch's own types, or in ATen mode, in ATen's."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import concrete_signature
from torchgen_lib.cpp.signature import Signature, parameter
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import Type

SCOPE = "torch::executor"
_PLAIN = {"int": "int64_t", "SymInt": "int64_t", "float": "double", "bool": "bool", "str": "std::string_view"}


def value_type(type: Type, scope: str = SCOPE) -> str:
    if type.elem is None:
        return _PLAIN.get(type.base, f"{scope}::{type.base}")
    if type.is_optional:
        return f"std::optional<{value_type(type.elem, scope)}>"
    return (
        f"{scope}::TensorList" if type.elem.text == "Tensor" else f"{scope}::ArrayRef<{value_type(type.elem, scope)}>"
    )


def is_written_tensor(argument: Argument) -> bool:
    """ExecuTorch passes one that is optional as if it were not."""
    return argument.is_write and not argument.type.is_list


def kernel_signature(f: NativeFunction, *, aten_mode: bool) -> Signature:
    """Without the context."""
    if aten_mode:
        return concrete_signature(f)
    written = f"{'const ' * f.use_const_ref_for_mutable_tensors}{SCOPE}::Tensor &"
    parameters = [parameter(a.name, written if is_written_tensor(a) else _input_type(a)) for a in f.func.arguments]
    results = [written if r.is_write else value_type(r.type) for r in f.func.returns]
    returns = f"::std::tuple<{','.join(results)}>" if len(results) > 1 else results[0] if results else "void"
    return Signature(returns, parameters)


def _input_type(argument: Argument) -> str:
    type = value_type(argument.type)
    return f"const {type} &" if argument.type.text in ("Tensor", "Tensor?", "Scalar", "Scalar?") else type


def with_context(sig: Signature) -> Signature:
    return Signature(
        sig.returns, [parameter(sig.local("context"), f"{SCOPE}::KernelRuntimeContext &"), *sig.parameters]
    )


def api_name(f: NativeFunction) -> str:
    return f"{f.func.name.name}_outf" if f.func.out else f.func.name.name

"""ExecuTorch's kernels: several for an operator, told apart by the dtypes and dimension orders of a call's tensors."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.selection import Selection

_DTYPES = """\
    Byte Char Short Int Long Half Float Double ComplexHalf ComplexFloat ComplexDouble Bool QInt8 QUInt8 QInt32 BFloat16
    QUInt4x2 QUInt2x4 Bits1x8 Bits2x4 Bits4x2 Bits8 Bits16 Float8_e5m2 Float8_e4m3fn Float8_e5m2fnuz Float8_e4m3fnuz
    UInt16 UInt32 UInt64"""
DTYPE_CODES: Mapping[str, int] = {name: code for code, name in enumerate(_DTYPES.split())}
DEFAULT_KEY = "default"

_BOXED = ("Tensor", "Scalar", "int", "SymInt", "float", "bool", "str", "ScalarType", "MemoryFormat", "Layout", "Device")
_BOXED_IN_LISTS = ("Tensor", "Tensor?", "int", "SymInt", "float", "bool")
_RESULTS = ("Tensor", "Scalar", "int", "SymInt", "float", "bool")


def kernel_key(tensors: Sequence[tuple[str, Sequence[int]]]) -> str:
    """Of each tensor's dtype and dimension order: `v1/6;0,1|6;0,1`."""
    return "v1/" + "|".join(f"{DTYPE_CODES[dtype]};{','.join(map(str, order))}" for dtype, order in tensors)


def dtype_codes_in(key: str) -> set[int]:
    parts = [tensor.partition(";")[0] for tensor in key.partition("/")[2].split("|")]
    return {int(part) for part in parts if part.isascii() and part.isdigit()}


class EtOperator(NamedTuple):
    function: NativeFunction
    kernels: Mapping[str, BackendMetadata]
    """By key. An operator that ATen itself serves has the default key, and `calls_aten`."""
    is_custom: bool = False
    """Whether PyTorch has to be told of it too."""
    calls_aten: bool = False


def boxing_problems(func: FunctionSchema, *, aten_mode: bool) -> Iterator[str]:
    """Why the runtime cannot call an operator with this schema."""
    for a in func.arguments:
        type = a.type.elem if a.type.is_optional and a.type.elem else a.type
        is_boxed = str(type.elem) in _BOXED_IN_LISTS if type.is_list else type.text in _BOXED
        # No program holds a generator, but many of ATen's operators take an optional one.
        if not is_boxed and not (aten_mode and a.type.text == "Generator?"):
            yield f"an EValue cannot hold `{a.type} {a.name}`"
    for result in (r for r in func.returns if r.type.text not in _RESULTS):
        yield f"a kernel cannot return {result.type}, since the runtime has no memory for it"


def needed_keys(operator: EtOperator, selection: Selection) -> Iterator[str]:
    """The kernels that a selection needs. A key that is not among the operator's is one that it needs and lacks."""
    name = operator.function.qualified_name
    if not selection.has(operator.function) or name in selection.only_called_by_others:
        return
    for key in selection.kernel_keys.get(name) or [DEFAULT_KEY]:
        if key == DEFAULT_KEY:
            yield from operator.kernels
        else:
            yield key if key in operator.kernels or DEFAULT_KEY not in operator.kernels else DEFAULT_KEY


def has_only_dtypes(key: str, dtypes: Collection[str]) -> bool:
    return dtype_codes_in(key) <= {DTYPE_CODES[dtype] for dtype in dtypes}

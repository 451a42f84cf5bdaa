"""Describes ExecuTorch's operators and their kernels.

An operator may have several kernels. The runtime chooses one by a *kernel key*, which has the dtype and the dimension
order of each tensor of the call. The *default* kernel serves the calls that have no kernel of their own.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.selection import Selection
from torchgen_lib.model.types import Type

_DTYPES = """\
    Byte Char Short Int Long Half Float Double ComplexHalf ComplexFloat ComplexDouble Bool QInt8 QUInt8 QInt32 BFloat16
    QUInt4x2 QUInt2x4 Bits1x8 Bits2x4 Bits4x2 Bits8 Bits16 Float8_e5m2 Float8_e4m3fn Float8_e5m2fnuz Float8_e4m3fnuz
    UInt16 UInt32 UInt64"""
DTYPE_CODES: Mapping[str, int] = {name: code for code, name in enumerate(_DTYPES.split())}
"""The value of each dtype in the C++ enum `ScalarType`."""
DEFAULT_KEY = "default"
"""The kernel key of an operator's default kernel."""

# An `EValue` is the runtime's box for one argument or result. It can hold these types.
_BOXED = ("Tensor", "Scalar", "int", "SymInt", "float", "bool", "str", "ScalarType", "MemoryFormat", "Layout", "Device")
_BOXED_IN_LISTS = ("Tensor", "Tensor?", "int", "SymInt", "float", "bool")
_RESULTS = ("Tensor", "Scalar", "int", "SymInt", "float", "bool")


class EtOperator(NamedTuple):
    """An operator of an ExecuTorch library, with its kernels."""

    function: NativeFunction
    kernels: Mapping[str, BackendMetadata]
    """The kernel for each kernel key."""
    is_custom: bool = False
    """True if the operator is registered with PyTorch too, so that a model that calls it can be exported."""
    calls_aten: bool = False
    """True if ATen serves the operator, in ATen mode. It then has only the default key."""


def kernel_key(tensors: Sequence[tuple[str, Sequence[int]]]) -> str:
    """Returns the kernel key for each tensor's dtype and dimension order.

    Two tensors of `("Float", [0, 1])` give `v1/6;0,1|6;0,1`.
    """
    parts = []
    for dtype, dim_order in tensors:
        dimensions = ",".join(map(str, dim_order))
        parts.append(f"{DTYPE_CODES[dtype]};{dimensions}")
    return "v1/" + "|".join(parts)


def dtype_codes_in(key: str) -> set[int]:
    """Returns the codes of the dtypes in a kernel key: `v1/6;0,1|4;0` gives 6 and 4. The default key has none."""
    _version, _, tensors = key.partition("/")
    codes = set()
    for tensor in tensors.split("|"):
        code, _, _dim_order = tensor.partition(";")
        if code.isascii() and code.isdigit():
            codes.add(int(code))
    return codes


def has_only_dtypes(key: str, dtypes: Collection[str]) -> bool:
    """True if every dtype in the kernel key is one of `dtypes`."""
    return dtype_codes_in(key) <= {DTYPE_CODES[dtype] for dtype in dtypes}


def boxing_problems(func: FunctionSchema, *, aten_mode: bool) -> list[str]:
    """Returns the reasons why the runtime cannot call an operator with this schema, if there are any."""
    problems = []
    for argument in func.arguments:
        # No program holds a generator, but many of ATen's operators take an optional one.
        if aten_mode and argument.type.text == "Generator?":
            continue
        if not _can_be_boxed(argument.type):
            problems.append(f"an EValue cannot hold `{argument.type} {argument.name}`")
    for result in func.returns:
        if result.type.text not in _RESULTS:
            problems.append(f"a kernel cannot return {result.type}, since the runtime has no memory for it")
    return problems


def _can_be_boxed(type: Type) -> bool:
    if type.is_optional and type.elem:
        type = type.elem
    if type.is_list:
        return str(type.elem) in _BOXED_IN_LISTS
    return type.text in _BOXED


def called_keys(name: str, selection: Selection) -> Sequence[str]:
    """Returns the kernel keys with which a selection calls an operator, or the default key if it does not say."""
    return selection.kernel_keys.get(name) or [DEFAULT_KEY]


def needed_keys(operator: EtOperator, selection: Selection) -> set[str]:
    """Returns the keys of the kernels that a selection needs. The operator may lack a kernel for some of them."""
    name = operator.function.qualified_name
    needed: set[str] = set()
    if not selection.has(operator.function) or name in selection.only_called_by_others:
        return needed
    for key in called_keys(name, selection):
        if key == DEFAULT_KEY:  # The call may have any dtypes.
            needed.update(operator.kernels)
        elif key not in operator.kernels and DEFAULT_KEY in operator.kernels:
            needed.add(DEFAULT_KEY)
        else:
            needed.add(key)
    return needed

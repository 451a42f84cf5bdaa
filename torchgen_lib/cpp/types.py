"""The C++ type of each schema type. A C++ type is its spelling."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from torchgen_lib.model.schema import Return
from torchgen_lib.model.types import Type

CONST_TENSOR = "const at::Tensor &"
MUTABLE_TENSOR = "at::Tensor &"
STRING = "::std::string_view"
TENSOR_OPTIONS = "at::TensorOptions"

# Every other base type is `at::` and its name.
_BASE_TYPES = {
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "str": STRING,
    "SymInt": "c10::SymInt",
    "SymBool": "c10::SymBool",
}
# Keyed by the schema type without list sizes.
_ARGUMENT_TYPES = {
    "Tensor": CONST_TENSOR,
    "Tensor?": "const ::std::optional<at::Tensor> &",
    "Tensor[]": "at::TensorList",
    "Tensor?[]": "const c10::List<::std::optional<at::Tensor>> &",
    "Scalar": "const at::Scalar &",
    "Scalar?": "const ::std::optional<at::Scalar> &",
    "Scalar[]": "at::ArrayRef<at::Scalar>",
    "int[]": "at::IntArrayRef",
    "int[]?": "at::OptionalIntArrayRef",
    "SymInt[]": "c10::SymIntArrayRef",
    "SymInt[]?": "at::OptionalSymIntArrayRef",
    "Dimname[]": "at::DimnameList",
}
_CONCRETE_INTS = {"SymInt": "int64_t", "SymInt[]": "at::IntArrayRef", "SymInt[]?": "at::OptionalIntArrayRef"}
_LIST_REF = {"Tensor[]": "const at::ITensorListRef &"}
_STRUCTURED_TYPES = {
    **_ARGUMENT_TYPES,
    **_LIST_REF,
    "Tensor?": "at::OptionalTensorRef",
    "Tensor?[]": "at::IOptTensorListRef",
    "Scalar?": "at::OptionalScalarRef",
    "Scalar?[]": "at::ArrayRef<::std::optional<at::Scalar>>",
    "SymInt": "int64_t",
    "SymInt[]": "at::ArrayRef<int64_t>",
    "SymInt[]?": "::std::optional<at::ArrayRef<int64_t>>",
}


class TypeStyle(NamedTuple):
    """The choices by which the calling conventions differ, structured kernels aside."""

    symint: bool
    """SymInt stays symbolic, and does not become `int64_t`."""
    const_mutable: bool = False
    """A tensor that is written is passed as a const reference all the same."""
    list_ref: bool = False
    """A tensor list is an `ITensorListRef`, which spares structured kernels a copy."""


def argument_type(type: Type, is_write: bool, style: TypeStyle) -> str:
    if is_write and type.elem is None and not style.const_mutable:
        return MUTABLE_TENSOR
    return _spell(type, _table_for(style.symint, style.list_ref))


def structured_type(type: Type) -> str:
    """The type in a structured operator's `meta` and `impl`."""
    return _spell(type, _STRUCTURED_TYPES)


def without_reference(cpp_type: str) -> str:
    return cpp_type.removeprefix("const ").removesuffix(" &")


@cache
def returns_type(returns: tuple[Return, ...], const_mutable: bool) -> str:
    written = CONST_TENSOR if const_mutable else MUTABLE_TENSOR
    types = [written if r.is_write else result_type(r.type) for r in returns]
    if len(types) > 1:
        return f"::std::tuple<{','.join(types)}>"
    return types[0] if types else "void"


@cache
def _table_for(symint: bool, list_ref: bool) -> dict[str, str]:
    return {**_ARGUMENT_TYPES, **({} if symint else _CONCRETE_INTS), **(_LIST_REF if list_ref else {})}


def _spell(type: Type, table: dict[str, str]) -> str:
    unsized = type.base + "".join(c for c in type.text[len(type.base) :] if not c.isdigit())
    if unsized in table:
        return table[unsized]
    if type.elem is None:
        return owning_type(type)
    elem = _spell(type.elem, table)
    if type.is_optional:
        return f"::std::optional<{without_reference(elem)}>"
    return f"::std::array<bool,{type.size}>" if elem == "bool" else f"at::ArrayRef<{without_reference(elem)}>"


def result_type(type: Type) -> str:
    """A view of a string that a kernel has made would dangle."""
    return owning_type(type).replace(STRING, "::std::string")


def owning_type(type: Type) -> str:
    if type.elem is None:
        return _BASE_TYPES.get(type.base, f"at::{type.base}")
    return f"::std::{'optional' if type.is_optional else 'vector'}<{owning_type(type.elem)}>"

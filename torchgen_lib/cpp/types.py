"""The C++ type of each schema type. A C++ type is represented by its text, such as `const at::Tensor &`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from torchgen_lib.model.schema import Return
from torchgen_lib.model.types import Type

CONST_TENSOR = "const at::Tensor &"
MUTABLE_TENSOR = "at::Tensor &"
STRING = "::std::string_view"
TENSOR_OPTIONS = "at::TensorOptions"

_LIST_SIZE = re.compile(r"\[\d+\]")

# Any other base type is its name in the namespace `at`, as `at::Device` is.
_BASE_TYPES = {
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "str": STRING,
    "SymInt": "c10::SymInt",
    "SymBool": "c10::SymBool",
}
# The exceptions to the general rules in `_parameter_type`. List sizes are left out: `int[2]` is found under `int[]`.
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
_WITHOUT_SYMINT = {"SymInt": "int64_t", "SymInt[]": "at::IntArrayRef", "SymInt[]?": "at::OptionalIntArrayRef"}
_WITH_LIST_REF = {"Tensor[]": "const at::ITensorListRef &"}
_STRUCTURED_TYPES = {
    **_ARGUMENT_TYPES,
    **_WITH_LIST_REF,
    "Tensor?": "at::OptionalTensorRef",
    "Tensor?[]": "at::IOptTensorListRef",
    "Scalar?": "at::OptionalScalarRef",
    "Scalar?[]": "at::ArrayRef<::std::optional<at::Scalar>>",
    "SymInt": "int64_t",
    "SymInt[]": "at::ArrayRef<int64_t>",
    "SymInt[]?": "::std::optional<at::ArrayRef<int64_t>>",
}


class TypeStyle(NamedTuple):
    """The ways in which argument types differ between calling conventions. `structured_type` does not use these."""

    symint: bool
    """True if SymInt is `c10::SymInt`, and false if it is `int64_t`."""
    const_mutable: bool = False
    """True if even a tensor that is written is passed as a const reference."""
    list_ref: bool = False
    """True if a tensor list is an `ITensorListRef`, which spares a structured kernel a copy."""


def argument_type(type: Type, is_write: bool, style: TypeStyle) -> str:
    """Returns the C++ type of an argument: `at::IntArrayRef` for `int[2]`, or `at::Tensor &` for `Tensor(a!)`."""
    if is_write and type.elem is None and not style.const_mutable:
        return MUTABLE_TENSOR
    return _parameter_type(type, _exceptions_for(style))


def structured_type(type: Type) -> str:
    """Returns the C++ type of an argument of a structured operator's `meta` and `impl`."""
    return _parameter_type(type, _STRUCTURED_TYPES)


@cache
def returns_type(returns: tuple[Return, ...], const_mutable: bool) -> str:
    """Returns a function's C++ return type: `void`, the type of its one result, or a tuple."""
    written_tensor = CONST_TENSOR if const_mutable else MUTABLE_TENSOR
    types = [written_tensor if r.is_write else result_type(r.type) for r in returns]
    if not types:
        return "void"
    if len(types) == 1:
        return types[0]
    return f"::std::tuple<{','.join(types)}>"


def result_type(type: Type) -> str:
    """Returns the C++ type of one new result. A string is `std::string`, since a view of it would dangle."""
    return owning_type(type).replace(STRING, "::std::string")


def owning_type(type: Type) -> str:
    """Returns the C++ type that holds a value itself: `::std::vector<int64_t>` for `int[]`. A string stays a view."""
    if type.elem is None:
        return _BASE_TYPES.get(type.base, f"at::{type.base}")
    if type.is_optional:
        return f"::std::optional<{owning_type(type.elem)}>"
    return f"::std::vector<{owning_type(type.elem)}>"


def without_reference(cpp_type: str) -> str:
    """Returns a C++ type as a value: `at::Tensor` for `const at::Tensor &`."""
    return cpp_type.removeprefix("const ").removesuffix(" &")


@cache
def _exceptions_for(style: TypeStyle) -> Mapping[str, str]:
    exceptions = dict(_ARGUMENT_TYPES)
    if not style.symint:
        exceptions.update(_WITHOUT_SYMINT)
    if style.list_ref:
        exceptions.update(_WITH_LIST_REF)
    return exceptions


def _parameter_type(type: Type, exceptions: Mapping[str, str]) -> str:
    """Returns the C++ type of a parameter. It is the type's entry in `exceptions`, or is built from its element's."""
    unsized = _LIST_SIZE.sub("[]", type.text)
    if unsized in exceptions:
        return exceptions[unsized]
    if type.elem is None:
        return owning_type(type)
    elem = _parameter_type(type.elem, exceptions)
    if type.is_optional:
        return f"::std::optional<{without_reference(elem)}>"
    if elem == "bool":
        return f"::std::array<bool,{type.size}>"
    return f"at::ArrayRef<{without_reference(elem)}>"

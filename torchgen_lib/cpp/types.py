"""The C++ type of each schema type. A C++ type is represented by its text, such as `const at::Tensor &`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Return
from torchgen_lib.model.types import BASE_TYPES, FLAT_SYMINT, TUPLE, Type

CONST_TENSOR = "const at::Tensor &"
MUTABLE_TENSOR = "at::Tensor &"
STRING = "::std::string_view"
TENSOR_OPTIONS = "at::TensorOptions"
BOOL_LIST = "c10::List<bool>"

_LIST_SIZE = re.compile(r"\[\d+\]")
_BOXED = "::torchgen_lib::Boxed"
# What a tuple, a Dict or a list of lists can hold without being boxed.
_NESTABLE_TYPES = ("Tensor", "int", "float", "bool", "str", "complex", "Device")

# Any other base type is its name in the namespace `at`, as `at::Device` is.
_BASE_TYPES = {
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "str": STRING,
    "SymInt": "c10::SymInt",
    "SymBool": "c10::SymBool",
    "complex": "c10::complex<double>",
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
    is_registered: bool = False
    """True if PyTorch compares the type with the schema's. It takes `at::Generator` for `Generator?`."""
    fills_lists: bool = False
    """True if the default of `int[2] x=1` is `{1,1}`, as in Python. ATen's kernels repeat a single item themselves."""


def argument_type(type: Type, is_write: bool, style: TypeStyle) -> str:
    """Returns the C++ type of an argument: `at::IntArrayRef` for `int[2]`, or `at::Tensor &` for `Tensor(a!)`."""
    if is_write and type.text == "Tensor" and not style.const_mutable:
        return MUTABLE_TENSOR
    if is_boxed(type) and (style.is_registered or type.text != "Generator"):
        return f"const {_boxed_type(type)} &"
    if _is_nested(type):
        return f"const {_value_type(type)} &"
    return _parameter_type(type, _exceptions_for(style))


def is_boxed(type: Type) -> bool:
    """True if PyTorch's unboxed calls have no C++ type for such an argument. It is then passed as an `IValue`."""
    if _is_nested(type):
        return not _is_nestable(type)
    if type.base == "Generator":
        return not type.text.startswith("Generator?")  # In C++ a generator is always optional.
    if type.base == "SymInt":
        return not FLAT_SYMINT.fullmatch(type.text)
    if type.base == "SymBool":
        return "[" in type.text  # Python passes a list of bool, which PyTorch refuses to unbox as one of SymBool.
    return type.base not in BASE_TYPES and type.base != "complex"


def headers_for(functions: Iterable[NativeFunction]) -> list[str]:
    """Returns the headers, beyond that of `at::Tensor`, which the types in these operators' signatures need."""
    for f in functions:
        types = [a.type for a in f.func.arguments] + [r.type for r in f.func.returns]
        if any(map(_needs_boxed_header, types)):
            return ["torchgen_lib/detail/boxed.h"]
    return []


def _needs_boxed_header(type: Type) -> bool:
    is_list_beyond_aten = "[" in type.text and type.base in ("bool", "str", "Scalar")
    return is_list_beyond_aten or _is_nested(type) or is_boxed(type)


def structured_type(type: Type) -> str:
    """Returns the C++ type of an argument of a structured operator's `meta` and `impl`."""
    if is_boxed(type) or _is_nested(type):
        return argument_type(type, is_write=False, style=TypeStyle(symint=False, is_registered=True))
    return _parameter_type(type, _STRUCTURED_TYPES)


@cache
def returns_type(returns: tuple[Return, ...], const_mutable: bool, by_reference: bool = True) -> str:
    """Returns a function's C++ return type: `void`, the type of its one result, or a tuple."""
    types = result_types(returns)
    for position, result in enumerate(returns):
        if result.is_write and by_reference:
            types[position] = CONST_TENSOR if const_mutable else MUTABLE_TENSOR
    if not types:
        return "void"
    if len(types) == 1:
        return types[0]
    return f"::std::tuple<{','.join(types)}>"


def result_types(returns: tuple[Return, ...]) -> list[str]:
    """Returns the C++ type of each of an operator's results, as a value."""
    types = [result_type(r.type) for r in returns]
    if len(types) == 1 and types[0].startswith("::std::tuple"):
        return [_boxed_type(returns[0].type)]  # PyTorch would take each item of the tuple for a result.
    return types


def result_type(type: Type) -> str:
    """Returns the C++ type of one new result. A string is `std::string`, since a view of it would dangle."""
    is_list_of_scalars = type.base == "Scalar" and "[" in type.text
    is_flat_symbolic = type.base in ("SymInt", "SymBool") and not _is_nested(type)
    if is_list_of_scalars or (is_boxed(type) and not is_flat_symbolic):
        return _boxed_type(type)
    return _value_type(type)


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


def _is_nested(type: Type) -> bool:
    """True for a list of lists, and for a type that has a tuple or a generic type such as `Dict` in it."""
    return type.base == TUPLE or bool(type.parts) or type.text.count("[") > 1


def _is_nestable(type: Type) -> bool:
    if type.base == "Dict" and type.parts[0].base == "Device":
        return False
    if type.base in (TUPLE, "Dict"):
        return bool(type.parts) and all(map(_is_nestable, type.parts))
    return type.base in _NESTABLE_TYPES


def _boxed_type(type: Type) -> str:
    return f'{_BOXED}<"{type}">'


def _value_type(type: Type) -> str:
    """Returns a C++ type that owns all of a value, which is not boxed."""
    if type.elem is not None:
        if type.is_optional:
            return f"::std::optional<{_value_type(type.elem)}>"
        return BOOL_LIST if type.elem.text == "bool" else f"::std::vector<{_value_type(type.elem)}>"
    if type.parts:
        container = "::std::tuple" if type.base == TUPLE else "c10::Dict"
        return f"{container}<{','.join(map(_value_type, type.parts))}>"
    return "::std::string" if type.base == "str" else owning_type(type)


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
        return f"::std::array<bool,{type.size}>" if type.size else f"const {BOOL_LIST} &"
    return f"at::ArrayRef<{without_reference(elem)}>"

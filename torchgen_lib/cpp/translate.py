"""Calls a function of one calling convention from another. Arguments are matched by name, never by position."""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.cpp.signature import Parameter, Signature
from torchgen_lib.cpp.types import CONST_TENSOR, MUTABLE_TENSOR, TENSOR_OPTIONS
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import TENSOR

TENSOR_OPTION_TYPES = {
    "dtype": "::std::optional<at::ScalarType>",
    "layout": "::std::optional<at::Layout>",
    "device": "::std::optional<at::Device>",
    "pin_memory": "::std::optional<bool>",
}
_FROM_OPTIONS = {
    "dtype": "c10::optTypeMetaToScalarType(options.dtype_opt())",
    "layout": "options.layout_opt()",
    "device": "options.device_opt()",
    "pin_memory": "options.pinned_memory_opt()",
}
# A caller can give the memory format inside the options or beside them, but not both.
_MEMORY_FORMAT = "c10::impl::check_tensor_options_and_extract_memory_format(options, memory_format)"


def _inside_optional(conversion: str) -> str:
    return f"{{0}}.has_value() ? ::std::make_optional({conversion.format('{0}.value()')}) : ::std::nullopt"


_GUARD_INT = "{0}.guard_int(__FILE__, __LINE__)"
_TO_INTS = "C10_AS_INTARRAYREF_SLOW({0})"
_TO_SYMINTS = "c10::fromIntArrayRefSlow({0})"
_CONVERSIONS = {
    ("int64_t", "c10::SymInt"): "{0}",
    ("c10::SymInt", "int64_t"): _GUARD_INT,
    ("at::IntArrayRef", "c10::SymIntArrayRef"): _TO_SYMINTS,
    ("c10::SymIntArrayRef", "at::IntArrayRef"): _TO_INTS,
    ("at::IntArrayRef", "at::ArrayRef<int64_t>"): "{0}",
    ("::std::optional<int64_t>", "::std::optional<c10::SymInt>"): _inside_optional("c10::SymInt({0})"),
    ("::std::optional<c10::SymInt>", "::std::optional<int64_t>"): _inside_optional(_GUARD_INT),
    ("at::OptionalIntArrayRef", "at::OptionalSymIntArrayRef"): _inside_optional(_TO_SYMINTS),
    ("at::OptionalSymIntArrayRef", "at::OptionalIntArrayRef"): _inside_optional(_TO_INTS),
    ("at::OptionalIntArrayRef", "::std::optional<at::ArrayRef<int64_t>>"): _inside_optional("{0}"),
    (MUTABLE_TENSOR, CONST_TENSOR): "{0}",
    ("at::TensorList", "const at::ITensorListRef &"): "{0}",
    ("const at::ITensorListRef &", "at::TensorList"): "::std::vector<at::Tensor>({0}.begin(), {0}.end())",
    ("const ::std::optional<at::Tensor> &", "at::OptionalTensorRef"): (
        "{0}.has_value() && {0}->defined() ? at::OptionalTensorRef(*{0}) : at::OptionalTensorRef()"
    ),
    ("const ::std::optional<at::Scalar> &", "at::OptionalScalarRef"): (
        "{0}.has_value() ? at::OptionalScalarRef(*{0}) : at::OptionalScalarRef()"
    ),
    ("const c10::List<::std::optional<at::Tensor>> &", "at::IOptTensorListRef"): "at::IOptTensorListRef({0})",
}


def translate(source: Signature, target: Signature, given: Mapping[str, str] | None = None) -> str:
    """The arguments with which a function with the `source` signature calls `target`.

    `given` has ready expressions, by the name of the target's parameter.
    """
    if source.plain == target.plain and not given:
        return ", ".join(source.names)
    types = dict(zip(source.names, source.types, strict=True))
    if not given and TENSOR_OPTIONS not in source.types and tuple(map(types.get, target.names)) == target.types:
        return ", ".join(target.names)
    return ", ".join([given[p.name] if given and p.name in given else _expression(p, types) for p in target.parameters])


def options_of_out(out: Argument, factory: NativeFunction) -> dict[str, str]:
    """The tensor options, if it takes any, with which a functional form makes a tensor like `out`."""
    options = {a.name: "{}" for a in factory.func.tensor_options}
    if options and out.type == TENSOR:
        options.update(dtype=f"{out.name}.scalar_type()", layout=f"{out.name}.layout()", device=f"{out.name}.device()")
    return options


def _expression(wanted: Parameter, types: Mapping[str, str]) -> str:
    name = wanted.name
    if types.get("options") == TENSOR_OPTIONS:
        if name in _FROM_OPTIONS:
            return _convert(_FROM_OPTIONS[name], TENSOR_OPTION_TYPES[name], wanted.type)
        if wanted.plain == "::std::optional<at::MemoryFormat> memory_format":
            return _MEMORY_FORMAT
    return name if types[name] == wanted.type else _convert(name, types[name], wanted.type)


def _convert(expression: str, source: str, target: str) -> str:
    if source == target or target == f"::std::optional<{source}>":
        return expression
    if source == f"::std::optional<{target}>":
        return f"{expression}.value()"
    return _CONVERSIONS[source, target].format(expression)

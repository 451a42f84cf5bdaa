"""The arguments with which a function in one calling convention calls a function in another.

Arguments are matched by name, never by position. Where the two types differ, the argument is converted.
"""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.cpp.signature import Signature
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
"""The C++ type of each tensor option where it is a parameter of its own."""
_FROM_OPTIONS = {
    "dtype": "c10::optTypeMetaToScalarType(options.dtype_opt())",
    "layout": "options.layout_opt()",
    "device": "options.device_opt()",
    "pin_memory": "options.pinned_memory_opt()",
}
# A caller can give the memory format inside the options or beside them, but not both.
_MEMORY_FORMAT = "c10::impl::check_tensor_options_and_extract_memory_format(options, memory_format)"


def _inside_optional(conversion: str) -> str:
    """Returns a conversion between two optionals that applies `conversion` to the value, if there is one."""
    converted_value = conversion.format("{0}.value()")
    return "{0}.has_value() ? ::std::make_optional(" + converted_value + ") : ::std::nullopt"


_GUARD_INT = "{0}.guard_int(__FILE__, __LINE__)"
_TO_INTS = "C10_AS_INTARRAYREF_SLOW({0})"
_TO_SYMINTS = "c10::fromIntArrayRefSlow({0})"
# The key is (the type that we have, the type that is wanted). `{0}` stands for the value.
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
    """Returns the arguments with which a function with the `source` signature calls one with the `target` signature.

    From `(c10::SymInt n, at::Tensor x)` to `(at::Tensor x, int64_t n)` they are `x, n.guard_int(__FILE__, __LINE__)`.
    `given` has ready C++ expressions for some of the target's parameters, by name.
    """
    if source.plain == target.plain and not given:
        return ", ".join(source.names)
    source_types = dict(zip(source.names, source.types, strict=True))
    has_options = source_types.get("options") == TENSOR_OPTIONS
    arguments = []
    for wanted in target.parameters:
        name = wanted.name
        if given and name in given:
            arguments.append(given[name])
        elif has_options and name in _FROM_OPTIONS:
            arguments.append(_convert(_FROM_OPTIONS[name], TENSOR_OPTION_TYPES[name], wanted.type))
        elif has_options and wanted.plain == "::std::optional<at::MemoryFormat> memory_format":
            arguments.append(_MEMORY_FORMAT)
        elif source_types[name] == wanted.type:
            arguments.append(name)
        else:
            arguments.append(_convert(name, source_types[name], wanted.type))
    return ", ".join(arguments)


def options_of_out(out: Argument, factory: NativeFunction) -> dict[str, str]:
    """Returns the tensor options, by name, with which the functional form `factory` makes a tensor like `out`.

    The result is empty if `factory` takes no tensor options. If `out` is a list, each option is left unset.
    """
    options = {a.name: "{}" for a in factory.func.tensor_options}
    if options and out.type == TENSOR:
        options["dtype"] = f"{out.name}.scalar_type()"
        options["layout"] = f"{out.name}.layout()"
        options["device"] = f"{out.name}.device()"
    return options


def _convert(expression: str, source: str, target: str) -> str:
    """Returns `expression`, which has the C++ type `source`, converted to the C++ type `target`."""
    if source == target or target == f"::std::optional<{source}>":
        return expression
    if source == f"::std::optional<{target}>":
        return f"{expression}.value()"
    return _CONVERSIONS[source, target].format(expression)

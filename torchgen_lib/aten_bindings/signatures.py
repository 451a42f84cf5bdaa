"""Signatures in the language of PyTorch's `PythonArgParser`, such as `sum(Tensor input, *, ScalarType? dtype=None)`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from torchgen_lib.cpp.literals import default_value
from torchgen_lib.model.schema import Argument, FunctionSchema
from torchgen_lib.model.schema_parser import parse_argument
from torchgen_lib.model.types import Type

_Arguments = tuple[Argument, ...]

FACTORY_OPTIONS = (
    parse_argument("ScalarType? dtype=None"),
    parse_argument("Layout? layout=None"),
    parse_argument("Device? device=None"),
    parse_argument("bool? pin_memory=False"),
    parse_argument("bool? requires_grad=False"),
)
"""The parameters that end a factory's signature. They stand for the schema's tensor options."""

# The parser's name of each type that a binding can read. `read_position` in `calls.inc` has a case for each.
_TYPE_NAMES = {
    "Tensor": "Tensor",
    "Tensor[]": "TensorList",
    "Tensor?[]": "c10::List<::std::optional<Tensor>>",
    "Scalar": "Scalar",
    "Scalar[]": "ScalarList",
    "int": "int64_t",
    "int[]": "IntArrayRef",
    "SymInt": "SymInt",
    "SymInt[]": "SymIntArrayRef",
    "float": "double",
    "float[]": "ArrayRef<double>",
    "bool": "bool",
    "str": "std::string_view",
    **{name: name for name in ("ScalarType", "Layout", "Device", "DeviceIndex", "MemoryFormat", "QScheme")},
    **{name: name for name in ("Generator", "Storage", "Stream")},
}
_NEVER_OPTIONAL = ("Tensor[]", "Tensor?[]", "Scalar[]", "DeviceIndex", "QScheme", "Storage", "Stream")
_SIZE = re.compile(r"\[\d+\]")
# The parser spells a default as C++ does, but for these.
_PYTHON_DEFAULTS = {"true": "True", "false": "False", "::std::nullopt": "None", "{}": "None"}


@cache
def is_readable(type_text: str) -> bool:
    """True if Python can pass an argument of this type."""
    required = _SIZE.sub("[]", type_text.removesuffix("?"))
    if type_text.endswith("?"):
        return required in _TYPE_NAMES and required not in _NEVER_OPTIONAL
    return required in _TYPE_NAMES and required != "Generator"


@cache
def type_name(type: Type, string_type: str, with_size: bool = True) -> str:
    """Returns the parser's name of a type: `IntArrayRef[2]?` for `int[2]?`. `string_type` depends on the version."""
    if type.is_optional and type.elem:
        return type_name(type.elem, string_type, with_size) + "?"
    if type.text == "str":
        return string_type.removeprefix("::")
    name = _TYPE_NAMES[_SIZE.sub("[]", type.text)]
    if with_size and type.size and type.base in ("int", "SymInt"):
        return f"{name}[{type.size}]"
    return name


def python_parameters(func: FunctionSchema, is_method: bool) -> tuple[_Arguments, _Arguments]:
    """Returns the positional and the keyword-only parameters, without `out`, tensor options and a method's `self`."""
    positional, keyword_only = func.positional, func.keyword_only
    if is_method:
        positional = tuple([a for a in positional if a.name != "self"])
    if func.tensor_options:
        keyword_only = tuple([a for a in keyword_only if a not in func.tensor_options])
    return positional, keyword_only


@cache
def parameters_text(parameters: _Arguments, string_type: str) -> str:
    """Returns the parameters as a signature has them, separated by commas."""
    return ", ".join([_parameter_text(a, string_type) for a in parameters])


@cache
def _parameter_text(argument: Argument, string_type: str) -> str:
    """Returns a parameter as a signature has it. Python's name for a tensor `self` is `input`."""
    name = "input" if argument.name == "self" and argument.type.text == "Tensor" else argument.name
    text = f"{type_name(argument.type, string_type)} {name}"
    if argument.default is None:
        return text
    default = default_value(argument.default, argument.type, symint=False)
    return f"{text}={_PYTHON_DEFAULTS.get(default, default)}"


def out_parameter_text(out: Sequence[Argument], string_type: str) -> str:
    """Returns the one parameter that takes all of an operator's out arguments."""
    if len(out) > 1:
        return f"TensorList[{len(out)}] out=None"
    return f"{type_name(out[0].type, string_type)} {out[0].name}=None"

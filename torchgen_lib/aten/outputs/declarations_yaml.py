"""Generates `Declarations.yaml`, the description of every operator that older tools read.

The text is written directly: a YAML library takes longer over it than all the rest of the generator.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from torchgen_lib.aten.layout import DECLARATIONS, DECLARATIONS_PART
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.cpp.conventions import api_overloads, concrete_signature
from torchgen_lib.cpp.literals import default_value
from torchgen_lib.cpp.signature import Parameter
from torchgen_lib.cpp.types import STRING, TENSOR_OPTIONS, TypeStyle, argument_type, returns_type
from torchgen_lib.emit import reads
from torchgen_lib.emit.output import AnyTask, Task, writes_text
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument, FunctionSchema, Return
from torchgen_lib.model.types import TENSOR, Type
from torchgen_lib.model.versions import TorchVersion

PARTS = (DECLARATIONS_PART,)
_READS = reads.API | {
    "abstract",
    "category_override",
    "device_guard",
    "dispatch_keys",
    "manual_kernel_registration",
    "python_module",
}

# YAML reads a name or a C++ type of this shape as a string without quotes, unless it is one of the words below.
_NEEDS_NO_QUOTES = re.compile(r"(?:::)?[A-Za-z_](?:[\w<>&,.()\[\]*=?!|-]|:(?=[\w:])| (?=[\w&(*-]))*", re.A)
_YAML_WORDS = frozenset(("null", "true", "false", "yes", "no", "on", "off", "y", "n"))
_NUMBER = re.compile(r"-?[0-9.][0-9.eE+-]*")
_NEEDS_ESCAPE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_BOOLEAN = {False: "false", True: "true"}
_to_json = json.JSONEncoder(ensure_ascii=False).encode


class Declarations(NamedTuple):
    """The operators to describe."""

    functions: Sequence[NativeFunction]
    version: TorchVersion


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    yield Task(DECLARATIONS, declarations_file, Declarations(index.functions, index.options.version))


@writes_text(_READS)
def declarations_file(task: Task[Declarations]) -> str:
    if not task.content.functions:
        return "[]\n"
    text = "".join([_entry(f) for f in task.content.functions])
    return text.replace(STRING, task.content.version.string_type)


def _entry(f: NativeFunction) -> str:
    func = f.func
    signature = concrete_signature(f)
    arguments = _arguments_by_name(f, signature.parameters)
    # `arguments` describes the overload that C++ users call, which has out= tensors first and one `TensorOptions`.
    api = api_overloads(f)[0]
    api_arguments = [arguments.get(parameter.name) or _options(parameter) for parameter in api.signature.parameters]
    is_method = "method" in f.variants
    method_of = "Type"
    if is_method:
        method_of += ", Tensor"
    if "function" in f.variants:
        method_of += ", namespace"
    return f"""\
- name: {_string(api.name)}
  operator_name: {_string(func.name.name)}
  overload_name: {_string(func.name.overload_name)}
  manual_kernel_registration: {_BOOLEAN[f.manual_kernel_registration]}
  category_override: {_string(f.category_override or "")}
  schema_string: {_users_text(f"{f.namespace}::{func}")}
  arguments:{"".join(api_arguments) or " []"}
  schema_order_cpp_signature: {_quoted(signature.function_type)}
  schema_order_arguments:{"".join(arguments.values()) or " []"}
  method_of: [{method_of}]
  mode: native
  python_module: {_string(f.python_module or "")}
  returns:{_returns(f) or " []"}
  inplace: {_BOOLEAN[func.name.inplace]}
  is_factory_method: {_BOOLEAN[bool(func.tensor_options) and not is_method]}
  abstract: {_BOOLEAN[f.abstract]}
  device_guard: {_BOOLEAN[f.device_guard]}
  with_gil: false
  deprecated: false
  has_math_kernel: {_BOOLEAN[f.decomposes]}
"""


def _arguments_by_name(f: NativeFunction, parameters: Sequence[Parameter]) -> dict[str, str]:
    """Returns the list item that describes each argument, in the schema's order."""
    func = f.func
    first_keyword = len(func.positional)
    first_out = first_keyword + len(func.keyword_only)
    # An out= tensor is also a field of the result, if the results have names.
    field_names = {argument.name: result.name for argument, result in zip(func.out, func.returns, strict=False)}
    is_structured = f.is_structured_variant
    items = {}
    for position, argument in enumerate(func.arguments):
        is_out = position >= first_out
        is_keyword = position >= first_keyword and not is_out
        field_name = field_names.get(argument.name)
        cpp_type = parameters[position].type
        items[argument.name] = _argument(argument, cpp_type, is_keyword, is_out, field_name, is_structured)
    return items


@cache
def _argument(
    argument: Argument, cpp_type: str, is_keyword: bool, is_out: bool, field_name: str | None, is_structured: bool
) -> str:
    fields = {"annotation": _string(str(argument.annotation)) if argument.annotation else "null"}
    if argument.default is not None:
        fields["default"] = _default(default_value(argument.default, argument.type, False))
    fields["dynamic_type"] = _dynamic_type(argument.type, is_structured)
    fields["is_nullable"] = _BOOLEAN["?" in argument.type.text]
    fields["name"] = _string(argument.name)
    fields["type"] = _string(cpp_type)
    size = _without_optional(argument.type).size
    if size and argument.type.base != "bool":
        fields["size"] = str(size)
    if is_keyword:
        fields["kwarg_only"] = "true"
    if is_out:
        fields["output"] = "true"
        fields["allocate"] = "true"
    if field_name:
        fields["field_name"] = _string(field_name)
    return _list_item(fields)


def _options(options: Parameter) -> str:
    """Returns the list item of the `TensorOptions` that stands for dtype, layout, device and pin_memory."""
    fields = {"annotation": "null"}
    _, _, default = options.declared.partition("=")
    if default:
        fields["default"] = _string(default)
    fields["dynamic_type"] = TENSOR_OPTIONS
    fields["is_nullable"] = "false"
    fields["name"] = options.name
    fields["type"] = TENSOR_OPTIONS
    fields["kwarg_only"] = "true"
    return _list_item(fields)


def _returns(f: NativeFunction) -> str:
    items = []
    for position, result in enumerate(f.func.returns):
        name = _return_name(f.func, position)
        items.append(_return(result, name, f.use_const_ref_for_mutable_tensors, f.is_structured_variant))
    return "".join(items)


@cache
def _return(result: Return, name: str, mutable_is_const: bool, is_structured: bool) -> str:
    fields = {
        "dynamic_type": _dynamic_type(result.type, is_structured),
        "name": _string(name),
        "type": _string(returns_type((result,), mutable_is_const)),
    }
    if result.name:
        fields["field_name"] = _string(result.name)
    return _list_item(fields)


def _return_name(func: FunctionSchema, position: int) -> str:
    if func.out:
        return func.out[position].name
    if func.name.inplace:
        return "self"
    name = func.returns[position].name
    if not name:
        return f"result{position}" if len(func.returns) > 1 else "result"
    if any(argument.name == name for argument in func.arguments):
        return f"{name}_return"
    return name


@cache
def _dynamic_type(type: Type, is_structured: bool) -> str:
    """Returns the C++ type of the value itself, with no `optional` around it and no symbolic integers."""
    present = _without_optional(type)
    if present == TENSOR:
        return "at::Tensor"
    return _string(argument_type(present, False, TypeStyle(False, False, is_structured)))


def _without_optional(type: Type) -> Type:
    if type.is_optional and type.elem:
        return type.elem
    return type


def _list_item(fields: Mapping[str, str]) -> str:
    return "\n  - " + "\n    ".join([f"{key}: {value}" for key, value in fields.items()])


def _default(cpp: str) -> str:
    """Returns a C++ default value as YAML. A boolean or a number keeps its type, and anything else becomes a string."""
    if cpp in ("true", "false"):
        return cpp
    if not _NUMBER.fullmatch(cpp):
        return _users_text(cpp) if STRING in cpp else _string(cpp)
    if cpp.lstrip("-").isdigit():
        return cpp
    mantissa, e, exponent = repr(float(cpp)).partition("e")
    if "." not in mantissa:
        mantissa += ".0"  # YAML 1.1 takes `1e-05` for a string.
    return f"{mantissa}{e}{exponent}"


@cache
def _string(text: str) -> str:
    """Returns `text` as a YAML string, with quotes only if it needs them."""
    if _NEEDS_NO_QUOTES.fullmatch(text) and text.lower() not in _YAML_WORDS:
        return text
    return _quoted(text)


def _quoted(text: str) -> str:
    """Returns `text` as a YAML string in quotes. That is a JSON string, with a few more characters escaped."""
    quoted = _to_json(text)
    if text.isascii() and "\x7f" not in text:
        return quoted
    return _NEEDS_ESCAPE_IN_YAML.sub(lambda character: f"\\u{ord(character[0]):04x}", quoted)


def _users_text(text: str) -> str:
    """Returns `text` as a quoted YAML string, in which any `string_view` is hidden by an escape.

    `declarations_file` replaces that type's name throughout the file, and must not change text that a user wrote.
    """
    return _quoted(text).replace(STRING, STRING.replace("_", "\\x5f"))

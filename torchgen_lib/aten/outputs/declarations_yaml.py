"""`Declarations.yaml`, the description of every operator that older tools read.

The text is written directly: a YAML library takes longer over it than all the rest of the generator.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from functools import cache

from torchgen_lib.cpp.conventions import api_overloads, concrete_signature
from torchgen_lib.cpp.literals import default_value
from torchgen_lib.cpp.signature import Parameter
from torchgen_lib.cpp.types import STRING, TENSOR_OPTIONS, TypeStyle, argument_type, returns_type
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument, FunctionSchema, Return
from torchgen_lib.model.types import TENSOR, Type
from torchgen_lib.model.versions import TorchVersion

_PLAIN = re.compile(r"(?:::)?[A-Za-z_](?:[\w<>&,.()\[\]*=?!|-]|:(?=[\w:])| (?=[\w&(*-]))*", re.A)
_NOT_STRINGS = frozenset(("null", "true", "false", "yes", "no", "on", "off", "y", "n"))
_NUMBER = re.compile(r"-?[0-9.][0-9.eE+-]*")
_json = json.JSONEncoder(ensure_ascii=False).encode
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_BOOLEAN = ("false", "true")


def declarations(functions: Iterable[NativeFunction], version: TorchVersion) -> str:
    return "".join(map(_entry, functions)).replace(STRING, version.string_type) or "[]\n"


def _entry(f: NativeFunction) -> str:
    func = f.func
    sig = concrete_signature(f)
    fields = {a.name: r.name for a, r in zip(func.out, func.returns, strict=False)}
    roles = ["positional"] * len(func.positional) + ["keyword"] * len(func.keyword_only) + ["out"] * len(func.out)
    described = {
        a.name: _argument(a, p.type, role, fields.get(a.name), f.is_structured_variant)
        for a, p, role in zip(func.arguments, sig.parameters, roles, strict=True)
    }
    convenient = api_overloads(f)[0]
    is_method = "method" in f.variants
    return f"""\
- name: {_string(convenient.name)}
  operator_name: {_string(func.name.name)}
  overload_name: {_string(func.name.overload_name)}
  manual_kernel_registration: {_BOOLEAN[f.manual_kernel_registration]}
  category_override: {_string(f.category_override or "")}
  schema_string: {_verbatim(f"{f.namespace}::{func}")}
  arguments:{"".join([described.get(p.name) or _options(p) for p in convenient.signature.parameters]) or " []"}
  schema_order_cpp_signature: {_quoted(sig.function_type)}
  schema_order_arguments:{"".join(described.values()) or " []"}
  method_of: [Type{", Tensor" * is_method}{", namespace" * ("function" in f.variants)}]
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


def _item(fields: dict[str, str | None]) -> str:
    return "\n  - " + "\n    ".join([f"{key}: {value}" for key, value in fields.items() if value is not None])


@cache
def _argument(argument: Argument, cpp_type: str, role: str, field_name: str | None, list_ref: bool) -> str:
    name, type, default, annotation = argument
    listed = type.elem if type.is_optional else type
    size = listed.size if listed and type.base != "bool" else None
    return _item(
        {
            "annotation": _string(str(annotation)) if annotation else "null",
            "default": _default(default_value(default, type, False)) if default is not None else None,
            "dynamic_type": _dynamic_type(type, list_ref),
            "is_nullable": _BOOLEAN["?" in type.text],
            "name": _string(name),
            "type": _string(cpp_type),
            "size": str(size) if size else None,
            "kwarg_only": "true" if role == "keyword" else None,
            "output": "true" if role == "out" else None,
            "allocate": "true" if role == "out" else None,
            "field_name": field_name and _string(field_name),
        }
    )


def _options(options: Parameter) -> str:
    default = options.declared.partition("=")[2]
    return _item(
        {
            "annotation": "null",
            "default": _string(default) if default else None,
            "dynamic_type": TENSOR_OPTIONS,
            "is_nullable": "false",
            "name": options.name,
            "type": TENSOR_OPTIONS,
            "kwarg_only": "true",
        }
    )


def _returns(f: NativeFunction) -> str:
    style = (f.use_const_ref_for_mutable_tensors, f.is_structured_variant)
    return "".join([_return(r, _return_name(f.func, i), *style) for i, r in enumerate(f.func.returns)])


@cache
def _return(result: Return, name: str, const_mutable: bool, list_ref: bool) -> str:
    return _item(
        {
            "dynamic_type": _dynamic_type(result.type, list_ref),
            "name": _string(name),
            "type": _string(returns_type((result,), const_mutable)),
            "field_name": result.name and _string(result.name),
        }
    )


def _return_name(func: FunctionSchema, index: int) -> str:
    if func.name.inplace or func.out:
        return func.out[index].name if func.out else "self"
    if name := func.returns[index].name:
        return f"{name}_return" if name in [a.name for a in func.arguments] else name
    return f"result{index}" if len(func.returns) > 1 else "result"


@cache
def _dynamic_type(type: Type, list_ref: bool) -> str:
    present = type.elem if type.elem and type.is_optional else type
    return (
        "at::Tensor" if present == TENSOR else _string(argument_type(present, False, TypeStyle(False, False, list_ref)))
    )


def _default(value: str) -> str:
    """Booleans and numbers stand as such; anything else is its C++ text."""
    if not _NUMBER.fullmatch(value):
        return value if value in _BOOLEAN else _verbatim(value) if STRING in value else _string(value)
    if value.lstrip("-").isdigit():
        return value
    mantissa, e, exponent = repr(float(value)).partition("e")
    return f"{mantissa}{'.0' * ('.' not in mantissa)}{e}{exponent}"  # YAML 1.1 needs the point.


def _quoted(text: str) -> str:
    """A JSON string is a YAML string too, but for a few characters."""
    return _json(text) if text.isascii() and "\x7f" not in text else _NOT_IN_YAML.sub(_escape, _json(text))


def _escape(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"


def _verbatim(text: str) -> str:
    """Quoted, so that it is not taken for the C++ type whose spelling depends on the version."""
    return _quoted(text).replace(STRING, STRING.replace("_", "\\x5f"))


@cache
def _string(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.lower() not in _NOT_STRINGS:
        return text
    return _quoted(text)

"""Values as C++ source."""

from __future__ import annotations

import re

from torchgen_lib.model.schema_parser import list_items
from torchgen_lib.model.types import Type

_NAMED = {
    "True": "true",
    "False": "false",
    "Mean": "at::Reduction::Mean",
    "long": "at::kLong",
    "float": "at::kFloat",
    "strided": "at::kStrided",
    "contiguous_format": "c10::MemoryFormat::Contiguous",
}
_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', **{code: f"\\{code:03o}" for code in range(32)}}
_REQUOTED = {"\\'": "'", '"': '\\"'}


def string_literal(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def default_value(default: str, type: Type, symint: bool) -> str:
    """A schema's default, as the default argument of a parameter of this type."""
    if default == "None":
        return "{}" if type.text == "Tensor?" else "::std::nullopt"
    if default[0] == "'":
        return '"' + re.sub(r'\\.|"', lambda match: _REQUOTED.get(match[0], match[0]), default[1:-1]) + '"'
    if default[0] == "[":
        items = list_items(default)
        return "{" + ",".join(default_value(item, Type(type.base, type.base), symint) for item in items) + "}"
    # A SymIntArrayRef can refer to one SymInt, but not to a plain integer.
    if symint and type.base == "SymInt" and "[" in type.text:
        return f"c10::SymInt({default})"
    return _NAMED.get(default, default)

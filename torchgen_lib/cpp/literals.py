"""Strings and the default values of schemas, written as C++."""

from __future__ import annotations

import re

from torchgen_lib.model.schema_parser import list_items
from torchgen_lib.model.types import Type, base_type

_NAMED_DEFAULTS = {
    "True": "true",
    "False": "false",
    "Mean": "at::Reduction::Mean",
    "long": "at::kLong",
    "float": "at::kFloat",
    "strided": "at::kStrided",
    "contiguous_format": "c10::MemoryFormat::Contiguous",
}
_OCTAL_ESCAPES = {code: f"\\{code:03o}" for code in range(32)}
_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', **_OCTAL_ESCAPES}
_NEEDS_ESCAPE = re.compile(r'[\\"\x00-\x1f]')
# Between double quotes, a single quote needs no backslash and a double quote needs one.
_REQUOTED = {"\\'": "'", '"': '\\"'}


def string_literal(text: str) -> str:
    """Returns `text` as a C++ string literal, with its quotes."""
    if _NEEDS_ESCAPE.search(text):  # `translate` is slow, even if it changes nothing.
        text = text.translate(_ESCAPES)
    return f'"{text}"'


def default_value(default: str, type: Type, symint: bool) -> str:
    """Returns a schema's default as a C++ default argument: `{0,1}` for `[0,1]`, or `::std::nullopt` for `None`."""
    if default == "None":
        return "{}" if type.text == "Tensor?" else "::std::nullopt"
    if default.startswith("'"):
        return _with_double_quotes(default)
    if default.startswith("["):
        items = [default_value(item, base_type(type.base), symint) for item in list_items(default)]
        return "{" + ",".join(items) + "}"
    if symint and type.base == "SymInt" and "[" in type.text:
        # This is a list whose default is one number. A SymIntArrayRef can refer to one SymInt, but not to an integer.
        return f"c10::SymInt({default})"
    return _NAMED_DEFAULTS.get(default, default)


def _with_double_quotes(single_quoted: str) -> str:
    """Returns a schema's `'text'` as C++'s `"text"`. Only the escapes of quotes change."""
    inside = re.sub(r'\\.|"', lambda match: _REQUOTED.get(match[0], match[0]), single_quoted[1:-1])
    return f'"{inside}"'

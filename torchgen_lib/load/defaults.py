"""Says which default values each type of argument takes."""

from __future__ import annotations

import re
from typing import NamedTuple

from torchgen_lib.model.schema_parser import list_items
from torchgen_lib.model.types import Type


class _Literal(NamedTuple):
    pattern: re.Pattern[str]
    description: str


_DIGITS = r"-?(?:0|[1-9][0-9]*)"
_DECIMAL = r"-?(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|-?[0-9]+[eE][-+]?[0-9]+"
_INTEGER = _Literal(re.compile(_DIGITS), "an integer")
_NUMBER = _Literal(re.compile(f"{_DIGITS}|{_DECIMAL}"), "a number")
_LITERALS = {
    "int": _INTEGER,
    "SymInt": _INTEGER,
    "DeviceIndex": _INTEGER,
    "float": _NUMBER,
    "Scalar": _NUMBER,
    "str": _Literal(re.compile(r"""["'].*"""), "a quoted string"),
}
_NAMED_DEFAULTS = {
    "bool": ("True", "False"),
    "SymBool": ("True", "False"),
    "Scalar": ("True", "False"),
    "int": ("Mean",),
    "ScalarType": ("long", "float"),
    "Layout": ("strided",),
    "MemoryFormat": ("contiguous_format",),
}


def is_valid_default(default: str, type: Type) -> bool:
    """True if an argument of this type can have this default, as it is written in the schema."""
    if type.elem is None:
        if default in _NAMED_DEFAULTS.get(type.base, ()):
            return True
        return type.base in _LITERALS and _LITERALS[type.base].pattern.fullmatch(default) is not None
    if type.is_optional:
        return default == "None" or is_valid_default(default, type.elem)
    if default[0] == "[":
        items = list_items(default)
        # In C++ a list of bool is an array of its size.
        if type.base == "bool" and len(items) != type.size:
            return False
        return all(is_valid_default(item, type.elem) for item in items)
    # One number stands for every item of a sized list.
    return type.size is not None and type.base in ("int", "SymInt") and is_valid_default(default, type.elem)


def describe_defaults(type: Type) -> str:
    """Returns a sentence for an error message that says which defaults the type takes."""
    choices = []
    if type.is_optional:
        choices.append("None")
    if "[" in type.text:
        items = f"{type.size} items" if type.base == "bool" and type.size else "items"
        choices.append(f"a list in brackets whose {items} are each a default of {type.base}")
    else:
        if type.base in _LITERALS:
            choices.append(_LITERALS[type.base].description)
        choices += _NAMED_DEFAULTS.get(type.base, ())
    if not choices:
        return f"{type} takes no default; write `{type}?` with the default None"
    return f"the default of {type} is {' or '.join(choices)}"

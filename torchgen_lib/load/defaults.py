"""Which default values each type takes."""

from __future__ import annotations

import re

from torchgen_lib.model.schema_parser import list_items
from torchgen_lib.model.types import Type

_INTEGER = r"-?(?:0|[1-9][0-9]*)"
_NUMBER = rf"{_INTEGER}|-?(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|-?[0-9]+[eE][-+]?[0-9]+"
_LITERALS = {
    "int": (re.compile(_INTEGER), "an integer"),
    "SymInt": (re.compile(_INTEGER), "an integer"),
    "DeviceIndex": (re.compile(_INTEGER), "an integer"),
    "float": (re.compile(_NUMBER), "a number"),
    "Scalar": (re.compile(_NUMBER), "a number"),
    "str": (re.compile(r"""["'].*"""), "a quoted string"),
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
    if type.elem is None:
        literal = _LITERALS.get(type.base)
        return default in _NAMED_DEFAULTS.get(type.base, ()) or bool(literal and literal[0].fullmatch(default))
    if type.is_optional:
        return default == "None" or is_valid_default(default, type.elem)
    if default[0] == "[":
        items = list_items(default)
        # In C++ a list of bool is an array of its size.
        fits = type.base != "bool" or len(items) == type.size
        return fits and all(is_valid_default(item, type.elem) for item in items)
    # One number stands for every item of a sized list.
    return type.size is not None and type.base in ("int", "SymInt") and is_valid_default(default, type.elem)


def describe_defaults(type: Type) -> str:
    choices = []
    if type.is_optional:
        choices.append("None")
    if "[" in type.text:
        items = f"{type.size} items" if type.base == "bool" and type.size else "items"
        choices.append(f"a list in brackets whose {items} are each a default of {type.base}")
    else:
        choices += [_LITERALS[type.base][1]] if type.base in _LITERALS else []
        choices += _NAMED_DEFAULTS.get(type.base, ())
    if not choices:
        return f"{type} takes no default; write `{type}?` with the default None"
    return f"the default of {type} is {' or '.join(choices)}"

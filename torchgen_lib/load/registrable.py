"""What PyTorch's own parser of schemas refuses or misreads. A refusal would abort the process as the code loads."""

from __future__ import annotations

import re
import sys

from torchgen_lib.model.schema_parser import list_items, string_value
from torchgen_lib.model.types import Type

MOST_ARGUMENTS = 64
"""The dispatcher keeps a bit for each."""

_WORDS = "and as assert break continue def del elif else for global if import in is not or pass raise return while with"
SCHEMA_KEYWORDS = frozenset((*_WORDS.split(), "Ellipsis", "False", "None", "NoneType", "True"))

_LISTS_WITH_DEFAULTS = re.compile(r"(int|SymInt|float|bool)\[\d*\]")
_SIZED_INSIDE = re.compile(r"\d\]\??\[")
_NUMBER = re.compile(r"-?([0-9.]+)([eE].*)?")


def is_readable_type(type: Type) -> bool:
    """A C++ generator may always be undefined, so no kernel matches a schema whose Generator is not optional."""
    is_bare_generator = type.base == "Generator" and not type.text.startswith("Generator?")
    return type.base != "DimVector" and not is_bare_generator and not _SIZED_INSIDE.search(type.text)


def default_problem(default: str, type: Type) -> str | None:
    """Why PyTorch cannot read a default that is right for its type."""
    if default == "None":
        return None
    if type.base == "SymBool" or ("[" in type.text and not _LISTS_WITH_DEFAULTS.fullmatch(type.text)):
        return f"it reads no default of {type} but None" if type.is_optional else f"it reads no default of {type}"
    if type.base == "str":
        return _string_problem(default)
    if type.is_list and default == "Mean":
        return "write the list out, in brackets"
    return next(filter(None, (_number_problem(item, type) for item in list_items(default))), None)


def _string_problem(default: str) -> str | None:
    try:
        return "a string cannot hold the character 0" if "\0" in string_value(default) else None
    except UnicodeError:
        return "its octal escapes must spell UTF-8"
    except ValueError:
        return r"write a backslash as \\; the other escapes are \' \" \a \b \f \n \t \v and three octal digits"


def _number_problem(text: str, type: Type) -> str | None:
    number = _NUMBER.fullmatch(text)
    if number is None:
        return None
    digits, exponent = number.groups()
    if "." not in digits and not exponent:
        if type.text == "float?":
            return f"it would pass an integer to the kernel; write {text}.0"
        bits = 7 if type.base == "DeviceIndex" else 63
        # C++ has no literal for the lowest integer.
        fits = len(digits) < 20 and int(digits) < 2**bits
        return None if fits else f"an integer lies within 2**{bits} - 1 of zero"
    if (type.base == "Scalar" or type.text == "float?") and "." not in digits and exponent[0] == "E":
        return f"it would take this for {text.partition('E')[0]}; write {text.lower()}"
    if digits.strip("0.") and not sys.float_info.min <= abs(float(text)) <= sys.float_info.max:
        return "the number is beyond the range of a double"
    return None

"""Finds what PyTorch's own schema parser would refuse or misread. A refusal aborts the process as the library loads."""

from __future__ import annotations

import re

from torchgen_lib.model.default_values import UnreadableDefault, read_default
from torchgen_lib.model.schema_parser import list_items
from torchgen_lib.model.types import Type

MOST_ARGUMENTS = 64
"""The most arguments that an operator can have. The dispatcher keeps one bit for each."""

_WORDS = """\
    and as assert break class continue def del elif else for global if import in is not or pass raise return while
    with"""
SCHEMA_KEYWORDS = frozenset((*_WORDS.split(), "Ellipsis", "False", "None", "NoneType", "True"))

_LISTS_WITH_DEFAULTS = re.compile(r"(int|SymInt|float|bool)\[\d*\]")
_LIST_OF_SIZED_LISTS = re.compile(r"\d\]\??\[")
_NUMBER = re.compile(r"-?([0-9.]+)([eE].*)?")


def is_readable_type(type: Type) -> bool:
    """True if PyTorch can register an operator of ATen that has this type in its schema."""
    if type.base == "Generator" and not type.text.startswith("Generator?"):
        return False  # In C++ a generator is always optional, so no kernel would match this schema.
    return type.base != "DimVector" and not _LIST_OF_SIZED_LISTS.search(type.text)


def default_problem(default: str, type: Type) -> str | None:
    """Returns why PyTorch's parser would refuse or misread a default that suits its type, or None if it would not."""
    if default == "None":
        return None
    if type.base == "SymBool" or ("[" in type.text and not _LISTS_WITH_DEFAULTS.fullmatch(type.text)):
        return f"it reads no default of {type} but None" if type.is_optional else f"it reads no default of {type}"
    if type.base != "str":
        for item in list_items(default):
            if problem := _number_problem(item, type):
                return problem
    try:
        read_default(default, type)
    except UnreadableDefault as error:
        return str(error)
    return None


def _number_problem(text: str, type: Type) -> str | None:
    number = _NUMBER.fullmatch(text)
    if number is None:
        return None
    digits, exponent = number.groups()
    is_integer = "." not in digits and not exponent
    if is_integer:
        if type.text == "float?":
            return f"it would pass an integer to the kernel; write {text}.0"
        bits = 7 if type.base == "DeviceIndex" else 63
        # C++ has no literal for the lowest integer.
        fits = len(digits) < 20 and int(digits) < 2**bits
        return None if fits else f"an integer lies within 2**{bits} - 1 of zero"
    if (type.base == "Scalar" or type.text == "float?") and "." not in digits and exponent[0] == "E":
        return f"it would take this for {text.partition('E')[0]}; write {text.lower()}"
    return None

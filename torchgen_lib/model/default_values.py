"""The value that PyTorch's parser gives a default. It reads the text by the argument's type, but hardly checks it."""

from __future__ import annotations

import re
import sys

from torchgen_lib.model.schema_parser import STRING, list_items, string_value
from torchgen_lib.model.types import Type

Constant = bool | int | float | complex | str | None
Default = Constant | list[Constant]

_SMALL_INTEGERS = {f"{kind.lower()}{bits}": f"{kind}{bits}" for kind in ("UInt", "Int") for bits in range(1, 8)}
# In the order of PyTorch's enum, whose numbers the defaults are.
_DTYPES = {
    "uint8": "Byte",
    "int8": "Char",
    "int16 short": "Short",
    "int32 int": "Int",
    "int64 long": "Long",
    "float16 half": "Half",
    "float32 float": "Float",
    "float64 double": "Double",
    "complex32 chalf": "ComplexHalf",
    "complex64 cfloat complex": "ComplexFloat",
    "complex128 cdouble": "ComplexDouble",
    "bool": "Bool",
    "qint8": "QInt8",
    "quint8": "QUInt8",
    "qint32": "QInt32",
    "bfloat16": "BFloat16",
    "quint4x2": "QUInt4x2",
    "quint2x4": "QUInt2x4",
    **{f"bits{shape}": f"Bits{shape}" for shape in ("1x8", "2x4", "4x2", "8", "16")},
    **{f"float8_{format}": f"Float8_{format}" for format in ("e5m2", "e4m3fn", "e5m2fnuz", "e4m3fnuz")},
    **{f"uint{bits}": f"UInt{bits}" for bits in (16, 32, 64)},
    **_SMALL_INTEGERS,
    "float8_e8m0fnu": "Float8_e8m0fnu",
    "float4_e2m1fn_x2": "Float4_e2m1fn_x2",
}
PYTHON_DTYPES = tuple(names.split()[0] for names in _DTYPES)
"""The name of each dtype in `torch`, by its number."""
CPP_DTYPES = tuple(_DTYPES.values())
"""The name of each dtype in `at::ScalarType`, by its number."""

_DTYPE_NUMBERS = {name: number for number, names in enumerate(_DTYPES) for name in names.split()}
_DTYPE_NUMBERS["bit"] = _DTYPE_NUMBERS["uint1"]
# Any type takes these names.
_NAMED: dict[str, Constant] = {
    "True": True,
    "False": False,
    "None": None,
    "Mean": 1,
    "strided": 0,
    "contiguous_format": 0,
    **{name: _DTYPE_NUMBERS[name] for name in ("float", "complex", "long")},
}

_INTEGER_TYPES = ("int", "SymInt", "DeviceIndex", "ScalarType", "Layout", "MemoryFormat", "ConstQuantizerPtr")
_TYPES_OF_CONSTANTS = (*_INTEGER_TYPES, "float", "complex", "bool", "str", "Scalar")
VALUE_CLASSES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(_INTEGER_TYPES, (int,)),
    **dict.fromkeys(("bool", "SymBool"), (bool,)),
    **dict.fromkeys(("str", "Device"), (str,)),
    "float": (float,),
    "complex": (complex,),
    "Scalar": (bool, int, float, complex),
}
"""The classes of the values that suit each base type."""
_ITEM_CLASSES = {**dict.fromkeys(_INTEGER_TYPES, int), "float": float, "complex": complex, "bool": bool}

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_HEXADECIMAL = r"0[xX](?:[0-9a-fA-F]+(?:\.[0-9a-fA-F]*)?|\.[0-9a-fA-F]+)(?:[pP][-+]?[0-9]+)?"
_REAL = re.compile(rf"-?(?:(?P<hexadecimal>{_HEXADECIMAL})|{_DECIMAL})")
_NUMBER = re.compile(rf"{_REAL.pattern}j?")
_DEVICE_TYPES = "cpu cuda ipu xpu mkldnn opengl opencl ideep hip ve fpga maia xla lazy vulkan mps meta hpu mtia"
_DEVICE = re.compile(rf"(?:{_DEVICE_TYPES.replace(' ', '|')}|privateuseone)(?::(?:0|[1-9][0-9]{{0,8}}))?")


class UnreadableDefault(ValueError):
    """PyTorch's parser refuses a default. The message says what it would take."""


def read_default(default: str, type: Type) -> Default:
    """Returns the value that PyTorch gives a default of this type, or raises `UnreadableDefault`."""
    if type.is_optional or (type.base == "Union" and type.elem is None and _is_optional_union(type)):
        if default.startswith("["):
            raise UnreadableDefault(f"it reads no list as the default of {type}; write None")
        return _constant(default, f"{type.base}?", names_dtypes=type.text == "ScalarType?")
    if type.elem is not None:
        return _list(default, type.elem, type.size)
    if type.base in _TYPES_OF_CONSTANTS:
        return _constant(default, type.base, names_dtypes=type.base == "ScalarType")
    if type.base == "Device":
        if not re.fullmatch(STRING, default) or not _DEVICE.fullmatch(_string(default)):
            raise UnreadableDefault("write a device in quotes, such as 'cpu' or 'cuda:0'")
        return _string(default)
    if type.base not in ("Tensor", "Generator", "Quantizer"):
        raise UnreadableDefault(f"it reads no default of {type}; write `{type}?` with the default None")
    if default != "None":
        raise UnreadableDefault(f"it reads no default of {type} but None")
    return None


def is_of_type(value: Default, type: Type) -> bool:
    """True if PyTorch can pass a value that `read_default` gave to a C++ kernel, as an argument of this type."""
    if type.base not in VALUE_CLASSES and type.base != "Tensor":
        return True
    if value is None:
        return type.is_optional
    if isinstance(value, list):
        return True  # Its items were checked as they were read.
    if "[" in type.text or type.text == "Device?":
        return False  # For these, PyTorch keeps the bare number or string.
    return value.__class__ in VALUE_CLASSES.get(type.base, ())


def spelt_number(default: str) -> float | complex | None:
    """Returns the number that a default means to a reader. It is None for what is no number."""
    if not _NUMBER.fullmatch(default):
        return None
    if re.fullmatch(r"-?[0-9]{1,20}", default):
        return int(default)
    try:
        value = _real(default)
    except UnreadableDefault:
        value = float("inf")
    return complex(0, value) if default.endswith("j") else value


def _is_optional_union(type: Type) -> bool:
    """True for `Union(int, None)`, which PyTorch takes for `int?`."""
    members = _members(type)
    return "None" in members and len(members) == 2


def _members(type: Type) -> set[str]:
    """Returns the types that a value may have. PyTorch merges a union or an optional into the union that holds it."""
    if type.is_optional and type.elem is not None:
        return {"None", *_members(type.elem)}
    if type.base != "Union" or type.elem is not None:
        return {type.text}
    members = set()
    for part in type.parts:
        members.update(_members(part))
    return members


def _list(default: str, element: Type, size: int | None) -> list[Constant]:
    if element.text not in _ITEM_CLASSES:
        raise UnreadableDefault("it reads a default only for a list of numbers or of bool")
    if default.startswith("["):
        return [_item(item, element) for item in list_items(default)]
    if size is None or (default[0].isalpha() and default not in ("True", "False")):
        raise UnreadableDefault("write the list out, in brackets")
    return [_item(default, element)] * size


def _item(text: str, element: Type) -> Constant:
    value = _constant(text, element.base, names_dtypes=element.base == "ScalarType")
    if value.__class__ is not _ITEM_CLASSES[element.base]:
        raise UnreadableDefault(f"{text} is not an item for a list of {element}")
    return value


def _constant(text: str, base: str, names_dtypes: bool) -> Constant:
    if text in _NAMED:
        return _NAMED[text]
    if names_dtypes and text in _DTYPE_NUMBERS:
        return _DTYPE_NUMBERS[text]
    if text.startswith(("'", '"')):
        return _string(text)
    if not _NUMBER.fullmatch(text):
        raise UnreadableDefault(_advice_on_name(base.removesuffix("?"), names_dtypes))

    if base == "complex" or text.endswith("j"):
        return complex(0, _real(text[:-1]))  # It drops the last character, which it takes for the `j`.
    if base == "float" or "." in text or "e" in text:
        return _real(text)
    return _integer(text)


def _advice_on_name(base: str, names_dtypes: bool) -> str:
    """Returns what to write in place of a word that PyTorch does not know."""
    if names_dtypes:
        return "write a dtype such as float16"
    if base == "Layout":
        return "the only layout that it knows by name is strided"
    if base == "MemoryFormat":
        return "the only format that it knows by name is contiguous_format; channels_last has the number 2"
    return "it takes a number, a quoted string, None, True or False"


def _string(text: str) -> str:
    try:
        value = string_value(text)
    except UnicodeError:
        raise UnreadableDefault("its octal escapes must spell UTF-8") from None
    except ValueError:
        help = r"write a backslash as \\; the other escapes are \' \" \a \b \f \n \t \v and three octal digits"
        raise UnreadableDefault(help) from None
    if "\0" in value:
        raise UnreadableDefault("a string cannot hold the character 0")
    return value


def _real(text: str) -> float:
    """Returns the number with which the text starts, as C's `strtod` does."""
    number = _REAL.match(text)
    if number is None:
        raise UnreadableDefault("a complex default is an imaginary number, such as 2j")
    try:
        value = float.fromhex(number[0]) if number["hexadecimal"] else float(number[0])
    except OverflowError:
        value = float("inf")
    mantissa = re.split("[pP]" if number["hexadecimal"] else "[eE]", number[0])[0]
    is_zero = not mantissa.strip("-0.xX")
    if not is_zero and not sys.float_info.min <= abs(value) <= sys.float_info.max:
        raise UnreadableDefault("the number is beyond the range of a double")
    return value


def _integer(text: str) -> int:
    """Returns the decimal digits with which the text starts. So `0xFF` is 0, and `1E3` is 1."""
    digits = re.split("[xXE]", text.removeprefix("-"))[0].lstrip("0") or "0"
    largest = 2**63 if text.startswith("-") else 2**63 - 1
    if len(digits) > 19 or int(digits) > largest:
        raise UnreadableDefault("an integer has 64 bits")
    return -int(digits) if text.startswith("-") else int(digits)

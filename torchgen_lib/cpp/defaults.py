"""An argument's default as a C++ default argument."""

from __future__ import annotations

from torchgen_lib.cpp.literals import default_value, string_literal
from torchgen_lib.cpp.types import BOOL_LIST, is_boxed
from torchgen_lib.load.defaults import is_valid_default
from torchgen_lib.load.registrable import default_problem
from torchgen_lib.model.default_values import CPP_DTYPES, VALUE_CLASSES, Constant, read_default
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import TENSOR, Type


def default_argument(argument: Argument, symint: bool, fills_lists: bool = False) -> str | None:
    """Returns the C++ default, or None if the argument has none, or has one that is not of its type.

    `TypeStyle` describes the two switches.
    """
    default, type = argument.default, argument.type
    if default is None:
        return None
    if is_boxed(type):
        return "{}" if default == "None" else None
    is_filled = fills_lists and type.is_list and not default.startswith("[")
    if is_valid_default(default, type) and not default_problem(default, type) and not is_filled:
        return default_value(default, type, symint)  # These are the defaults of ATen, which keep their spelling.

    value = read_default(default, type)
    if value is None:
        return "{}" if type == TENSOR and not argument.is_write else None
    if isinstance(value, list):
        return _list(value, type)
    return None if "[" in type.text else _constant(value, type.base)


def _list(values: list[Constant], type: Type) -> str | None:
    items = [_constant(value, type.base) for value in values]
    if None in items:
        return None
    braced = "{" + ",".join(map(str, items)) + "}"
    if type.base != "bool":
        return braced
    if type.size:
        return braced if len(items) == type.size else None
    return f"{BOOL_LIST}({braced})" if items else f"{BOOL_LIST}()"


def _constant(value: Constant, base: str) -> str | None:
    is_whole_float = base == "float" and type(value) is int  # As in `float? x=1`, which C++ converts.
    if type(value) not in VALUE_CLASSES.get(base, ()) and not is_whole_float:
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f"at::Device({string_literal(value)})" if base == "Device" else string_literal(value)
    assert value is not None
    if isinstance(value, complex) or base == "complex":
        return f"c10::complex<double>({float(value.real)!r}, {float(value.imag)!r})"
    if isinstance(value, float) or base == "float":
        return repr(float(value))
    if base == "ScalarType" and 0 <= value < len(CPP_DTYPES):
        return f"at::ScalarType::{CPP_DTYPES[value]}"
    if base in ("ScalarType", "Layout", "MemoryFormat"):
        return f"static_cast<at::{base}>({value})" if 0 <= value < 128 else None
    return "INT64_MIN" if value == -(2**63) else str(value)

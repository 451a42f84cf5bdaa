"""Writes a description's expression as C++. `d` is the namespace of `detail/described_values.h`.

Every integer is a `d::Int`, which may be symbolic, so that one function serves real tensors and meta tensors.
"""

from __future__ import annotations

from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.library.described.names import LocalNames
from torchgen_lib.model.results import (
    BOOL,
    DEVICE,
    DEVICES,
    DTYPE,
    DTYPES,
    FLOAT,
    INT,
    INTS,
    MEMORY_FORMAT,
    MEMORY_FORMATS,
    STR,
    TENSOR,
    Expression,
)

_TYPES = {
    INT: "d::Int",
    FLOAT: "d::Float",
    BOOL: "d::Bool",
    STR: "std::string_view",
    TENSOR: "at::Tensor",
    DTYPE: "at::ScalarType",
    DEVICE: "at::Device",
    MEMORY_FORMAT: "at::MemoryFormat",
    INTS: "d::list",
}
# Floats use C++'s operators. Integers use these functions, which raise an error where C++ would wrap around.
_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply"}
_COMPARISONS = {"==": "sym_eq", "!=": "sym_ne", "<": "sym_lt", "<=": "sym_le", ">": "sym_gt", ">=": "sym_ge"}
# Any other operation is the function of its name in `d`.
_FORMATS = {
    "shape": "{0}.sym_sizes()",
    "strides": "{0}.sym_strides()",
    "size": "{0}.sym_size({1})",
    "stride": "{0}.sym_stride({1})",
    "numel": "{0}.sym_numel()",
    "dim": "d::Int({0}.dim())",
    "element_size": "d::Int({0}.element_size())",
    "dtype": "{0}.scalar_type()",
    "device": "{0}.device()",
    "is_floating_point": "{0}.is_floating_point()",
    "is_contiguous": "{0}.is_contiguous()",
    "default_dtype": "c10::get_default_dtype_as_scalartype()",
    "promote_types": "c10::promoteTypes({0}, {1})",
    "is None": "d::is_none({0})",
    "not": "d::negation({0})",
    "and": "d::both({0}, [&] {{ return {1}; }})",
    "or": "d::either({0}, [&] {{ return {1}; }})",
    "/": "d::divide({0}, {1})",
    "//": "d::floor_divide({0}, {1})",
    "%": "d::modulo({0}, {1})",
    "**": "d::power({0}, {1})",
    "float": "d::to_float({0})",
}


class CppExpressions:
    """Writes the expressions of one function."""

    def __init__(self, names: LocalNames) -> None:
        self._names = names

    def text(self, e: Expression) -> str:
        operation = e.operation
        if operation == "constant":
            return _constant(e)
        if operation == "argument":
            return self._names.argument(e.text)
        if operation == "variable":
            return self._names.variable(e.text)
        if operation in _ARITHMETIC and e.type == FLOAT:
            return f"{self._number(e.operands[0])} {operation} {self._number(e.operands[1])}"
        if operation in _COMPARISONS:
            return f"{self._number(e.operands[0])}.{_COMPARISONS[operation]}({self._number(e.operands[1])})"

        operands = [self.text(operand) for operand in e.operands]
        if operation in _ARITHMETIC:
            return f"d::{_ARITHMETIC[operation]}({', '.join(operands)})"
        if operation == "given":
            return f"d::given({operands[0]}, {string_literal(e.text)})"
        if operation == "if":
            type = _TYPES[e.type]
            return f"(d::holds({operands[0]}) ? {type}({operands[1]}) : {type}({operands[2]}))"
        if operation == "for":
            value = f"[&]([[maybe_unused]] const auto& {self._names.variable(e.text)}) {{ return {operands[1]}; }}"
            return f"d::map<{_TYPES[e.operands[1].type]}>({operands[0]}, {value})"
        if operation in ("size", "stride") and e.operands[1].operation != "constant":
            operands[1] = f"d::concrete({operands[1]})"
        if operation in _FORMATS:
            return _FORMATS[operation].format(*operands)
        return f"d::{operation}({', '.join(operands)})"

    def _number(self, e: Expression) -> str:
        """Returns an operand of a C++ operator, which must be of the class `d::Int` or `d::Float`."""
        if e.operation in ("constant", "argument", "variable", "given", "item"):
            return f"{_TYPES[e.type]}({self.text(e)})"
        if e.operation in _ARITHMETIC and e.type == FLOAT:
            return f"({self.text(e)})"
        return self.text(e)


def _constant(e: Expression) -> str:
    if e.type == BOOL:
        return e.text.lower()
    if e.type == STR:
        return f"std::string_view({string_literal(e.text)})"
    if e.type == DTYPE:
        return f"at::ScalarType::{DTYPES[e.text]}"
    if e.type == DEVICE:
        return f"at::Device(at::k{DEVICES[e.text]})"
    if e.type == MEMORY_FORMAT:
        return f"at::MemoryFormat::{MEMORY_FORMATS[e.text]}"
    return e.text

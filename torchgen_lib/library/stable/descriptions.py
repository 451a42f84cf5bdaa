"""Writes the expressions of `results` and `checks` for the stable ABI, where every number is a plain one.

The functions around them are those of `described/cpp.py`. Here `d` is the namespace of `stable/described_values.h`.
"""

from __future__ import annotations

from torchgen_lib.library.described.cpp_expressions import CppExpressions
from torchgen_lib.model.results import DEVICE, DEVICES, FLOAT, TENSOR, Expression

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_FORMATS = {
    "shape": "{0}.sizes()",
    "strides": "{0}.strides()",
    "size": "d::size({0}, {1})",
    "stride": "d::stride({0}, {1})",
    "numel": "{0}.numel()",
    "dtype": "stable::dtype_of({0})",
    "device": "stable::device_of({0})",
    "is_floating_point": "d::is_floating_point({0})",
    "default_dtype": "d::default_dtype()",
    "promote_types": "d::promote_types({0}, {1})",
}


class StableExpressions(CppExpressions):
    """Writes what `torch::stable::Tensor` and `int64_t` spell otherwise than `at::Tensor` and `c10::SymInt` do."""

    def text(self, e: Expression) -> str:
        operation = e.operation
        if operation == "constant" and e.type == DEVICE:
            return f"torch::stable::Device(torch::headeronly::DeviceType::{DEVICES[e.text]})"
        if operation in _COMPARISONS:
            return f"({self._number(e.operands[0])} {operation} {self._number(e.operands[1])})"
        if operation == "*" and e.type == FLOAT:
            return f"d::multiply_floats({', '.join(map(self.text, e.operands))})"
        if operation in _FORMATS:
            return _FORMATS[operation].format(*map(self.text, e.operands))
        if operation == "if" and e.type in (TENSOR, DEVICE):
            return "({} ? {} : {})".format(*map(self.text, e.operands))
        if operation == "for":
            items, value = map(self.text, e.operands)
            item = self._names.variable(e.text)
            return f"d::map({items}, [&]([[maybe_unused]] const auto& {item}) {{ return {value}; }})"
        return super().text(e)

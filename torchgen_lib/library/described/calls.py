"""The functions, and a tensor's methods and attributes, that an expression can use."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, NamedTuple

from torchgen_lib.library.described.arithmetic import ONE, ZERO, of_integers
from torchgen_lib.library.described.typing_rules import Misuse, item_type
from torchgen_lib.model.results import BOOL, DEVICE, DTYPE, FLOAT, INT, INTS, SIZE, SIZES, TENSOR, Expression
from torchgen_lib.support.diagnostics import did_you_mean

if TYPE_CHECKING:
    from torchgen_lib.library.described.expressions import ExpressionReader


class _Function(NamedTuple):
    operation: str
    parameters: tuple[str, ...]
    result: str


_ATTRIBUTES = {
    "shape": _Function("shape", (), INTS),
    "ndim": _Function("dim", (), INT),
    "dtype": _Function("dtype", (), DTYPE),
    "device": _Function("device", (), DEVICE),
}
# Each name has one function for each number of arguments that it takes.
_METHODS = {
    "size": [_Function("size", (INT,), INT), _Function("shape", (), INTS)],
    "stride": [_Function("stride", (INT,), INT), _Function("strides", (), INTS)],
    "dim": [_Function("dim", (), INT)],
    "numel": [_Function("numel", (), INT)],
    "element_size": [_Function("element_size", (), INT)],
    "is_floating_point": [_Function("is_floating_point", (), BOOL)],
    "is_contiguous": [_Function("is_contiguous", (), BOOL)],
}
_FUNCTIONS = {
    "abs": [_Function("abs", (INT,), INT)],
    "all": [_Function("all", (f"{BOOL}[]",), BOOL)],
    "any": [_Function("any", (f"{BOOL}[]",), BOOL)],
    "int": [_Function("trunc", (FLOAT,), INT)],
    "range": [_Function("range", (INT,) * count, INTS) for count in (1, 2, 3)],
    "sum": [_Function("sum", (INTS,), INT)],
    "math.ceil": [_Function("ceil", (FLOAT,), INT)],
    "math.floor": [_Function("floor", (FLOAT,), INT)],
    "math.prod": [_Function("prod", (INTS,), INT)],
    "torch.broadcast_shapes": [_Function("broadcast_shapes", (INTS,) * count, INTS) for count in range(2, 9)],
    "torch.get_default_dtype": [_Function("default_dtype", (), DTYPE)],
    "torch.promote_types": [_Function("promote_types", (DTYPE, DTYPE), DTYPE)],
}
_ALL_FUNCTIONS = sorted([*_FUNCTIONS, "dynamic", "len", "list", "max", "min", "tuple"])


def attribute(reader: ExpressionReader, part: ast.Attribute) -> Expression:
    """Returns an attribute of a tensor, such as `x.shape`."""
    tensor = reader.typed(part.value, TENSOR)
    if part.attr in _METHODS:
        raise Misuse(f"`{part.attr}` is a method", f"call it: `{part.attr}(...)`")
    if part.attr not in _ATTRIBUTES:
        raise _unknown_member(part.attr)
    function = _ATTRIBUTES[part.attr]
    return Expression(function.operation, function.result, (tensor,))


def call(reader: ExpressionReader, part: ast.Call) -> Expression:
    """Returns the call of a function, or of a tensor's method."""
    name = "".join(reader.source.text_of(part.func).split())
    if name == "dynamic":
        return _dynamic(reader, part)
    if part.keywords:
        raise Misuse("only `dynamic` takes keyword arguments here")
    if name in _FUNCTIONS:
        return _apply(reader, name, _FUNCTIONS[name], part)
    if name in ("min", "max"):
        return _extreme(reader, name, part)
    if name in ("len", "list", "tuple"):
        return _of_a_list(reader, name, part)
    if not isinstance(part.func, ast.Attribute) or name.startswith(("torch.", "math.")):
        qualified = [function for function in _ALL_FUNCTIONS if function.endswith(f".{name}")]
        help = did_you_mean(name, qualified, cutoff=0) or did_you_mean(name, _ALL_FUNCTIONS, cutoff=0.75)
        help = help or f"the functions are {', '.join(_ALL_FUNCTIONS)}"
        raise reader.source.fault(part.func, f"unknown function '{name}'", help)

    tensor = reader.typed(part.func.value, TENSOR)
    method = part.func.attr
    if method in _ATTRIBUTES:
        raise Misuse(f"`{method}` is not a method", "remove the parentheses")
    if method not in _METHODS:
        raise _unknown_member(method)
    result = _apply(reader, method, _METHODS[method], part)
    return result._replace(operands=(tensor, *result.operands))


def _unknown_member(name: str) -> Misuse:
    members = [*_ATTRIBUTES, *_METHODS]
    help = did_you_mean(name, members, cutoff=0.7) or f"it can use {', '.join(members)}"
    if name in ("item", "sum", "max", "min", "tolist"):
        help = "it cannot read a tensor's values; use `dynamic()` for a size that depends on them"
    return Misuse(f"a description cannot use a tensor's `{name}`", help)


def _apply(reader: ExpressionReader, name: str, overloads: list[_Function], part: ast.Call) -> Expression:
    for function in overloads:
        if len(function.parameters) == len(part.args):
            operands = [reader.typed(a, type) for a, type in zip(part.args, function.parameters, strict=True)]
            return Expression(function.operation, function.result, tuple(operands))
    raise _wrong_count(name, part, sorted(len(function.parameters) for function in overloads))


def _wrong_count(name: str, part: ast.Call, counts: list[int]) -> Misuse:
    takes = str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    return Misuse(f"`{name}` takes {takes} argument{'' if counts == [1] else 's'}, but has {len(part.args)}")


def _of_a_list(reader: ExpressionReader, name: str, part: ast.Call) -> Expression:
    if len(part.args) != 1:
        raise _wrong_count(name, part, [1])
    if name != "len":
        return reader.typed(part.args[0], INTS, SIZES)
    items = reader.value(part.args[0])
    if items.type == TENSOR:
        return Expression("size", INT, (items, ZERO))
    item_type(items)
    return Expression("len", INT, (items,))


def _extreme(reader: ExpressionReader, name: str, part: ast.Call) -> Expression:
    if len(part.args) < 2:
        return _apply(reader, name, [_Function(f"{name}_of", (INTS,), INT)], part)
    result, *others = [reader.typed(argument, INT, SIZE) for argument in part.args]
    for other in others:
        result = of_integers(name, result, other)
    return result


def _dynamic(reader: ExpressionReader, part: ast.Call) -> Expression:
    if part.args or any(keyword.arg not in ("min", "max") for keyword in part.keywords):
        raise Misuse("`dynamic` takes only `min=` and `max=`", "to use one size twice, name it: `n := dynamic()`")
    bounds = {keyword.arg: reader.typed(keyword.value, INT) for keyword in part.keywords}
    least = bounds.get("min", ZERO)
    numbers = {key: int(bound.text) for key, bound in bounds.items() if bound.operation == "constant"}
    if min(numbers.values(), default=0) < 0:
        raise Misuse("a size cannot be negative")
    if "max" in numbers and numbers.get("min", 0) > numbers["max"]:
        raise Misuse("`min` is greater than `max`")
    if "max" in bounds:
        return Expression("dynamic", SIZE, (least, ONE, bounds["max"]))
    return Expression("dynamic", SIZE, (least, ONE))

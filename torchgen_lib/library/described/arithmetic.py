"""Builds the expressions of Python's operators from operands that are read already."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from torchgen_lib.library.described.typing_rules import Misuse, as_type, noun
from torchgen_lib.model.results import (
    BOOL,
    DEVICE,
    DTYPE,
    FLOAT,
    INT,
    INTS,
    MEMORY_FORMAT,
    SIZE,
    SIZES,
    STR,
    Expression,
    constant,
)

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"}
_SHIFTS = {ast.LShift: "*", ast.RShift: "//"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
ZERO = constant(INT, 0)
ONE = constant(INT, 1)


def list_of(items: Sequence[Expression]) -> Expression:
    """Returns a list of integers. An item that is itself a list is unpacked."""
    has_sizes = any(item.type in (SIZE, SIZES) for item in items)
    return Expression("list", SIZES if has_sizes else INTS, tuple(items))


def chain(operation: str, operands: Sequence[Expression]) -> Expression:
    """Returns `a OP b OP c` for an operation whose result has the type of its operands."""
    result = operands[0]
    for operand in operands[1:]:
        result = Expression(operation, result.type, (result, operand))
    return result


def unary(operator: ast.unaryop, operand: Expression) -> Expression:
    if isinstance(operator, ast.Invert):
        raise Misuse("a description cannot use `~`", "write `not`")
    operand = as_type(operand, INT, FLOAT)
    if isinstance(operator, ast.UAdd):
        return operand
    if operand.operation == "constant" and not operand.text.startswith("-"):
        return constant(operand.type, f"-{operand.text}")
    return Expression("-", operand.type, (as_type(ZERO, operand.type), operand))


def binary(operator: ast.operator, left: Expression, right: Expression) -> Expression:
    if type(operator) in _SHIFTS:
        return of_integers(_SHIFTS[type(operator)], left, of_integers("**", constant(INT, 2), right))
    if type(operator) not in _OPERATORS:
        raise Misuse("a description cannot use this operator", "it has + - * / // % ** << >>, `and`, `or` and `not`")
    symbol = _OPERATORS[type(operator)]
    types = {left.type, right.type}
    if symbol == "+" and types & {INTS, SIZES}:
        return list_of([as_type(left, INTS, SIZES), as_type(right, INTS, SIZES)])
    if symbol == "*" and types == {INT, INTS}:
        return Expression("repeat", INTS, (left, right) if left.type == INTS else (right, left))
    if symbol == "/" or (FLOAT in types and symbol in ("+", "-", "*")):
        return Expression(symbol, FLOAT, (as_type(left, FLOAT), as_type(right, FLOAT)))
    return of_integers(symbol, left, right)


def of_integers(operation: str, left: Expression, right: Expression) -> Expression:
    """Returns an operation on two integers, one of which may be `dynamic()`."""
    if right.type == SIZE and operation in ("+", "*", "min", "max"):
        left, right = right, left
    right = as_type(right, INT)
    if operation in ("//", "%") and right == ZERO:
        raise Misuse("this divides by zero")
    if left.operation == "dynamic" and operation not in ("%", "**"):
        return _with_other_bounds(left, operation, right)
    if (left, operation) in ((ZERO, "+"), (ONE, "*")):
        return right
    if left == ZERO and operation == "*":
        return ZERO
    return Expression(operation, INT, (as_type(left, INT), right))


def _with_other_bounds(dynamic: Expression, operation: str, operand: Expression) -> Expression:
    """Returns `dynamic OP operand` as one dynamic size, since PyTorch can only trace a new size that stands alone."""
    if operation in ("*", "//") and operand.operation == "constant" and operand.text.startswith("-"):
        raise Misuse("this makes a size negative")
    least, step, *bound = dynamic.operands
    greatest = [of_integers(operation, value, operand) for value in bound]
    if operation == "min" and not greatest:
        greatest = [operand]
    if operation == "*":
        step = of_integers("*", step, operand)
    elif operation not in ("+", "-"):
        step = ONE
    return Expression("dynamic", SIZE, (of_integers(operation, least, operand), step, *greatest))


def comparison(operator: ast.cmpop, left: Expression, right: Expression) -> Expression:
    symbol = _COMPARISONS[operator.__class__]
    types = {left.type, right.type}
    if symbol in ("==", "!=") and not types & {INT, FLOAT, SIZE, SIZES}:
        type = DEVICE if DEVICE in types else left.type
        if type not in (INTS, BOOL, STR, DTYPE, DEVICE, MEMORY_FORMAT):
            raise Misuse(f"{noun(type)} cannot be compared", "compare its `.shape` or its `.dtype`")
        equal = Expression("equal", BOOL, (as_type(left, type), as_type(right, type)))
        return equal if symbol == "==" else Expression("not", BOOL, (equal,))
    type = FLOAT if FLOAT in types else INT
    return Expression(symbol, BOOL, (as_type(left, type), as_type(right, type)))

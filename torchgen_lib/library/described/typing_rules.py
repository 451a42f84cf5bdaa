"""Which type an expression may have where, and how a message names each type."""

from __future__ import annotations

from torchgen_lib.model.results import (
    BOOL,
    DEVICE,
    DEVICES,
    DTYPE,
    FLOAT,
    INT,
    INTS,
    MEMORY_FORMAT,
    SIZE,
    SIZES,
    STR,
    TENSOR,
    Expression,
    constant,
)
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import Type

# A type, and the type of which it is a special case.
_WIDER = {INT: SIZE, INTS: SIZES}
_FROM_SCHEMA = {
    "Tensor": TENSOR,
    "int": INT,
    "SymInt": INT,
    "DeviceIndex": INT,
    "float": FLOAT,
    "bool": BOOL,
    "SymBool": BOOL,
    "str": STR,
    "ScalarType": DTYPE,
    "Device": DEVICE,
    "MemoryFormat": MEMORY_FORMAT,
}
_LISTS = ("Tensor[]", "Tensor?[]", "int[]", "SymInt[]", "float[]", "bool[]", "int[][]")
_NOUNS = {
    INT: "an integer",
    TENSOR: "a tensor",
    STR: "a string",
    MEMORY_FORMAT: "a memory format",
    INTS: "a list of integers",
    SIZE: "an integer",
    SIZES: "a list of integers",
}
_HELP = {
    (INT, INTS): "put it in brackets",
    (SIZE, INTS): "put it in brackets",
    (INTS, INT): "unpack it with `*`, or take one item",
    (FLOAT, INT): "divide with `//`, or round with `int`, `math.floor` or `math.ceil`",
    (BOOL, INT): "write `1 if ... else 0`",
    (TENSOR, INT): "a description cannot read a tensor's values; use `dynamic()` for a size that depends on them",
    (TENSOR, INTS): "add `.shape`",
    (TENSOR, DTYPE): "add `.dtype`",
    (TENSOR, DEVICE): "add `.device`",
    (f"{TENSOR}[]", TENSOR): "take one item with `[0]`, or each item with `for`",
    (STR, DTYPE): "remove the quotes",
}


class Misuse(Exception):
    """A fault in an expression. The reader that catches it adds the place."""

    def __init__(self, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.help = help


def argument_expression(argument: Argument) -> Expression:
    """Returns the argument as an expression. Its type is "" if a description cannot use it."""
    type = argument.type
    suffixes = _suffixes(type)
    is_usable = type.base in _FROM_SCHEMA and ("[" not in suffixes or type.base + suffixes.removesuffix("?") in _LISTS)
    return Expression("argument", _FROM_SCHEMA[type.base] + suffixes if is_usable else "", text=argument.schema_name)


def _suffixes(type: Type) -> str:
    """Returns `[]?` for `int[2]?`."""
    if type.elem is None:
        return ""
    return _suffixes(type.elem) + ("?" if type.is_optional else "[]")


def noun(type: str) -> str:
    """Returns the type as a message names it, such as "an integer"."""
    if type.endswith("?"):
        return "an optional"
    if type.endswith("[]"):
        return _NOUNS.get(type, "a list")
    return _NOUNS.get(type, f"a {type}")


def is_given(optional: Expression) -> Expression:
    """Returns `optional is not None`."""
    return Expression("not", BOOL, (Expression("is None", BOOL, (optional,)),))


def unwrapped(expression: Expression, text: str) -> Expression:
    """Returns an optional's value, or any other expression as it is. `text` names the optional in an error."""
    if not expression.type.endswith("?"):
        return expression
    return Expression("given", expression.type.removesuffix("?"), (expression,), text)


def as_type(expression: Expression, *types: str) -> Expression:
    """Returns the expression if it has one of the types, and converts it where Python would."""
    found, wanted = expression.type, types[0]
    if found in types:
        return expression
    if found == INT and FLOAT in types:
        return Expression("float", FLOAT, (expression,))
    if found == STR and DEVICE in types and expression.operation == "constant":
        if expression.text not in DEVICES:
            raise Misuse(f"unknown device '{expression.text}'", f"expected one of: {', '.join(DEVICES)}")
        return constant(DEVICE, expression.text)
    if found in (SIZE, SIZES) and (found, wanted) != (SIZE, INTS):
        help = "make it a whole size of a shape, as in `[n := dynamic()]`, and use `n` here"
        raise Misuse("`dynamic()` and `:=` cannot stand here", help)
    raise Misuse(f"expected {noun(wanted)}, not {noun(found)}", _HELP.get((found, wanted)))


def item_type(items: Expression) -> str:
    """Returns the type of a list's items."""
    if items.type == SIZES or not items.type.endswith("[]"):
        as_type(items, INTS)
    return items.type.removesuffix("[]")


def conditional(condition: Expression, if_true: Expression, if_false: Expression) -> Expression:
    """Returns `if_true if condition else if_false`."""
    types = {if_true.type, if_false.type}
    for narrow, wide in _WIDER.items():
        if types == {narrow, wide}:
            return Expression("if", wide, (condition, if_true, if_false))
    for type in (FLOAT, DEVICE):
        if type in types:
            return Expression("if", type, (condition, as_type(if_true, type), as_type(if_false, type)))
    if len(types) > 1:
        raise Misuse(f"one branch is {noun(if_true.type)}, but the other is {noun(if_false.type)}")
    if if_true.type.endswith("[]") and if_true.type not in (INTS, SIZES):
        raise Misuse("a conditional can choose between two lists only if they hold integers")
    return Expression("if", if_true.type, (condition, if_true, if_false))

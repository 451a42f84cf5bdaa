"""Reads a library's schema. It refuses only what PyTorch would refuse or misread."""

from __future__ import annotations

import re
from collections.abc import Iterator

from torchgen_lib.load.defaults import describe_defaults
from torchgen_lib.load.registrable import SCHEMA_KEYWORDS
from torchgen_lib.load.schema_problems import (
    RETURNS,
    Problem,
    argument_list_problems,
    at_argument,
    at_default,
    at_name,
    fault_of,
    overload_problems,
    parse_at,
    size_problem,
    why_no_schema_name,
)
from torchgen_lib.load.yaml.node import Node, raise_together
from torchgen_lib.model.default_values import UnreadableDefault, is_of_type, read_default, spelt_number
from torchgen_lib.model.schema import Argument, FunctionSchema, Return
from torchgen_lib.model.schema_parser import list_items
from torchgen_lib.model.types import GENERIC_TYPES, TUPLE, Type, annotated

_INNER_SIZE = re.compile(r"\[\d+\](?!\??$)")
# Inside parentheses, PyTorch reads each of these as `int`.
_READ_AS_INT = re.compile(r"\b(SymInt|ScalarType|Layout|MemoryFormat|DeviceIndex|ConstQuantizerPtr)\b")
_DICT_KEYS = ("int", "float", "complex", "bool", "str", "Tensor", "Device", "Any")


def read_library_schema(node: Node) -> FunctionSchema:
    """Returns an operator's schema, or raises a `Fault` with all that is wrong in it."""
    func = parse_at(node)
    problems = [*_name_problems(func), *argument_list_problems(func, lists_need_no_default=True)]
    for argument in func.arguments:
        problems += _argument_problems(argument)
    for result in func.returns:
        problems += _return_problems(result)
    raise_together(fault_of(node, problem) for problem in dict.fromkeys(problems))
    return func


def default_warnings(argument: Argument) -> Iterator[Problem]:
    """Yields a problem if the default is not of the argument's type, or is read as another number, as `0xFF` is."""
    default, type, name = argument.default, argument.type, argument.schema_name
    if default is None:
        return
    value = read_default(default, type)
    if not is_of_type(value, type):
        message = f"PyTorch cannot pass the default {default} of '{name}' to a C++ kernel as {type}"
        yield Problem(message, at_default(name), _advice_on_default(default, type))
        return
    for text, read in zip(list_items(default), value if isinstance(value, list) else [value], strict=False):
        spelt = spelt_number(text)
        if spelt is not None and spelt != read and not isinstance(read, float):
            message = f"PyTorch reads {text} as {read} in the default of '{name}'"
            yield Problem(message, at_default(name), "write the number in plain decimal digits")


def _advice_on_default(default: str, type: Type) -> str:
    if default == "None":
        return f"make the argument optional: `{type}?`"
    if type.text == "float?" and default.lstrip("-").isdigit():
        return f"write {default}.0"
    if type.is_optional and ("[" in type.text or type.base in ("Device", "Tensor")):
        return "write None"
    if type.base == "complex":
        return "write an imaginary number, such as 2j"
    return describe_defaults(type)


def _name_problems(func: FunctionSchema) -> Iterator[Problem]:
    name = func.name.name
    if why := why_no_schema_name(name):
        yield Problem(f"{why}, and cannot name an operator", at_name(func), "rename it")
    elif name == "name":
        yield Problem("'name' cannot name an operator: in `torch.ops`, it is the namespace's name", at_name(func))
    yield from overload_problems(func)


def _argument_problems(argument: Argument) -> Iterator[Problem]:
    where = at_argument(argument.name)
    if why := why_no_schema_name(argument.name):
        yield Problem(f"{why}, and cannot name an argument", where, "rename it")
    type_problems = list(_type_problems(argument, where))
    yield from type_problems
    if argument.default is not None and not type_problems:
        try:
            read_default(argument.default, argument.type)
        except UnreadableDefault as error:
            yield Problem(f"PyTorch cannot read the default in `{argument}`", at_default(argument.name), str(error))


def _return_problems(result: Return) -> Iterator[Problem]:
    if result.name and (why := why_no_schema_name(result.name)):
        yield Problem(f"{why}, and cannot name a return", rf"^.*\b({result.name})\b", "rename it")
    yield from _type_problems(result, RETURNS)


def _type_problems(part: Argument | Return, where: str) -> Iterator[Problem]:
    type = part.type
    for word in re.findall(r"\w+", part.spelled_type or annotated(type, part.annotation)):
        is_type = word == "None" and re.search(r"\bNone\b", type.text)
        if word in SCHEMA_KEYWORDS and not is_type:
            yield Problem(f"'{word}' is a keyword in PyTorch's schemas", rf"[(|>.]\s*\b({word})\b", "rename it")
    if problem := size_problem(type):
        yield problem
    if _INNER_SIZE.search(type.text):
        yield Problem(f"PyTorch cannot read the type {type}", where, "only the outermost list can have a size")
    elif why := _why_unreadable(type):
        yield Problem(f"PyTorch cannot read the type {type}", where, why)


def _why_unreadable(type: Type) -> str | None:
    """Returns why PyTorch would refuse a type, or None if it would not."""
    if type.text == "None?":
        return "None cannot be optional"
    if type.elem is not None:
        return _why_unreadable(type.elem)
    if type.base == "Dimname":
        return "a library cannot take a Dimname: torch 2.13 removed named tensors; take an int"
    if type.base == "DimVector":
        return "write `int[]`"
    for part in type.parts:
        if why := _why_unreadable(part):
            return why
    if type.base == TUPLE or type.base not in GENERIC_TYPES:
        return None

    parts = [_READ_AS_INT.sub("int", part.text) for part in type.parts]
    if type.base == "Union":
        return None if _has_several_members(type) else "a Union needs two types that do not include each other"
    if len(parts) != (2 if type.base == "Dict" else 1):
        return f"write it as in `{GENERIC_TYPES[type.base]}`"
    if type.base == "Dict" and parts[0] not in _DICT_KEYS:
        return f"the key of a Dict is one of {', '.join(_DICT_KEYS)}"
    return None


def _has_several_members(union: Type) -> bool:
    members = _members(union)
    if "Scalar" in members:
        members -= {"int", "float", "complex"}
    return len(members) > 1 and ("Any" not in members or "None" in members)


def _members(type: Type) -> set[str]:
    """Returns the types of which a value of this type has one: `int` and `None` for `int?`."""
    if type.elem is not None and type.is_optional:
        return _members(type.elem) | {"None"}
    if type.elem is None and type.base == "Union":
        return set().union(*map(_members, type.parts))
    return {_READ_AS_INT.sub("int", type.text)}

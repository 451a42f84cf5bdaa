"""Reads a schema of ATen's, a backend's or ExecuTorch's, and checks the rules that it must follow beyond its syntax.

A library's schemas follow fewer rules, which `library_schemas.py` has.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from torchgen_lib.load.defaults import describe_defaults, is_valid_default
from torchgen_lib.load.registrable import default_problem, is_readable_type
from torchgen_lib.load.reserved import is_helper, why_reserved
from torchgen_lib.load.schema_problems import (
    RETURNS,
    Problem,
    argument_list_problems,
    at_argument,
    at_default,
    at_name,
    fault_of,
    overload_problems,
    repeated_arguments,
    size_problem,
    why_no_schema_name,
)
from torchgen_lib.load.schema_problems import parse_at as parse_at
from torchgen_lib.load.yaml.node import Node, raise_together
from torchgen_lib.load.yaml.values import as_text
from torchgen_lib.model.schema import Argument, FunctionSchema, Return, SchemaKind
from torchgen_lib.model.schema_parser import parse_aten_schema
from torchgen_lib.model.types import TENSOR

TAKEN_BY_STRUCT = ("call", "name", "overload_name", "ptr_schema", "redispatch", "schema", "schema_str", "at", "c10")
"""The names that an operator's `_ops` struct cannot have: those of its members, and namespaces that it would hide."""
_SUPPORTED_TENSOR_OR_SYMINT = re.compile(r"SymInt(\[\d*\])?\??|Tensor\??(\[\])?")
# Sized lists, lists of bool, optional lists, and an optional Scalar or a list of them.
_UNSUPPORTED_RETURN = r"\[\d|bool\[|\]\?|Scalar[?\[]"
# A cache, by the text after the name: many schemas differ only in their names.
_PROBLEMS_BY_SIGNATURE: dict[str, list[Problem]] = {}


def read_schema(node: Node) -> FunctionSchema:
    """Returns an operator's schema, or raises a `Fault` with all that is wrong in it."""
    func = parse_at(node, parse_aten_schema)
    signature = as_text(node).partition("(")[2]
    if signature not in _PROBLEMS_BY_SIGNATURE:
        _PROBLEMS_BY_SIGNATURE[signature] = [*_argument_problems(func), *_return_problems(func)]
    problems = [*_name_problems(func), *_PROBLEMS_BY_SIGNATURE[signature]]
    if problems:
        raise_together(fault_of(node, problem) for problem in dict.fromkeys(problems))
    # A problem with the written arguments often follows from another problem, so it is checked only if there is none.
    if problem := _mutation_problem(func):
        raise fault_of(node, problem)
    return func


def read_node_schema(node: Node) -> FunctionSchema:
    """Returns the schema of a lazy IR node that is not an operator.

    PyTorch never reads such a schema, so only the names of its arguments are checked.
    """
    func = parse_at(node, parse_aten_schema)
    problems = []
    for argument in func.arguments:
        if why := why_reserved(argument.name, is_function=True):
            problems.append(Problem(f"{why}, and cannot name an argument", at_argument(argument.name), "rename it"))
    problems += repeated_arguments(func)
    raise_together(fault_of(node, problem) for problem in problems)
    return func


@cache
def _why_no_name(name: str, *, is_function: bool = False) -> str | None:
    """Returns why a schema cannot use the name, or None if it can."""
    return why_no_schema_name(name) or why_reserved(name, is_function=is_function)


def _name_problems(func: FunctionSchema) -> Iterator[Problem]:
    name = func.name.name
    overload = func.name.overload_name
    identifier = func.name.identifier
    if not func.name.root.strip("_"):
        yield Problem(f"'{name}' cannot name an operator: it needs a letter", at_name(func))
    elif why := _why_no_name(name, is_function=True):
        yield Problem(f"{why}, and cannot name an operator", at_name(func), "rename it")
    elif identifier in TAKEN_BY_STRUCT:
        yield Problem(f"'{func.name}' cannot name an operator: its C++ struct uses that name", at_name(func))
    elif overload and not name.startswith("__") and (why := _why_no_name(identifier)):
        yield Problem(f"{why}, and cannot name an operator's struct", at_name(func), "rename the overload")
    if name.endswith("_out"):
        help = f"name the overload instead: `{name.removesuffix('_out')}.out`"
        yield Problem("names that end in '_out' are kept for the C++ functions of out= forms", at_name(func), help)
    yield from overload_problems(func)


def _argument_problems(func: FunctionSchema) -> Iterator[Problem]:
    yield from chain.from_iterable(map(_problems_of_argument, func.arguments))
    yield from argument_list_problems(func)
    if func.tensor_options and "options" in [a.name for a in func.arguments]:
        yield Problem("'options' is the C++ name of dtype, layout, device and pin_memory", at_argument("options"))


@cache
def _problems_of_argument(argument: Argument) -> tuple[Problem, ...]:
    name = argument.name
    why = f"'{name}' is a name in the generated code" if is_helper(name) else _why_no_name(name)
    problems = []
    if why:
        problems.append(Problem(f"{why}, and cannot name an argument", at_argument(name), "rename it"))
    if problem := _problem_of_type(argument) or _problem_of_default(argument):
        problems.append(problem)
    return tuple(problems)


def _problem_of_type(argument: Argument) -> Problem | None:
    name, type = argument.name, argument.type
    if "bool[]" in type.text.replace("SymBool", ""):
        return Problem("a list of bool needs a size, as in `bool[3]`", r"\b(bool\s*\[\s*\])")
    if type.is_tensor_like and type.size:
        return Problem("a list of tensors has no size", at_argument(name), "write `[]`, and check it in the kernel")
    is_too_nested = type.base in ("Tensor", "SymInt") and not _SUPPORTED_TENSOR_OR_SYMINT.fullmatch(type.text)
    if is_too_nested or not is_readable_type(type):
        help = "write `Generator?`" if type.base == "Generator" else "use a type that ATen's operators have"
        return Problem(f"an argument of the type {type} is not supported", at_argument(name), help)
    return size_problem(type)


def _problem_of_default(argument: Argument) -> Problem | None:
    type, default = argument.type, argument.default
    if default is None:
        return None
    where = at_default(argument.name)
    if not is_valid_default(default, type):
        return Problem(f"{default} is not a default for the type {type}", where, describe_defaults(type))
    if why := default_problem(default, type):
        return Problem(f"PyTorch cannot read the default in `{argument}`", where, why)
    return None


def _return_problems(func: FunctionSchema) -> Iterator[Problem]:
    seen = set()
    for result in func.returns:
        if result.name:
            where = rf"^.*\b({result.name})\b"
            if why := _why_no_name(result.name):
                yield Problem(f"{why}, and cannot name a return", where, "rename it")
            if result.name in seen:
                yield Problem(f"two returns are named '{result.name}'", where, "rename one")
            seen.add(result.name)
        if problem := _problem_of_return_type(result):
            yield problem
        if result.annotation is None:
            continue
        offered: set[str] = set()
        for argument in func.arguments:
            if argument.annotation:
                offered.update(argument.annotation.alias_set)
        for alias in result.annotation.alias_set:
            if alias not in offered:
                help = f"annotate the argument that it views, as in `Tensor({alias}) self`"
                yield Problem(f"the return is in the alias set '{alias}', but no argument is", RETURNS, help)


def _problem_of_return_type(result: Return) -> Problem | None:
    if result.type == TENSOR:
        return None
    if re.search(_UNSUPPORTED_RETURN, result.type.text) or not is_readable_type(result.type):
        return Problem(f"an operator cannot return {result.type}", RETURNS)
    if result.is_write:
        return Problem(f"a {result.type} that is written cannot be returned", RETURNS, "write `-> ()`")
    return None


def _mutation_problem(func: FunctionSchema) -> Problem | None:
    """Returns the first problem with what the operator writes and returns, if it has one."""
    if func.kind is not SchemaKind.functional and func.tensor_options:
        message = f"only a functional operator takes dtype, layout, device and pin_memory; this is {func.kind.value}"
        return Problem(message, at_argument("dtype"))
    if func.name.inplace:
        return _inplace_problem(func)
    if func.out:
        return _out_problem(func)
    if not [r for r in func.returns if r.is_write]:
        return None
    self_argument = func.self_argument
    if self_argument is None or any(r.annotation != self_argument.annotation for r in func.returns):
        help = "an out argument stands after `*`; an operator that writes other arguments does not return them"
        return Problem("only `self` and out arguments can be returned as written tensors", RETURNS, help)
    return None


def _inplace_problem(func: FunctionSchema) -> Problem | None:
    self_argument = func.self_argument
    if func.out:
        return Problem("an in-place operator cannot have out arguments", at_argument(func.out[0].name))
    if self_argument is None or not self_argument.is_write:
        message = f"the name '{func.name.name}' marks an in-place operator, but `self` is not written"
        return Problem(message, at_name(func), "write `Tensor(a!) self` and `-> Tensor(a!)`, or drop the last '_'")
    if self_argument.type != TENSOR:
        if func.returns:
            return Problem(f"an in-place operator on {self_argument.type} returns nothing", RETURNS, "write `-> ()`")
    elif [r.annotation for r in func.returns] != [self_argument.annotation]:
        help = f"write `-> Tensor({self_argument.annotation})`"
        return Problem("an in-place operator returns `self`", RETURNS, help)
    return None


def _out_problem(func: FunctionSchema) -> Problem | None:
    if any(a.type != TENSOR for a in func.out):
        if func.returns:
            message = "an operator whose out arguments are not all plain tensors returns nothing"
            return Problem(message, RETURNS, "write `-> ()`")
    elif [r.annotation for r in func.returns] != [a.annotation for a in func.out]:
        wanted = ", ".join(f"Tensor({a.annotation})" for a in func.out)
        if len(func.out) > 1:
            wanted = f"({wanted})"
        help = f"write `-> {wanted}`; an argument that is written but is no result goes before `*`"
        return Problem("an out= operator returns its out arguments, in their order", RETURNS, help)
    return None

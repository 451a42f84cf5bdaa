"""Reads a schema, and checks the rules that it must follow beyond its syntax."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from torchgen_lib.load.defaults import describe_defaults, is_valid_default
from torchgen_lib.load.registrable import MOST_ARGUMENTS, SCHEMA_KEYWORDS, default_problem, is_readable_type
from torchgen_lib.load.reserved import is_helper, why_reserved
from torchgen_lib.load.yaml.node import Fault, Node, raise_together
from torchgen_lib.load.yaml.values import as_text
from torchgen_lib.model.schema import Argument, FunctionSchema, Return, SchemaKind
from torchgen_lib.model.schema_parser import STRING, SchemaError, parse_schema
from torchgen_lib.model.types import TENSOR

_LONGEST_NAME = 128
_LARGEST_SIZE = 1024
# The names that an operator's `_ops` struct cannot have: those of its members, and namespaces that it would hide.
_TAKEN_BY_STRUCT = ("call", "name", "overload_name", "ptr_schema", "redispatch", "schema", "schema_str", "at", "c10")
_SUPPORTED_TENSOR_OR_SYMINT = re.compile(r"SymInt(\[\d*\])?\??|Tensor\??(\[\])?")
# Sized lists, lists of bool, optional lists, and an optional Scalar or a list of them.
_UNSUPPORTED_RETURN = r"\[\d|bool\[|\]\?|Scalar[?\[]"
# Finds the returns in a schema's text. It passes over the arrow in an annotation such as `(a -> *)`.
_RETURNS = r"\)\s*->\s*(?!\s*[a-z*|]+\))(.+)$"


class _Problem(NamedTuple):
    """A fault in a schema, before its place in the YAML is known."""

    message: str
    where: str
    """A pattern whose first group finds the place in the schema's text."""
    help: str | None = None


def parse_at(node: Node) -> FunctionSchema:
    """Returns the node's schema, or raises a `Fault` for its syntax errors. It checks nothing but the syntax."""
    text = as_text(node)
    try:
        return parse_schema(text)
    except SchemaError as error:
        fault, *others = [Fault(node, e.message, e.help, e.offset, e.width) for e in (error, *error.others)]
    fault.others = others
    if "never closed" in fault.message:
        fault.help = "close it; if YAML has cut the schema short at a ' #' or a comma, put all of it in quotes"
    raise fault


def read_schema(node: Node) -> FunctionSchema:
    """Returns an operator's schema, or raises a `Fault` with all that is wrong in it."""
    func = parse_at(node)
    problems = [*_name_problems(func), *_argument_problems(func), *_return_problems(func)]
    if problems:
        raise_together(_fault(node, problem) for problem in dict.fromkeys(problems))
    # A problem with the written arguments often follows from another problem, so it is checked only if there is none.
    if problem := _mutation_problem(func):
        raise _fault(node, problem)
    return func


def read_node_schema(node: Node) -> FunctionSchema:
    """Returns the schema of a lazy IR node that is not an operator.

    PyTorch never reads such a schema, so only the names of its arguments are checked.
    """
    func = parse_at(node)
    problems = []
    for argument in func.arguments:
        if why := why_reserved(argument.name, is_function=True):
            problems.append(_Problem(f"{why}, and cannot name an argument", _at_argument(argument.name), "rename it"))
    problems += _repeated_arguments(func)
    raise_together(_fault(node, problem) for problem in problems)
    return func


def _fault(node: Node, problem: _Problem) -> Fault:
    # Blank out the string defaults, so that the pattern cannot match inside one.
    without_strings = re.sub(STRING, lambda string: '"' * len(string[0]), as_text(node))
    place = re.search(problem.where, without_strings, re.S)
    start, end = place.span(1) if place else (0, len(without_strings))
    return Fault(node, problem.message, problem.help, start, end - start)


def _at_name(func: FunctionSchema) -> str:
    """Returns a pattern that finds the operator's name."""
    return rf"\b({func.name.name})\s*[.(]"


def _at_argument(name: str) -> str:
    """Returns a pattern that finds an argument's name."""
    return rf"[\w?!\])]\s*\b({name})\s*[=,)]"


def _why_no_name(name: str, *, is_function: bool = False) -> str | None:
    """Returns why a schema cannot use the name, or None if it can."""
    if len(name) > _LONGEST_NAME:
        return f"this name is longer than the limit of {_LONGEST_NAME} characters"
    if name in SCHEMA_KEYWORDS:
        return f"'{name}' is a keyword in PyTorch's schemas"
    return why_reserved(name, is_function=is_function)


def _name_problems(func: FunctionSchema) -> Iterator[_Problem]:
    name = func.name.name
    overload = func.name.overload_name
    identifier = func.name.identifier
    if not func.name.root.strip("_"):
        yield _Problem(f"'{name}' cannot name an operator: it needs a letter", _at_name(func))
    elif why := _why_no_name(name, is_function=True):
        yield _Problem(f"{why}, and cannot name an operator", _at_name(func), "rename it")
    elif identifier in _TAKEN_BY_STRUCT:
        yield _Problem(f"'{func.name}' cannot name an operator: its C++ struct uses that name", _at_name(func))
    elif overload and not name.startswith("__") and (why := _why_no_name(identifier)):
        yield _Problem(f"{why}, and cannot name an operator's struct", _at_name(func), "rename the overload")
    if name.endswith("_out"):
        help = f"name the overload instead: `{name.removesuffix('_out')}.out`"
        yield _Problem("names that end in '_out' are kept for the C++ functions of out= forms", _at_name(func), help)
    if overload in SCHEMA_KEYWORDS or overload == "default" or overload.startswith("__"):
        yield _Problem(f"'{overload}' cannot name an overload: PyTorch uses that name", r"\.\s*(\w+)", "rename it")


def _repeated_arguments(func: FunctionSchema) -> Iterator[_Problem]:
    for name, count in Counter(a.name for a in func.arguments).items():
        if count > 1:
            yield _Problem(f"two arguments are named '{name}'", f"^.*{_at_argument(name)}", "rename one")


def _argument_problems(func: FunctionSchema) -> Iterator[_Problem]:
    seen = {argument.name for argument in func.arguments}
    for argument in func.arguments:
        yield from _problems_of_argument(argument)
    if len(seen) < len(func.arguments):
        yield from _repeated_arguments(func)
    for earlier, later in pairwise(func.positional):
        if earlier.default is not None and later.default is None:
            message = f"'{later.name}' has no default, but follows '{earlier.name}', which has one"
            help = "move it forward, give it a default, or put `*` before it"
            yield _Problem(message, _at_argument(later.name), help)
    if func.tensor_options and "options" in seen:
        yield _Problem("'options' is the C++ name of dtype, layout, device and pin_memory", _at_argument("options"))
    if len(seen) > MOST_ARGUMENTS:
        where = _at_argument(func.arguments[MOST_ARGUMENTS].name)
        yield _Problem(f"PyTorch's dispatcher takes at most {MOST_ARGUMENTS} arguments", where, "pass some as a list")


@cache
def _problems_of_argument(argument: Argument) -> tuple[_Problem, ...]:
    name = argument.name
    why = f"'{name}' is a name in the generated code" if is_helper(name) else _why_no_name(name)
    problems = []
    if why:
        problems.append(_Problem(f"{why}, and cannot name an argument", _at_argument(name), "rename it"))
    if problem := _problem_of_type(argument) or _problem_of_default(argument):
        problems.append(problem)
    return tuple(problems)


def _problem_of_type(argument: Argument) -> _Problem | None:
    name, type = argument.name, argument.type
    if "bool[]" in type.text.replace("SymBool", ""):
        return _Problem("a list of bool needs a size, as in `bool[3]`", r"\b(bool\s*\[\s*\])")
    if type.is_tensor_like and type.size:
        return _Problem("a list of tensors has no size", _at_argument(name), "write `[]`, and check it in the kernel")
    is_too_nested = type.base in ("Tensor", "SymInt") and not _SUPPORTED_TENSOR_OR_SYMINT.fullmatch(type.text)
    if is_too_nested or not is_readable_type(type):
        help = "write `Generator?`" if type.base == "Generator" else "docs/operators.md lists the types"
        return _Problem(f"an argument of the type {type} is not supported", _at_argument(name), help)
    size = re.search(r"\[(\d+)", type.text)
    if size and int(size[1]) > _LARGEST_SIZE:
        return _Problem(f"a list's size is past the limit of {_LARGEST_SIZE}", rf"\[\s*({size[1]})\s*\]")
    return None


def _problem_of_default(argument: Argument) -> _Problem | None:
    name, type, default = argument.name, argument.type, argument.default
    if default is None:
        return None
    where = rf"\b{name}\s*=\s*(\[[^\]]*\]|[^,)\s]+)"
    if not is_valid_default(default, type):
        return _Problem(f"{default} is not a default for the type {type}", where, describe_defaults(type))
    if why := default_problem(default, type):
        return _Problem(f"PyTorch cannot read the default in `{argument}`", where, why)
    return None


def _return_problems(func: FunctionSchema) -> Iterator[_Problem]:
    seen = set()
    for result in func.returns:
        if result.name:
            where = rf"^.*\b({result.name})\b"
            if why := _why_no_name(result.name):
                yield _Problem(f"{why}, and cannot name a return", where, "rename it")
            if result.name in seen:
                yield _Problem(f"two returns are named '{result.name}'", where, "rename one")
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
                yield _Problem(f"the return is in the alias set '{alias}', but no argument is", _RETURNS, help)


def _problem_of_return_type(result: Return) -> _Problem | None:
    if result.type == TENSOR:
        return None
    if re.search(_UNSUPPORTED_RETURN, result.type.text) or not is_readable_type(result.type):
        return _Problem(f"an operator cannot return {result.type}", _RETURNS)
    if result.is_write:
        return _Problem(f"a {result.type} that is written cannot be returned", _RETURNS, "write `-> ()`")
    return None


def _mutation_problem(func: FunctionSchema) -> _Problem | None:
    """Returns the first problem with what the operator writes and returns, if it has one."""
    if func.kind is not SchemaKind.functional and func.tensor_options:
        message = f"only a functional operator takes dtype, layout, device and pin_memory; this is {func.kind.value}"
        return _Problem(message, _at_argument("dtype"))
    if func.name.inplace:
        return _inplace_problem(func)
    if func.out:
        return _out_problem(func)
    if not [r for r in func.returns if r.is_write]:
        return None
    self_argument = func.self_argument
    if self_argument is None or any(r.annotation != self_argument.annotation for r in func.returns):
        help = "an out argument stands after `*`; an operator that writes other arguments does not return them"
        return _Problem("only `self` and out arguments can be returned as written tensors", _RETURNS, help)
    return None


def _inplace_problem(func: FunctionSchema) -> _Problem | None:
    self_argument = func.self_argument
    if func.out:
        return _Problem("an in-place operator cannot have out arguments", _at_argument(func.out[0].name))
    if self_argument is None or not self_argument.is_write:
        message = f"the name '{func.name.name}' marks an in-place operator, but `self` is not written"
        return _Problem(message, _at_name(func), "write `Tensor(a!) self` and `-> Tensor(a!)`, or drop the last '_'")
    if self_argument.type != TENSOR:
        if func.returns:
            return _Problem(f"an in-place operator on {self_argument.type} returns nothing", _RETURNS, "write `-> ()`")
    elif [r.annotation for r in func.returns] != [self_argument.annotation]:
        help = f"write `-> Tensor({self_argument.annotation})`"
        return _Problem("an in-place operator returns `self`", _RETURNS, help)
    return None


def _out_problem(func: FunctionSchema) -> _Problem | None:
    if any(a.type != TENSOR for a in func.out):
        if func.returns:
            message = "an operator whose out arguments are not all plain tensors returns nothing"
            return _Problem(message, _RETURNS, "write `-> ()`")
    elif [r.annotation for r in func.returns] != [a.annotation for a in func.out]:
        wanted = ", ".join(f"Tensor({a.annotation})" for a in func.out)
        if len(func.out) > 1:
            wanted = f"({wanted})"
        help = f"write `-> {wanted}`; an argument that is written but is no result goes before `*`"
        return _Problem("an out= operator returns its out arguments, in their order", _RETURNS, help)
    return None

"""Places a schema's faults in the YAML, and finds those that are faults in every kind of file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from torchgen_lib.load.registrable import MOST_ARGUMENTS, SCHEMA_KEYWORDS
from torchgen_lib.load.reserved import CPP_KEYWORDS
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import as_text
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.schema_parser import STRING, SchemaError, parse_schema
from torchgen_lib.model.types import Type

_LONGEST_NAME = 128
_LARGEST_SIZE = 1024

RETURNS = r"\)\s*->\s*(?!\s*[\w*|]+\))(.+)$"
"""A pattern that finds the returns in a schema's text. It passes over the arrow in an annotation such as `(a -> *)`."""


class Problem(NamedTuple):
    """A fault in a schema, before its place in the YAML is known."""

    message: str
    where: str
    """A pattern whose first group finds the place in the schema's text."""
    help: str | None = None


def parse_at(node: Node, parse: Callable[[str], FunctionSchema] = parse_schema) -> FunctionSchema:
    """Returns the node's schema, or raises a `Fault` for its syntax errors. It checks nothing but the syntax."""
    text = as_text(node)
    try:
        return parse(text)
    except SchemaError as error:
        fault, *others = [Fault(node, e.message, e.help, e.offset, e.width) for e in (error, *error.others)]
    fault.others = others
    if "never closed" in fault.message:
        fault.help = "close it; if YAML has cut the schema short at a ' #' or a comma, put all of it in quotes"
    raise fault


def fault_of(node: Node, problem: Problem) -> Fault:
    """Returns the fault for a problem of the node's schema."""
    # Blank out the string defaults, so that the pattern cannot match inside one.
    without_strings = re.sub(STRING, lambda string: '"' * len(string[0]), as_text(node))
    place = re.search(problem.where, without_strings, re.S)
    start, end = place.span(1) if place else (0, len(without_strings))
    return Fault(node, problem.message, problem.help, start, end - start)


def at_name(func: FunctionSchema) -> str:
    """Returns a pattern that finds the operator's name."""
    return rf"\b({func.name.name})\s*[.(]"


def at_argument(name: str) -> str:
    """Returns a pattern that finds an argument's name."""
    return rf"[\w?!\])]\s*\b({name})\s*[=,)]"


def at_default(name: str) -> str:
    """Returns a pattern that finds an argument's default."""
    return rf"\b{name}\s*=\s*(\[[^\]]*\]|[^,)\s]+)"


def why_no_schema_name(name: str) -> str | None:
    """Returns why no schema can use the name, or None if one can."""
    if len(name) > _LONGEST_NAME:
        return f"this name is longer than the limit of {_LONGEST_NAME} characters"
    if name not in SCHEMA_KEYWORDS:
        return None
    if name in CPP_KEYWORDS:
        return f"'{name}' is a C++ keyword, and one in PyTorch's schemas"
    return f"'{name}' is a keyword in PyTorch's schemas"


def overload_problems(func: FunctionSchema) -> Iterator[Problem]:
    """Yields a problem if PyTorch refuses the overload's name."""
    overload = func.name.overload_name
    if overload in SCHEMA_KEYWORDS or overload == "default" or overload.startswith("__"):
        yield Problem(f"'{overload}' cannot name an overload: PyTorch uses that name", r"\.\s*(\w+)", "rename it")


def repeated_arguments(func: FunctionSchema) -> Iterator[Problem]:
    """Yields a problem for each name that two arguments have."""
    for name, count in Counter(a.name for a in func.arguments).items():
        if count > 1:
            yield Problem(f"two arguments are named '{name}'", f"^.*{at_argument(name)}", "rename one")


def argument_list_problems(func: FunctionSchema, *, lists_need_no_default: bool = False) -> Iterator[Problem]:
    """Yields the problems that the arguments have together. PyTorch lets a required list follow a default."""
    names = {argument.name for argument in func.arguments}
    if len(names) < len(func.arguments):
        yield from repeated_arguments(func)
    earlier = None
    for later in func.positional:
        if later.default is not None:
            earlier = later
        elif earlier and not (lists_need_no_default and later.type.is_list):
            message = f"'{later.name}' has no default, but follows '{earlier.name}', which has one"
            help = "move it forward, give it a default, or put `*` before it"
            yield Problem(message, at_argument(later.name), help)
            earlier = None
    if len(names) > MOST_ARGUMENTS:
        where = at_argument(func.arguments[MOST_ARGUMENTS].name)
        yield Problem(f"PyTorch's dispatcher takes at most {MOST_ARGUMENTS} arguments", where, "pass some as a list")


def size_problem(type: Type) -> Problem | None:
    """Returns the problem of a list whose size is too large, or None."""
    size = re.search(r"\[(\d+)", type.text)
    if size and int(size[1]) > _LARGEST_SIZE:
        return Problem(f"a list's size is past the limit of {_LARGEST_SIZE}", rf"\[\s*({size[1]})\s*\]")
    return None

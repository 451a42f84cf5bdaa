"""What a well-formed schema must also satisfy to be an operator."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from torchgen_lib.load.defaults import describe_defaults, is_valid_default
from torchgen_lib.load.values import as_text
from torchgen_lib.load.yaml_nodes import Fault, Node
from torchgen_lib.model.schema import Argument, FunctionSchema, Return, SchemaKind
from torchgen_lib.model.schema_parser import SchemaError, parse_schema
from torchgen_lib.model.types import TENSOR

_CPP_KEYWORD_TEXT = """\
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class
    co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype
    default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline
    int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template
    this thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t
    while xor xor_eq"""
CPP_KEYWORDS = frozenset(_CPP_KEYWORD_TEXT.split())
_SHALLOW = re.compile(r"SymInt(\[\d*\])?\??|Tensor\??(\[\d*\])?")
_RETURNS = r"\)\s*->\s*(?!\s*[a-z*|]+\))(.+)$"


class _Problem(NamedTuple):
    message: str
    where: str
    """A pattern whose group finds the place in the schema's text."""
    help: str | None = None


def parse_at(node: Node) -> FunctionSchema:
    try:
        return parse_schema(_with_alias_sets(as_text(node)))
    except SchemaError as error:
        raise Fault(node, error.message, error.help, error.offset, error.width) from None


def _with_alias_sets(text: str) -> str:
    """`Tensor!` is PyTorch's short way to write a tensor that is written and shares memory with no other."""
    if "Tensor!" not in text:
        return text
    unused = (letter for letter in ascii_lowercase if not re.search(rf"[(|> ]{letter}\s*[!)|-]", text))
    return re.sub(r"""(".*?"|'.*?')|\bTensor!""", lambda match: match[1] or f"Tensor({next(unused, '')}!)", text)


def read_schema(node: Node) -> FunctionSchema:
    text, func = as_text(node), parse_at(node)
    for check in (_name_problems, _argument_problems, _return_problems, _mutation_problems):
        for problem in check(func):
            place = re.search(problem.where, text, re.S)
            start, end = place.span(1) if place else (0, len(text))
            raise Fault(node, problem.message, problem.help, start, end - start)
    return func


def _at_name(func: FunctionSchema) -> str:
    return rf"\b({func.name.name})\b"


def _at_argument(name: str) -> str:
    return rf"[\w?\])]\s*\b({name})\s*[=,)]"


def _name_problems(func: FunctionSchema) -> Iterator[_Problem]:
    name = func.name.name
    if not func.name.root.strip("_") or name in CPP_KEYWORDS:
        yield _Problem(f"'{name}' cannot name an operator, as it cannot name a C++ function", _at_name(func))
    if name.endswith("_out"):
        help = f"name the overload instead: `{name.removesuffix('_out')}.out`"
        yield _Problem("names that end in '_out' are kept for the C++ functions of out= forms", _at_name(func), help)


def _argument_problems(func: FunctionSchema) -> Iterator[_Problem]:
    seen = set()
    for argument in func.arguments:
        if problem := _problem_of_argument(argument):
            yield problem
        if argument.name in seen:
            yield _Problem(f"two arguments are named '{argument.name}'", f".*{_at_argument(argument.name)}")
        seen.add(argument.name)
    for earlier, later in pairwise(func.positional):
        if earlier.default is not None and later.default is None:
            message = f"'{later.name}' has no default, but follows '{earlier.name}', which has one"
            yield _Problem(
                message, _at_argument(later.name), "move it forward, give it a default, or put `*` before it"
            )
    if func.tensor_options and "options" in seen:
        yield _Problem("'options' is the C++ name of dtype, layout, device and pin_memory", _at_argument("options"))


@cache
def _problem_of_argument(argument: Argument) -> _Problem | None:
    name, type, default, _ = argument
    if name in CPP_KEYWORDS or name in ("dispatchKeySet", "batch_rule"):
        return _Problem(f"'{name}' is reserved in C++ and cannot name an argument", _at_argument(name))
    if "bool[]" in type.text.replace("SymBool", ""):
        return _Problem("a list of bool needs a size, as in `bool[3]`", r"\b(bool\s*\[\s*\])")
    if type.base in ("Tensor", "SymInt") and not _SHALLOW.fullmatch(type.text):
        return _Problem(f"an argument of the type {type} is not supported", _at_argument(name))
    if default is not None and not is_valid_default(default, type):
        where = rf"\b{name}\s*=\s*(\[[^\]]*\]|[^,)]+)"
        return _Problem(f"{default} is not a default for the type {type}", where, describe_defaults(type))
    return None


def _return_problems(func: FunctionSchema) -> Iterator[_Problem]:
    for result in func.returns:
        if problem := _problem_of_return_type(result):
            yield problem
        if result.annotation is None:
            continue
        offered = {alias for a in func.arguments if a.annotation for alias in a.annotation.alias_set}
        for alias in result.annotation.alias_set:
            if alias not in offered:
                help = f"annotate the argument that it views, as in `Tensor({alias}) self`"
                yield _Problem(f"the return is in the alias set '{alias}', but no argument is", _RETURNS, help)


def _problem_of_return_type(result: Return) -> _Problem | None:
    if result.type.elem is None:
        return None
    if re.search(r"\[\d|bool\[|\]\?|Scalar\?", result.type.text):
        return _Problem(f"an operator cannot return {result.type}", _RETURNS)
    if result.is_write:
        return _Problem(f"a {result.type} that is written cannot be returned", _RETURNS, "write `-> ()`")
    return None


def _mutation_problems(func: FunctionSchema) -> Iterator[_Problem]:
    if func.kind is not SchemaKind.functional and func.tensor_options:
        message = f"only a functional operator takes dtype, layout, device and pin_memory; this is {func.kind.value}"
        yield _Problem(message, _at_argument("dtype"))
    if func.name.inplace:
        yield from _inplace_problems(func)
    elif func.out:
        yield from _out_problems(func)
    elif written := [r for r in func.returns if r.is_write]:
        self_argument = func.self_argument
        if self_argument is None or [r.annotation for r in func.returns] != [self_argument.annotation] * len(written):
            help = "an out argument stands after `*`; an operator that writes other arguments does not return them"
            yield _Problem("only `self` and out arguments can be returned as written tensors", _RETURNS, help)


def _inplace_problems(func: FunctionSchema) -> Iterator[_Problem]:
    self_argument = func.self_argument
    if func.out:
        yield _Problem("an in-place operator cannot have out arguments", _at_argument(func.out[0].name))
    if self_argument is None or not self_argument.is_write:
        message = f"the name '{func.name.name}' marks an in-place operator, but `self` is not written"
        yield _Problem(message, _at_name(func), "write `Tensor(a!) self` and `-> Tensor(a!)`, or drop the last '_'")
    elif self_argument.type != TENSOR:
        if func.returns:
            yield _Problem(f"an in-place operator on {self_argument.type} returns nothing", _RETURNS, "write `-> ()`")
    elif [r.annotation for r in func.returns] != [self_argument.annotation]:
        yield _Problem(
            "an in-place operator returns `self`", _RETURNS, f"write `-> Tensor({self_argument.annotation})`"
        )


def _out_problems(func: FunctionSchema) -> Iterator[_Problem]:
    if any(a.type != TENSOR for a in func.out):
        if func.returns:
            message = "an operator whose out arguments are not all plain tensors returns nothing"
            yield _Problem(message, _RETURNS, "write `-> ()`")
    elif [r.annotation for r in func.returns] != [a.annotation for a in func.out]:
        wanted = ", ".join(f"Tensor({a.annotation})" for a in func.out)
        help = f"write `-> ({wanted})`" if len(func.out) > 1 else f"write `-> {wanted}`"
        help += "; an argument that is written but is no result goes before `*`"
        yield _Problem("an out= operator returns its out arguments, in their order", _RETURNS, help)

"""The grammar of schemas. Spacing is free; a fault has the offset at which it stands."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from torchgen_lib.model.schema import Argument, FunctionSchema, OperatorName, Return
from torchgen_lib.model.types import BASE_TYPES, Annotation, Type, base_type, list_of, optional_of
from torchgen_lib.support.diagnostics import did_you_mean

T = TypeVar("T")

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_STRING = r"""(?:"(?:\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*')"""
_HEAD = re.compile(rf"\s*(?:({_NAME})::)?({_NAME}(?:\.{_NAME})?)\s*")
# One item of a list: up to the next comma or closing parenthesis that is not nested or quoted.
_ITEM = re.compile(rf"""(?:[^,()\[\]"']+|\([^()]*\)|\[(?:[^\[\]()"']|{_STRING})*\]|{_STRING})*""")
_ARROW = re.compile(r"\s*->\s*")
_WORD = re.compile(rf"\s*({_NAME})")
_PARENTHESES = re.compile(r"\s*(\([^()]*\))")
_ALIAS_SET = r"[a-z](?:\|[a-z])*"
_ANNOTATION = re.compile(rf"\(({_ALIAS_SET})(!?)(?:->(\*|{_ALIAS_SET}))?\)")
_SUFFIX = re.compile(r"\s*(\?|\[\s*([1-9][0-9]{0,8})?\s*\])")
_VALUE = re.compile(rf"""{_STRING}|[^\s"'\[\]=,]+""")
_LIST = rf"\[\s*(?:(?:{_VALUE.pattern})\s*(?:,\s*(?:{_VALUE.pattern})\s*)*)?\]"
_DEFAULT = re.compile(rf"\s*=\s*({_LIST}|{_VALUE.pattern})")
_MAX_TYPE_DEPTH = 8


class SchemaError(ValueError):
    """A fault in the text of a schema, `width` characters long from `offset`."""

    def __init__(self, message: str, offset: int, width: int = 1, help: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset
        self.width = width
        self.help = help


def parse_schema(text: str) -> FunctionSchema:
    head = _HEAD.match(text)
    if head is None:
        raise _expected("an operator name", text, 0)
    if not text.startswith("(", head.end()):
        help = "a schema reads `name.overload(arguments) -> returns`; names hold letters, digits and '_'"
        raise _expected("'(' after the operator name", text, head.end(), help)
    items, end = _split_list(text, head.end())
    arguments = _parse_arguments(items)
    arrow = _ARROW.match(text, end)
    if arrow is None:
        raise _expected("'->' and a return type", text, end, "write `-> ()` if nothing is returned")
    returns = _parse_returns(text, arrow.end())
    return FunctionSchema(OperatorName.parse(head[2]), *arguments, returns, head[1])


def _split_list(text: str, opening: int) -> tuple[list[tuple[int, str]], int]:
    """The (offset, text) of each item in the parentheses at `opening`, and the offset after them."""
    items = []
    end = opening
    while True:
        item = _ITEM.match(text, end + 1)
        assert item is not None  # The pattern also matches nothing.
        items.append((end + 1, item[0]))
        end = item.end()
        following = text[end : end + 1]
        if following == ")":
            return ([] if len(items) == 1 and not item[0].strip() else items), end + 1
        if following != ",":
            raise _unclosed(text, end if following else opening)


def _unclosed(text: str, offset: int) -> SchemaError:
    if text[offset] == "]":
        return SchemaError("']' closes nothing", offset)
    return SchemaError(f"this {text[offset]!r} is never closed", offset)


def _parse_arguments(
    items: list[tuple[int, str]],
) -> tuple[tuple[Argument, ...], tuple[Argument, ...], tuple[Argument, ...]]:
    positional: list[Argument] = []
    keyword_only: list[Argument] = []
    out: list[Argument] = []
    star = None
    for offset, item in items:
        if item.strip() == "*":
            if star is not None:
                raise SchemaError("'*' can stand only once", offset + item.index("*"))
            star = offset + item.index("*")
            continue
        argument = _parse_at(parse_argument, item, offset)
        if star is None:
            positional.append(argument)
        elif argument.is_write:
            out.append(argument)
        elif out:
            message = f"'{argument.name}' follows an out argument; out arguments come last"
            raise SchemaError(message, offset + len(item) - len(item.lstrip()), len(item.strip()))
        else:
            keyword_only.append(argument)
    if star is not None and not (keyword_only or out):
        raise SchemaError("no argument follows '*'", star)
    return tuple(positional), tuple(keyword_only), tuple(out)


def _parse_returns(text: str, start: int) -> tuple[Return, ...]:
    if not text.startswith("(", start):
        return (_parse_at(_parse_return, text[start:], start),)
    items, end = _split_list(text, start)
    _expect_end(text, end)
    return tuple([_parse_at(_parse_return, item, offset) for offset, item in items])


def _parse_at(parse: Callable[[str], T], item: str, offset: int) -> T:
    try:
        return parse(item)
    except SchemaError as error:
        error.offset += offset
        raise


# ATen's 14,000 arguments have about 2,000 spellings.
@cache
def parse_argument(text: str) -> Argument:
    type, annotation, end = _parse_type(text)
    name = _WORD.match(text, end)
    if name is None:
        raise _expected("an argument name", text, end)
    default = _DEFAULT.match(text, name.end())
    _expect_end(text, (default or name).end())
    if default is None:
        return Argument(name[1], type, None, annotation)
    value = f"[{','.join(list_items(default[1]))}]" if default[1][0] == "[" else default[1]
    return Argument(name[1], type, value, annotation)


def list_items(default: str) -> list[str]:
    """The items of a default such as `[0,1]`."""
    return _VALUE.findall(default)


@cache
def _parse_return(text: str) -> Return:
    type, annotation, end = _parse_type(text)
    name = _WORD.match(text, end)
    _expect_end(text, name.end() if name else end)
    return Return(name[1] if name else None, type, annotation)


def _parse_type(text: str) -> tuple[Type, Annotation | None, int]:
    word = _WORD.match(text)
    if word is None:
        raise _expected("a type", text, 0)
    if word[1] == "__torch__":
        raise SchemaError("custom classes are not supported", word.start(1), len(word[1]))
    if word[1] not in BASE_TYPES:
        raise SchemaError(f"unknown type '{word[1]}'", word.start(1), len(word[1]), did_you_mean(word[1], BASE_TYPES))
    type = base_type(word[1])
    parentheses = _PARENTHESES.match(text, word.end())
    end = (parentheses or word).end()
    for _ in range(_MAX_TYPE_DEPTH):
        suffix = _SUFFIX.match(text, end)
        if suffix is None or (suffix[1] == "?" and type.is_optional):
            break
        type = optional_of(type) if suffix[1] == "?" else list_of(type, int(suffix[2]) if suffix[2] else None)
        end = suffix.end()
    return type, _parse_annotation(parentheses, type) if parentheses else None, end


def _parse_annotation(parentheses: re.Match[str], type: Type) -> Annotation:
    where = (parentheses.start(1), len(parentheses[1]))
    if type.text not in ("Tensor", "Tensor?", "Tensor[]"):
        raise SchemaError(f"only Tensor, Tensor? and Tensor[] take an alias annotation, not {type}", *where)
    parts = _ANNOTATION.fullmatch("".join(parentheses[1].split()))
    if parts is None:
        help = "write `(a)` for a view, `(a!)` for a tensor that is written, or `(a -> *)` for one viewed by a list"
        raise SchemaError(f"malformed alias annotation '{parentheses[1]}'", *where, help)
    if parts[2] and "|" in parts[1]:
        raise SchemaError("a tensor that is written belongs to one alias set", *where)
    return Annotation(tuple(parts[1].split("|")), bool(parts[2]), tuple(parts[3].split("|")) if parts[3] else ())


def _expect_end(text: str, offset: int) -> None:
    rest = text[offset:].strip()
    if rest:
        raise SchemaError(f"unexpected '{rest}'", text.index(rest, offset), len(rest))


def _expected(what: str, text: str, offset: int, help: str | None = None) -> SchemaError:
    rest = text[offset:].lstrip()
    if not rest:
        return SchemaError(f"expected {what}", len(text), help=help)
    return SchemaError(f"expected {what}, found {rest[0]!r}", len(text) - len(rest), help=help)

"""Parses the text of a schema. Spacing is free, and each fault has the offset at which it stands.

In this grammar, `[x]` is an optional x, `{x}` is any number of them, and `x,...` is a comma-separated list:

    schema     = [namespace "::"] name ["." overload] "(" argument,... ")" "->" (return | "(" return,... ")")
    argument   = type name ["=" default] | "*"
    return     = type [name]

`type_parser.py` has the grammar of a type.
"""

from __future__ import annotations

import re
from functools import cache

from torchgen_lib.model.schema import Argument, FunctionSchema, OperatorName, Return
from torchgen_lib.model.schema_error import SchemaError as SchemaError
from torchgen_lib.model.schema_error import expected, unexpected
from torchgen_lib.model.schema_forms import interpreted, with_alias_letters
from torchgen_lib.model.type_parser import NAME, WORD, parse_type
from torchgen_lib.model.types import ALIAS_LETTERS, BASE_TYPES, WRITTEN_ALONE

STRING = r"""(?:"(?:\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*')"""
"""The pattern of a string in single or double quotes."""
_HEAD = re.compile(rf"\s*(?:(?P<namespace>{NAME})\s*::\s*)?(?P<name>{NAME})(?:\s*\.\s*(?P<overload>{NAME}))?\s*")
# One argument or return, up to the next comma or closing parenthesis that is not nested or quoted. It stops early at
# parentheses that have others inside them.
_ITEM = re.compile(rf"""(?:[^,()\[\]"']+|\([^()]*\)|\[(?:[^\[\]()"']|{STRING})*\]|{STRING})*""")
_PARENTHESIS = re.compile(r"[()]")
_ARROW = re.compile(r"\s*->\s*")

_VALUE = re.compile(rf"""{STRING}|(?:-\s+)?[^\s"'\[\]=,]+""")
_LIST = rf"\[\s*(?:(?:{_VALUE.pattern})\s*(?:,\s*(?:{_VALUE.pattern})\s*)*)?\]"
_DEFAULT = re.compile(rf"\s*=\s*(?P<value>{_LIST}|{_VALUE.pattern})")
_ESCAPE = re.compile(rb"\\(?:(?P<octal>[0-3][0-7]{2})|(?P<character>.))", re.S)
_ESCAPED_CHARACTERS = {
    b"\\": b"\\",
    b"'": b"'",
    b'"': b'"',
    b"a": b"\a",
    b"b": b"\b",
    b"f": b"\f",
    b"n": b"\n",
    b"t": b"\t",
    b"v": b"\v",
}

_Arguments = tuple[Argument, ...]
_Items = list[tuple[int, str]]
"""The offset and the text of each item in a comma-separated list."""


def parse_schema(text: str) -> FunctionSchema:
    """Returns the schema that `text` spells in PyTorch's grammar, or raises a `SchemaError` that has all its faults."""
    return interpreted(_parse(text, in_aten=False))


def parse_aten_schema(text: str) -> FunctionSchema:
    """Does what `parse_schema` does, but takes only ATen's grammar, and assumes that its conventions hold."""
    func = _parse(text, in_aten=True)
    if func.mutations and WRITTEN_ALONE in [a.annotation for a in func.mutations]:
        raise SchemaError(f"a schema has at most {len(ALIAS_LETTERS)} alias sets", text.rindex("!"))
    return func


def _parse(text: str, in_aten: bool) -> FunctionSchema:
    head = _HEAD.match(text)
    if head is None:
        raise expected("an operator name", text, 0)
    if not text.startswith("(", head.end()):
        help = "a schema reads `name.overload(arguments) -> returns`; names hold letters, digits and '_'"
        raise expected("'(' after the operator name", text, head.end(), help)
    try:
        positional, keyword_only, out, returns = _parse_signature(text[head.end() :], in_aten)
    except SchemaError as first:
        for error in (first, *first.others):
            error.offset += head.end()
        raise
    name = OperatorName.parse(f"{head['name']}.{head['overload'] or ''}")
    func = FunctionSchema(name, positional, keyword_only, out, returns, head["namespace"])
    return with_alias_letters(func) if func.mutations else func


# Many schemas differ only in their names.
@cache
def _parse_signature(text: str, in_aten: bool) -> tuple[_Arguments, _Arguments, _Arguments, tuple[Return, ...]]:
    """Returns the positional, keyword-only and out arguments, and the returns, of a schema without its name."""
    items, end_of_arguments = _split_list(text, 0)
    errors: list[SchemaError] = []
    positional, keyword_only, out = _parse_arguments(items, in_aten, errors)
    returns = _parse_returns(text, end_of_arguments, in_aten, errors)
    if errors:
        errors[0].others = errors[1:]
        raise errors[0]
    return positional, keyword_only, out, returns


# ATen's 14,000 arguments have only about 2,000 spellings.
@cache
def parse_argument(text: str, in_aten: bool = False) -> Argument:
    """Returns the argument that a text such as `int[2] stride=1` spells, or raises `SchemaError`."""
    _refuse_varargs(text)
    type, annotation, spelled_type, end = parse_type(text, in_aten)
    name = WORD.match(text, end)
    if name is None:
        raise expected("an argument name", text, end, "a name is a letter or '_', then those or digits")
    end = name.end()

    default = None
    assignment = _DEFAULT.match(text, end)
    if assignment:
        end = assignment.end()
        default = assignment["value"]
        if default.startswith("["):
            default = f"[{','.join(map(_without_spaces, list_items(default)))}]"
        else:
            default = _without_spaces(default)

    rest = text[end:].strip()
    if rest:
        raise unexpected(text, end, _advice_after_argument(rest))
    return Argument(name["word"], type, default, annotation, spelled_type)


def _without_spaces(value: str) -> str:
    """Returns `-1` for `- 1`."""
    return "".join(value.split()) if value.startswith("-") else value


def _refuse_varargs(text: str) -> None:
    if text.strip() == "...":
        message = "the dispatcher cannot pass a varying number of values"
        raise SchemaError(message, text.index("..."), 3, "use a list, such as `Any[]`")


def list_items(default: str) -> list[str]:
    """Returns the items of a default that is a list: `["0", "1"]` for `[0,1]`."""
    return _VALUE.findall(default)


def string_value(default: str) -> str:
    """Returns the string that a quoted default stands for. Raises `ValueError` for an escape that PyTorch lacks."""
    # An octal escape is one byte of UTF-8, so the escapes are replaced in bytes.
    return _ESCAPE.sub(_unescaped, default[1:-1].encode()).decode()


def _unescaped(escape: re.Match[bytes]) -> bytes:
    if escape["octal"]:
        return bytes([int(escape["octal"], 8)])
    if escape["character"] not in _ESCAPED_CHARACTERS:
        raise ValueError(escape["character"])
    return _ESCAPED_CHARACTERS[escape["character"]]


def _split_list(text: str, opening: int) -> tuple[_Items, int]:
    """Returns the items in the parentheses that open at the offset `opening`, and the offset after they close."""
    items = []
    start = end = opening + 1
    while True:
        match = _ITEM.match(text, end)
        assert match is not None  # The pattern also matches the empty text.
        end = match.end()
        following = text[end : end + 1]
        if following == ",":
            items.append((start, text[start:end]))
            start = end = end + 1
        elif following == ")":
            if items or text[start:end].strip():  # `()` has no items, but `(a,)` has an empty one.
                items.append((start, text[start:end]))
            return items, end + 1
        elif following == "(":
            end = _after_parentheses(text, end)
        elif following == "]":
            raise SchemaError("']' closes nothing", end)
        else:
            # A bracket or a quote has stopped the item, or else the text has ended.
            unclosed = end if following else opening
            raise SchemaError(f"this {text[unclosed]!r} is never closed", unclosed)


def _after_parentheses(text: str, opening: int) -> int:
    """Returns the offset after the parenthesis that closes the one at the offset `opening`."""
    depth = 0
    for parenthesis in _PARENTHESIS.finditer(text, opening):
        depth += 1 if parenthesis[0] == "(" else -1
        if depth == 0:
            return parenthesis.end()
    raise SchemaError("this '(' is never closed", opening)


def _parse_arguments(
    items: _Items, in_aten: bool, errors: list[SchemaError]
) -> tuple[_Arguments, _Arguments, _Arguments]:
    """Returns the positional, the keyword-only and ATen's out arguments. Faults are added to `errors`."""
    positional: list[Argument] = []
    keyword_only: list[Argument] = []
    out: list[Argument] = []
    star_offset = None
    for offset, item in items:
        if item.strip() == "*":
            if in_aten and star_offset is not None:
                errors.append(SchemaError("'*' can stand only once", offset + item.index("*")))
            star_offset = offset + item.index("*")
            continue
        try:
            argument = parse_argument(item, in_aten)
        except SchemaError as error:
            error.offset += offset
            errors.append(error)
            continue

        if star_offset is None:
            positional.append(argument)
        elif in_aten and argument.is_write:
            out.append(argument)
        elif out:
            message = f"'{argument.name}' follows an out argument; out arguments come last"
            leading_spaces = len(item) - len(item.lstrip())
            errors.append(SchemaError(message, offset + leading_spaces, len(item.strip())))
        else:
            keyword_only.append(argument)
    if in_aten and star_offset is not None and not (keyword_only or out or errors):
        errors.append(SchemaError("no argument follows '*'", star_offset, help="remove it"))
    return tuple(positional), tuple(keyword_only), tuple(out)


def _parse_returns(text: str, end_of_arguments: int, in_aten: bool, errors: list[SchemaError]) -> tuple[Return, ...]:
    """Returns the results that the rest of the schema declares. Faults are added to `errors`."""
    try:
        items = _split_returns(text, end_of_arguments)
    except SchemaError as error:
        errors.append(error)
        return ()
    returns = []
    for offset, item in items:
        try:
            returns.append(_parse_return(item, in_aten))
        except SchemaError as error:
            error.offset += offset
            errors.append(error)
    return tuple(returns)


def _split_returns(text: str, end_of_arguments: int) -> _Items:
    """Returns the items after the arrow: the one that stands there, or those in parentheses."""
    arrow = _ARROW.match(text, end_of_arguments)
    if arrow is None:
        raise expected("'->' and a return type", text, end_of_arguments, "write `-> ()` if nothing is returned")
    start = arrow.end()
    if not text.startswith("(", start):
        return [(start, text[start:])]
    items, end = _split_list(text, start)
    if text[end:].strip():
        raise unexpected(text, end)
    return items


@cache
def _parse_return(text: str, in_aten: bool) -> Return:
    _refuse_varargs(text)
    type, annotation, spelled_type, end = parse_type(text, in_aten)
    name = None
    word = WORD.match(text, end)
    if word:
        name = word["word"]
        end = word.end()

    rest = text[end:].strip()
    if rest:
        raise unexpected(text, end, "several returns go in parentheses" if rest.startswith(",") else None)
    if in_aten and annotation == WRITTEN_ALONE:
        help = "write `Tensor(a!)` here and for the argument"
        raise SchemaError("a return must say which argument it is", text.index("!"), help=help)
    return Return(name, type, annotation, spelled_type)


def _advice_after_argument(rest: str) -> str:
    """Returns the help for the text `rest`, which follows a complete argument."""
    if rest.startswith("="):
        return "a default is a number, a name, a quoted string, or a list such as [0,1]"
    if rest.startswith(("?", "[", "(")):
        return "this belongs to the type, before the name"
    first_word = rest.split()[0]
    if first_word.rstrip("?[]") in BASE_TYPES:
        return "put a comma between two arguments"
    return "a name holds ASCII letters, digits and '_'"

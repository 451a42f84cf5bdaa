"""The grammar of schemas. Spacing is free; a fault has the offset at which it stands."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from string import ascii_lowercase
from typing import TypeVar

from torchgen_lib.model.schema import Argument, FunctionSchema, OperatorName, Return
from torchgen_lib.model.types import BASE_TYPES, Annotation, Type, base_type, list_of, optional_of
from torchgen_lib.support.diagnostics import did_you_mean

T = TypeVar("T")

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
STRING = r"""(?:"(?:\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*')"""
_HEAD = re.compile(rf"\s*(?:({_NAME})\s*::\s*)?({_NAME})(?:\s*\.\s*({_NAME}))?\s*")
# One item of a list: up to the next comma or closing parenthesis that is not nested or quoted.
_ITEM = re.compile(rf"""(?:[^,()\[\]"']+|\([^()]*\)|\[(?:[^\[\]()"']|{STRING})*\]|{STRING})*""")
_ARROW = re.compile(r"\s*->\s*")
_WORD = re.compile(rf"\s*({_NAME})")
_PARENTHESES = re.compile(r"\s*(\([^()]*\)|!)")
_ALIAS_SET = r"[a-z](?:\|[a-z])*"
_ANNOTATION = re.compile(rf"\(({_ALIAS_SET})(!?)(?:->(\*|{_ALIAS_SET}))?\)")
_SUFFIX = re.compile(r"\s*(\?|\[\s*(?:([1-9][0-9]{0,8})\s*)?\])")
_VALUE = re.compile(rf"""{STRING}|[^\s"'\[\]=,]+""")
_LIST = rf"\[\s*(?:(?:{_VALUE.pattern})\s*(?:,\s*(?:{_VALUE.pattern})\s*)*)?\]"
_DEFAULT = re.compile(rf"\s*=\s*({_LIST}|{_VALUE.pattern})")
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)", re.S)
_ESCAPED = dict(zip(b"\\'\"abfntv", b"\\'\"\a\b\f\n\t\v", strict=True))
_MAX_TYPE_DEPTH = 8
# `Tensor!` is PyTorch's short way to write a tensor that is written and shares memory with no other.
_WRITTEN_ALONE = Annotation((), True)
# What people bring from C++, Python and TorchScript.
_FOREIGN_TYPES = {
    **dict.fromkeys(("int64_t", "int32_t", "int64", "long", "size_t", "Integer"), "int"),
    **dict.fromkeys(("double", "float32", "float64"), "float"),
    **dict.fromkeys(("string", "String", "string_view"), "str"),
    **dict.fromkeys(("IntArrayRef", "List", "list", "Tuple", "tuple"), "int[]"),
    **dict.fromkeys(("Optional", "optional"), "Tensor?"),
    **dict.fromkeys(("at", "torch", "const"), "Tensor"),
    **dict.fromkeys(("None", "void"), "()"),
    "TensorList": "Tensor[]",
    "dtype": "ScalarType",
    "number": "Scalar",
}


class SchemaError(ValueError):
    """A fault in the text of a schema, `width` characters long from `offset`."""

    def __init__(self, message: str, offset: int, width: int = 1, help: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset
        self.width = width
        self.help = help
        self.others: list[SchemaError] = []
        """The faults in the schema's later arguments and returns."""


def parse_schema(text: str) -> FunctionSchema:
    head = _HEAD.match(text)
    if head is None:
        raise _expected("an operator name", text, 0)
    if not text.startswith("(", head.end()):
        help = "a schema reads `name.overload(arguments) -> returns`; names hold letters, digits and '_'"
        raise _expected("'(' after the operator name", text, head.end(), help)
    items, end = _split_list(text, head.end())
    errors: list[SchemaError] = []
    positional, keyword_only, out = _parse_arguments(items, errors)
    returns: tuple[Return, ...] = ()
    try:
        returns = _parse_returns(text, end, errors)
    except SchemaError as error:
        errors.append(error)
    if errors:
        errors[0].others = errors[1:]
        raise errors[0]
    name = OperatorName.parse(f"{head[2]}.{head[3] or ''}")
    func = FunctionSchema(name, positional, keyword_only, out, returns, head[1])
    return _with_alias_sets(func, text) if "!" in text else func


def _with_alias_sets(func: FunctionSchema, text: str) -> FunctionSchema:
    annotations = [a.annotation for a in func.arguments if a.annotation]
    if _WRITTEN_ALONE not in annotations:
        return func
    used = {alias for annotation in annotations for alias in annotation.alias_set + annotation.alias_set_after}
    unused = [letter for letter in reversed(ascii_lowercase) if letter not in used]
    if annotations.count(_WRITTEN_ALONE) > len(unused):
        raise SchemaError(f"a schema has at most {len(ascii_lowercase)} alias sets", text.rindex("!"))

    def named(arguments: Sequence[Argument]) -> tuple[Argument, ...]:
        return tuple(
            a._replace(annotation=Annotation((unused.pop(),), True)) if a.annotation == _WRITTEN_ALONE else a
            for a in arguments
        )

    positional, out = named(func.positional), named(func.out)
    return FunctionSchema(func.name, positional, func.keyword_only, out, func.returns, func.namespace)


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
    items: list[tuple[int, str]], errors: list[SchemaError]
) -> tuple[tuple[Argument, ...], tuple[Argument, ...], tuple[Argument, ...]]:
    positional: list[Argument] = []
    keyword_only: list[Argument] = []
    out: list[Argument] = []
    star = None
    for offset, item in items:
        if item.strip() == "*":
            if star is not None:
                errors.append(SchemaError("'*' can stand only once", offset + item.index("*")))
            star = offset + item.index("*")
        elif (argument := _parse_at(parse_argument, item, offset, errors)) is None:
            continue
        elif star is None:
            positional.append(argument)
        elif argument.is_write:
            out.append(argument)
        elif out:
            message = f"'{argument.name}' follows an out argument; out arguments come last"
            errors.append(SchemaError(message, offset + len(item) - len(item.lstrip()), len(item.strip())))
        else:
            keyword_only.append(argument)
    if star is not None and not (keyword_only or out or errors):
        errors.append(SchemaError("no argument follows '*'", star, help="remove it"))
    return tuple(positional), tuple(keyword_only), tuple(out)


def _parse_returns(text: str, end: int, errors: list[SchemaError]) -> tuple[Return, ...]:
    """`end` is that of the arguments."""
    arrow = _ARROW.match(text, end)
    if arrow is None:
        raise _expected("'->' and a return type", text, end, "write `-> ()` if nothing is returned")
    items = [(arrow.end(), text[arrow.end() :])]
    if text.startswith("(", arrow.end()):
        items, end = _split_list(text, arrow.end())
        _expect_end(text, end)
    return tuple([r for offset, item in items if (r := _parse_at(_parse_return, item, offset, errors))])


def _parse_at(parse: Callable[[str], T], item: str, offset: int, errors: list[SchemaError]) -> T | None:
    try:
        return parse(item)
    except SchemaError as error:
        error.offset += offset
        errors.append(error)
        return None


# ATen's 14,000 arguments have about 2,000 spellings.
@cache
def parse_argument(text: str) -> Argument:
    type, annotation, end = _parse_type(text)
    name = _WORD.match(text, end)
    if name is None:
        raise _expected("an argument name", text, end, "a name is a letter or '_', then those or digits")
    default = _DEFAULT.match(text, name.end())
    _expect_end(text, (default or name).end(), _advice_after_argument)
    if default is None:
        return Argument(name[1], type, None, annotation)
    value = f"[{','.join(list_items(default[1]))}]" if default[1][0] == "[" else default[1]
    return Argument(name[1], type, value, annotation)


def _advice_after_argument(rest: str) -> str | None:
    if rest[0] == "=":
        return "a default is a number, a name, a quoted string, or a list such as [0,1]"
    if rest[0] in "?[(":
        return "this belongs to the type, before the name"
    if rest.split()[0].rstrip("?[]") in BASE_TYPES:
        return "put a comma between two arguments"
    return "a name holds ASCII letters, digits and '_'"


def string_value(default: str) -> str:
    """What a quoted default stands for. Raises `ValueError` for an escape that PyTorch does not have."""

    def unescaped(match: re.Match[bytes]) -> bytes:
        escape = match[1]
        if len(escape) == 1 and escape[0] not in _ESCAPED:
            raise ValueError(escape)
        return bytes([_ESCAPED[escape[0]] if len(escape) == 1 else int(escape, 8)])

    return _ESCAPE.sub(unescaped, default[1:-1].encode()).decode()


def list_items(default: str) -> list[str]:
    """The items of a default such as `[0,1]`."""
    return _VALUE.findall(default)


@cache
def _parse_return(text: str) -> Return:
    type, annotation, end = _parse_type(text)
    name = _WORD.match(text, end)
    _expect_end(text, name.end() if name else end, _advice_after_return)
    if annotation == _WRITTEN_ALONE:
        help = "write `Tensor(a!)` here and for the argument"
        raise SchemaError("a return must say which argument it is", text.index("!"), help=help)
    return Return(name[1] if name else None, type, annotation)


def _advice_after_return(rest: str) -> str | None:
    return "several returns go in parentheses" if rest[0] == "," else None


def _parse_type(text: str) -> tuple[Type, Annotation | None, int]:
    word = _WORD.match(text)
    if word is None:
        raise _expected("a type", text, 0, None if text.strip() else "is there a stray comma?")
    if word[1] == "__torch__":
        raise SchemaError("custom classes are not supported", word.start(1), len(word[1]))
    if word[1] not in BASE_TYPES:
        raise SchemaError(f"unknown type '{word[1]}'", word.start(1), len(word[1]), _advice_on_type(word))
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


def _advice_on_type(word: re.Match[str]) -> str | None:
    if word[1] in _FOREIGN_TYPES:
        return f"a schema spells it as in `{_FOREIGN_TYPES[word[1]]}`"
    if word.string[word.end() :].strip()[:1] in ("", ":", "=") and not did_you_mean(word[1], BASE_TYPES, 0.8):
        return f"the type comes before the name, as in `Tensor {word[1]}`"
    return did_you_mean(word[1], BASE_TYPES)


def _parse_annotation(parentheses: re.Match[str], type: Type) -> Annotation:
    where = (parentheses.start(1), len(parentheses[1]))
    if type.text not in ("Tensor", "Tensor?", "Tensor[]"):
        raise SchemaError(f"only Tensor, Tensor? and Tensor[] take an alias annotation, not {type}", *where)
    if parentheses[1] == "!":
        return _WRITTEN_ALONE
    parts = _ANNOTATION.fullmatch("".join(parentheses[1].split()))
    if parts is None:
        help = "write `(a)` for a view, `(a!)` for a tensor that is written, or `(a -> *)` for one viewed by a list"
        raise SchemaError(f"malformed alias annotation '{parentheses[1]}'", *where, help)
    if parts[2] and "|" in parts[1]:
        raise SchemaError("a tensor that is written belongs to one alias set", *where)
    return Annotation(tuple(parts[1].split("|")), bool(parts[2]), tuple(parts[3].split("|")) if parts[3] else ())


def _expect_end(text: str, offset: int, advice: Callable[[str], str | None] = lambda _: None) -> None:
    rest = text[offset:].strip()
    if rest:
        raise SchemaError(f"unexpected '{rest}'", text.index(rest, offset), len(rest), advice(rest))


def _expected(what: str, text: str, offset: int, help: str | None = None) -> SchemaError:
    rest = text[offset:].lstrip()
    if not rest:
        return SchemaError(f"expected {what}", len(text), help=help)
    return SchemaError(f"expected {what}, found {rest[0]!r}", len(text) - len(rest), help=help)

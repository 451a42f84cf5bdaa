"""Parses the text of a schema. Spacing is free, and each fault has the offset at which it stands.

In this grammar, `[x]` is an optional x, `{x}` is any number of them, and `x,...` is a comma-separated list:

    schema     = [namespace "::"] name ["." overload] "(" argument,... ")" "->" (return | "(" return,... ")")
    argument   = type name ["=" default] | "*"
    return     = type [name]
    type       = base [annotation] {"?" | "[" [size] "]"}
    annotation = "!" | "(" aliases ["!"] ["->" aliases] ")"
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from string import ascii_lowercase

from torchgen_lib.model.schema import Argument, FunctionSchema, OperatorName, Return
from torchgen_lib.model.types import BASE_TYPES, Annotation, Type, base_type, list_of, optional_of
from torchgen_lib.support.diagnostics import did_you_mean

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
STRING = r"""(?:"(?:\\.|[^"\\\r\n])*"|'(?:\\.|[^'\\\r\n])*')"""
"""The pattern of a string in single or double quotes."""
_HEAD = re.compile(rf"\s*(?:(?P<namespace>{_NAME})\s*::\s*)?(?P<name>{_NAME})(?:\s*\.\s*(?P<overload>{_NAME}))?\s*")
# One argument or return: the text up to the next comma or closing parenthesis that is not nested or quoted.
_ITEM = re.compile(rf"""(?:[^,()\[\]"']+|\([^()]*\)|\[(?:[^\[\]()"']|{STRING})*\]|{STRING})*""")
_ARROW = re.compile(r"\s*->\s*")
_WORD = re.compile(rf"\s*(?P<word>{_NAME})")

# The first pattern finds whatever stands in an annotation's place, so that a malformed one gets an error of its own.
_ANNOTATION_TEXT = re.compile(r"\s*(?P<text>\([^()]*\)|!)")
_ALIAS_SET = r"[a-z](?:\|[a-z])*"
_ANNOTATION = re.compile(rf"\((?P<before>{_ALIAS_SET})(?P<write>!?)(?:->(?P<after>\*|{_ALIAS_SET}))?\)")
_TYPE_SUFFIX = re.compile(r"\s*(?:(?P<optional>\?)|\[\s*(?:(?P<size>[1-9][0-9]{0,8})\s*)?\])")
_MAX_TYPE_SUFFIXES = 8

_VALUE = re.compile(rf"""{STRING}|[^\s"'\[\]=,]+""")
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

# `Tensor!` is PyTorch's short way to write a tensor that is written and shares memory with no other.
_WRITTEN_ALONE = Annotation((), is_write=True)
# The type names that people bring from C++, Python and TorchScript, and how a schema spells each.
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

_Arguments = tuple[Argument, ...]
_Items = list[tuple[int, str]]
"""The offset and the text of each item in a comma-separated list."""


class SchemaError(ValueError):
    """A fault in the text of a schema. It starts at `offset` and is `width` characters long."""

    def __init__(self, message: str, offset: int, width: int = 1, help: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset
        self.width = width
        self.help = help
        self.others: list[SchemaError] = []
        """The faults in the schema's later arguments and returns."""


def parse_schema(text: str) -> FunctionSchema:
    """Returns the schema that `text` spells, or raises a `SchemaError` that has all its faults."""
    head = _HEAD.match(text)
    if head is None:
        raise _expected("an operator name", text, 0)
    if not text.startswith("(", head.end()):
        help = "a schema reads `name.overload(arguments) -> returns`; names hold letters, digits and '_'"
        raise _expected("'(' after the operator name", text, head.end(), help)
    items, end_of_arguments = _split_list(text, head.end())

    errors: list[SchemaError] = []
    positional, keyword_only, out = _parse_arguments(items, errors)
    returns = _parse_returns(text, end_of_arguments, errors)
    if errors:
        errors[0].others = errors[1:]
        raise errors[0]

    name = OperatorName.parse(f"{head['name']}.{head['overload'] or ''}")
    func = FunctionSchema(name, positional, keyword_only, out, returns, head["namespace"])
    return _with_alias_letters(func, text) if func.mutations else func


# ATen's 14,000 arguments have only about 2,000 spellings.
@cache
def parse_argument(text: str) -> Argument:
    """Returns the argument that a text such as `int[2] stride=1` spells, or raises `SchemaError`."""
    type, annotation, end = _parse_type(text)
    name = _WORD.match(text, end)
    if name is None:
        raise _expected("an argument name", text, end, "a name is a letter or '_', then those or digits")
    end = name.end()

    default = None
    assignment = _DEFAULT.match(text, end)
    if assignment:
        end = assignment.end()
        default = assignment["value"]
        if default.startswith("["):
            default = f"[{','.join(list_items(default))}]"  # This drops the spaces between the items.

    rest = text[end:].strip()
    if rest:
        raise _unexpected(text, end, _advice_after_argument(rest))
    return Argument(name["word"], type, default, annotation)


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
    start = opening + 1
    while True:
        match = _ITEM.match(text, start)
        assert match is not None  # The pattern also matches the empty text.
        item = match[0]
        end = match.end()
        following = text[end : end + 1]
        if following == ",":
            items.append((start, item))
            start = end + 1
        elif following == ")":
            if items or item.strip():  # `()` has no items, but `(a,)` has an empty one.
                items.append((start, item))
            return items, end + 1
        elif following == "]":
            raise SchemaError("']' closes nothing", end)
        else:
            # A bracket or a quote has stopped the item, or else the text has ended.
            unclosed = end if following else opening
            raise SchemaError(f"this {text[unclosed]!r} is never closed", unclosed)


def _parse_arguments(items: _Items, errors: list[SchemaError]) -> tuple[_Arguments, _Arguments, _Arguments]:
    """Returns the positional, the keyword-only and the out arguments. Faults are added to `errors`."""
    positional: list[Argument] = []
    keyword_only: list[Argument] = []
    out: list[Argument] = []
    star_offset = None
    for offset, item in items:
        if item.strip() == "*":
            if star_offset is not None:
                errors.append(SchemaError("'*' can stand only once", offset + item.index("*")))
            star_offset = offset + item.index("*")
            continue
        try:
            argument = parse_argument(item)
        except SchemaError as error:
            error.offset += offset
            errors.append(error)
            continue

        if star_offset is None:
            positional.append(argument)
        elif argument.is_write:
            out.append(argument)
        elif out:
            message = f"'{argument.name}' follows an out argument; out arguments come last"
            leading_spaces = len(item) - len(item.lstrip())
            errors.append(SchemaError(message, offset + leading_spaces, len(item.strip())))
        else:
            keyword_only.append(argument)
    if star_offset is not None and not (keyword_only or out or errors):
        errors.append(SchemaError("no argument follows '*'", star_offset, help="remove it"))
    return tuple(positional), tuple(keyword_only), tuple(out)


def _parse_returns(text: str, end_of_arguments: int, errors: list[SchemaError]) -> tuple[Return, ...]:
    """Returns the results that the rest of the schema declares. Faults are added to `errors`."""
    try:
        items = _split_returns(text, end_of_arguments)
    except SchemaError as error:
        errors.append(error)
        return ()
    returns = []
    for offset, item in items:
        try:
            returns.append(_parse_return(item))
        except SchemaError as error:
            error.offset += offset
            errors.append(error)
    return tuple(returns)


def _split_returns(text: str, end_of_arguments: int) -> _Items:
    """Returns the items after the arrow: the one that stands there, or those in parentheses."""
    arrow = _ARROW.match(text, end_of_arguments)
    if arrow is None:
        raise _expected("'->' and a return type", text, end_of_arguments, "write `-> ()` if nothing is returned")
    start = arrow.end()
    if not text.startswith("(", start):
        return [(start, text[start:])]
    items, end = _split_list(text, start)
    if text[end:].strip():
        raise _unexpected(text, end)
    return items


@cache
def _parse_return(text: str) -> Return:
    type, annotation, end = _parse_type(text)
    name = None
    word = _WORD.match(text, end)
    if word:
        name = word["word"]
        end = word.end()

    rest = text[end:].strip()
    if rest:
        raise _unexpected(text, end, "several returns go in parentheses" if rest.startswith(",") else None)
    if annotation == _WRITTEN_ALONE:
        help = "write `Tensor(a!)` here and for the argument"
        raise SchemaError("a return must say which argument it is", text.index("!"), help=help)
    return Return(name, type, annotation)


def _parse_type(text: str) -> tuple[Type, Annotation | None, int]:
    """Returns the type with which `text` starts, its alias annotation, and the offset after them."""
    word = _WORD.match(text)
    if word is None:
        raise _expected("a type", text, 0, None if text.strip() else "is there a stray comma?")
    base = word["word"]
    end = word.end()
    if base == "__torch__":
        raise SchemaError("custom classes are not supported", word.start("word"), len(base))
    if base not in BASE_TYPES:
        raise SchemaError(f"unknown type '{base}'", word.start("word"), len(base), _advice_on_type(base, text[end:]))

    annotation_text = _ANNOTATION_TEXT.match(text, end)
    if annotation_text:
        end = annotation_text.end()

    type = base_type(base)
    for _ in range(_MAX_TYPE_SUFFIXES):
        suffix = _TYPE_SUFFIX.match(text, end)
        if suffix is None:
            break
        if not suffix["optional"]:
            type = list_of(type, int(suffix["size"]) if suffix["size"] else None)
        elif type.is_optional:
            break  # The caller reports the second `?` of `int??` as unexpected.
        else:
            type = optional_of(type)
        end = suffix.end()

    if annotation_text is None:
        return type, None, end
    return type, _parse_annotation(annotation_text["text"], annotation_text.start("text"), type), end


def _parse_annotation(text: str, offset: int, type: Type) -> Annotation:
    """Returns the annotation that a text such as `(a!)` spells. It stands at `offset`, inside `type`."""
    if type.text not in ("Tensor", "Tensor?", "Tensor[]"):
        raise SchemaError(f"only Tensor, Tensor? and Tensor[] take an alias annotation, not {type}", offset, len(text))
    if text == "!":
        return _WRITTEN_ALONE
    parts = _ANNOTATION.fullmatch("".join(text.split()))
    if parts is None:
        help = "write `(a)` for a view, `(a!)` for a tensor that is written, or `(a -> *)` for one viewed by a list"
        raise SchemaError(f"malformed alias annotation '{text}'", offset, len(text), help)
    alias_set = tuple(parts["before"].split("|"))
    is_write = bool(parts["write"])
    alias_set_after = tuple(parts["after"].split("|")) if parts["after"] else ()
    if is_write and len(alias_set) > 1:
        raise SchemaError("a tensor that is written belongs to one alias set", offset, len(text))
    return Annotation(alias_set, is_write, alias_set_after)


def _with_alias_letters(func: FunctionSchema, text: str) -> FunctionSchema:
    """Returns the schema with each `Tensor!` turned into `Tensor(a!)`, with a letter that no other argument has."""
    annotations = [a.annotation for a in func.arguments if a.annotation]
    if _WRITTEN_ALONE not in annotations:
        return func
    used: set[str] = set()
    for annotation in annotations:
        used.update(annotation.alias_set, annotation.alias_set_after)
    unused = [letter for letter in ascii_lowercase if letter not in used]
    if annotations.count(_WRITTEN_ALONE) > len(unused):
        raise SchemaError(f"a schema has at most {len(ascii_lowercase)} alias sets", text.rindex("!"))
    positional = _take_letters(func.positional, unused)
    out = _take_letters(func.out, unused)
    return FunctionSchema(func.name, positional, func.keyword_only, out, func.returns, func.namespace)


def _take_letters(arguments: Sequence[Argument], unused: list[str]) -> _Arguments:
    """Returns the arguments with a letter for each `Tensor!`. It removes those letters from the front of `unused`."""
    lettered = []
    for argument in arguments:
        if argument.annotation == _WRITTEN_ALONE:
            argument = argument._replace(annotation=Annotation((unused.pop(0),), is_write=True))
        lettered.append(argument)
    return tuple(lettered)


def _advice_on_type(word: str, rest: str) -> str | None:
    """Returns the help for an unknown type `word`, which the text `rest` follows."""
    if word in _FOREIGN_TYPES:
        return f"a schema spells it as in `{_FOREIGN_TYPES[word]}`"
    # In `x`, `x: Tensor` and `x=1`, the word is probably the argument's name.
    stands_like_a_name = rest.strip()[:1] in ("", ":", "=")
    if stands_like_a_name and not did_you_mean(word, BASE_TYPES, 0.8):
        return f"the type comes before the name, as in `Tensor {word}`"
    return did_you_mean(word, BASE_TYPES)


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


def _unexpected(text: str, offset: int, help: str | None = None) -> SchemaError:
    """Returns the error that `text` goes on after `offset`, where it should end."""
    rest = text[offset:].strip()
    return SchemaError(f"unexpected '{rest}'", text.index(rest, offset), len(rest), help)


def _expected(what: str, text: str, offset: int, help: str | None = None) -> SchemaError:
    """Returns the error that `what` is missing at `offset`. It points at the first character that is not a space."""
    rest = text[offset:].lstrip()
    if not rest:
        return SchemaError(f"expected {what}", len(text), help=help)
    return SchemaError(f"expected {what}, found {rest[0]!r}", len(text) - len(rest), help=help)

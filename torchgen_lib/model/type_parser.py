"""Parses the type of an argument or a return, with its alias annotations.

In this grammar, `[x]` is an optional x, `{x}` is any number of them, and `x,...` is a comma-separated list:

    type       = plain {"?" | "[" [size] "]" [annotation]}
    plain      = base [annotation] | "(" type,... ")" | generic "(" type,... ")" [annotation] | class
    generic    = "Dict" | "Union" | "Future" | "Await" | "RRef"
    class      = "__torch__.torch.classes." namespace "." name
    annotation = "!" | "(" aliases ["!"] ["->" aliases] ")"

ATen has a part of it: its own base types, and one annotation of single letters, which follows `Tensor`.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from torchgen_lib.model.schema_error import SchemaError, expected
from torchgen_lib.model.types import (
    BASE_TYPES,
    CLASS_PREFIX,
    GENERIC_TYPES,
    LIBRARY_BASE_TYPES,
    TUPLE,
    WRITTEN_ALONE,
    Annotation,
    Type,
    annotated,
    base_type,
    compound_of,
    list_of,
    optional_of,
)
from torchgen_lib.support.diagnostics import did_you_mean

NAME = r"[A-Za-z_][A-Za-z0-9_]*"
WORD = re.compile(rf"\s*(?P<word>{NAME})")

_CLASS = re.compile(rf"\s*\.\s*torch\s*\.\s*classes\s*\.\s*(?P<namespace>{NAME})\s*\.\s*(?P<name>{NAME})")
_PUNCTUATION = re.compile(r"\s*(?P<mark>[(),]?)")
# The first pattern finds whatever stands in an annotation's place, so that a malformed one gets an error of its own.
_ANNOTATION_TEXT = re.compile(r"\s*(?P<text>\([^()]*\)|!)")
_ALIASES = rf"(?:{NAME}\|)*(?:{NAME}|\*(?:\|\*)*)"
_ANNOTATION = re.compile(rf"\((?P<before>{_ALIASES})(?P<write>!?)(?:->(?P<after>{_ALIASES}))?\)")
_LETTERS = r"[a-z](?:\|[a-z])*"
_ATEN_ANNOTATION = re.compile(rf"\((?P<before>{_LETTERS})(?P<write>!?)(?:->(?P<after>\*|{_LETTERS}))?\)")
_TWO_WORDS = re.compile(r"\w\s+\w")
_SUFFIX = re.compile(r"\s*(?:(?P<optional>\?)|\[\s*(?:(?P<size>0|[1-9][0-9]{0,8})\s*)?\])")
_MOST_SUFFIXES = 8
_DEEPEST_NESTING = 8

# The type names that people bring from C++, Python and TorchScript, and how a schema spells each.
_FOREIGN_TYPES = {
    **dict.fromkeys(("int64_t", "int32_t", "int64", "long", "size_t", "Integer"), "int"),
    **dict.fromkeys(("double", "float32", "float64", "SymFloat"), "float"),
    **dict.fromkeys(("string", "String", "string_view"), "str"),
    **dict.fromkeys(("IntArrayRef", "List", "list", "Tuple", "tuple"), "int[]"),
    **dict.fromkeys(("Optional", "optional"), "Tensor?"),
    **dict.fromkeys(("at", "torch", "const"), "Tensor"),
    **dict.fromkeys(("None", "void"), "()"),
    "TensorList": "Tensor[]",
    "dtype": "ScalarType",
    "number": "Scalar",
}


class ParsedType(NamedTuple):
    """A type with its alias annotations. `Argument` describes the fields of the same names."""

    type: Type
    annotation: Annotation | None
    spelled_type: str
    end: int
    """The offset after the type."""


def parse_type(text: str, in_aten: bool) -> ParsedType:
    """Returns the type with which `text` starts, or raises `SchemaError`."""
    reader = _TypeReader(text, in_aten)
    type, spelling = reader.read(depth=0)
    if not reader.annotations:
        return ParsedType(type, None, "", reader.offset)
    annotation = _merged(reader.annotations) if type.holds_tensors else None
    is_usual = type.base == "Tensor" and spelling == annotated(type, annotation)
    return ParsedType(type, annotation, "" if is_usual else spelling, reader.offset)


def _merged(annotations: list[Annotation]) -> Annotation:
    """Returns one annotation that says of a whole value what these say of its parts."""
    before: list[str] = []
    after: list[str] = []
    for annotation in annotations:
        before += annotation.alias_set
        after += annotation.alias_set_after
    return Annotation(tuple(before), any(annotation.is_write for annotation in annotations), tuple(after))


class _TypeReader:
    """Reads one type. Its methods return a type together with its canonical spelling, annotations included."""

    def __init__(self, text: str, in_aten: bool) -> None:
        self._text = text
        self._in_aten = in_aten
        self.offset = 0
        self.annotations: list[Annotation] = []

    def read(self, depth: int) -> tuple[Type, str]:
        type, spelling = self._plain(depth)
        annotation_text = None
        if type.base not in (TUPLE, "Future", "Await", "RRef") and not type.is_class:
            annotation_text = self._match(_ANNOTATION_TEXT)

        suffixes = ""
        for _ in range(_MOST_SUFFIXES):
            suffix = _SUFFIX.match(self._text, self.offset)
            if suffix is None or (self._in_aten and _is_beyond_aten(suffix, type)):
                break  # The caller reports what follows as unexpected.
            self.offset = suffix.end()
            if not suffix["optional"]:
                element = type
                type = list_of(element, int(suffix["size"]) if suffix["size"] else None)
                suffixes += type.text.removeprefix(element.text)
                if not self._in_aten:
                    suffixes += self._annotation(self._match(_ANNOTATION_TEXT), type)
            elif not type.is_optional:
                type = optional_of(type)
                suffixes += "?"
        return type, spelling + self._annotation(annotation_text, type) + suffixes

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Returns the pattern's match at the current offset, and moves past it."""
        match = pattern.match(self._text, self.offset)
        if match:
            self.offset = match.end()
        return match

    def _takes(self, mark: str) -> bool:
        """Moves past a parenthesis or a comma and returns True, if that is what comes next."""
        match = _PUNCTUATION.match(self._text, self.offset)
        if match is None or match["mark"] != mark:
            return False
        self.offset = match.end()
        return True

    def _plain(self, depth: int) -> tuple[Type, str]:
        word = self._match(WORD)
        if word is None:
            if not self._in_aten and self._takes("("):
                return self._compound(TUPLE, depth)
            help = None if self._text.strip() else "is there a stray comma?"
            raise expected("a type", self._text, self.offset, help)

        name = word["word"]
        if name in BASE_TYPES:
            return base_type(name), name
        if name == "__torch__":
            name = self._class_name(word)
            return base_type(name), name
        if not self._in_aten:
            if name == "NoneType":
                name = "None"
            if name in LIBRARY_BASE_TYPES:
                return base_type(name), name
            if name in GENERIC_TYPES:
                if not self._takes("("):
                    raise expected(f"'(' after {name}", self._text, self.offset, f"write `{GENERIC_TYPES[name]}`")
                return self._compound(name, depth)
        help = _advice_on_type(name, self._text[self.offset :])
        raise SchemaError(f"unknown type '{name}'", word.start("word"), len(name), help)

    def _class_name(self, first_word: re.Match[str]) -> str:
        start, width = first_word.start("word"), len(first_word["word"])
        if self._in_aten:
            raise SchemaError("custom classes are not supported", start, width)
        rest = self._match(_CLASS)
        if rest is None:
            raise SchemaError("malformed custom class", start, width, f"write `{CLASS_PREFIX}NAMESPACE.NAME`")
        return f"{CLASS_PREFIX}{rest['namespace']}.{rest['name']}"

    def _compound(self, base: str, depth: int) -> tuple[Type, str]:
        """Reads the types between parentheses, the first of which has been passed."""
        opening = self.offset - 1
        if depth == _DEEPEST_NESTING:
            raise SchemaError(f"types are nested past the limit of {_DEEPEST_NESTING} levels", opening)
        parts: list[Type] = []
        spellings = []
        while not self._takes(")"):
            if parts and not self._takes(","):
                raise expected("',' or ')'", self._text, self.offset)
            part, spelling = self.read(depth + 1)
            parts.append(part)
            spellings.append(spelling)
        name = "" if base == TUPLE else base
        return compound_of(base, parts), f"{name}({', '.join(spellings)})"

    def _annotation(self, match: re.Match[str] | None, type: Type) -> str:
        """Records the annotation that was found inside `type`, if any, and returns its canonical spelling."""
        if match is None:
            return ""
        text, offset = match["text"], match.start("text")
        if self._in_aten and type.text not in ("Tensor", "Tensor?", "Tensor[]"):
            message = f"only Tensor, Tensor? and Tensor[] take an alias annotation, not {type}"
            raise SchemaError(message, offset, len(text))
        annotation = WRITTEN_ALONE if text == "!" else _parse_annotation(text, offset, self._in_aten)
        self.annotations.append(annotation)
        return annotation.spelling


def _is_beyond_aten(suffix: re.Match[str], type: Type) -> bool:
    """True for the suffixes of `int[0]` and `int??`."""
    return suffix["size"] == "0" or (type.is_optional and bool(suffix["optional"]))


def _parse_annotation(text: str, offset: int, in_aten: bool) -> Annotation:
    """Returns the annotation that a text such as `(a!)` spells. It stands at `offset`."""
    parts = (_ATEN_ANNOTATION if in_aten else _ANNOTATION).fullmatch("".join(text.split()))
    if parts is None or _TWO_WORDS.search(text):
        help = "write `(a)` for a view, `(a!)` for a tensor that is written, or `(a -> *)` for one viewed by a list"
        raise SchemaError(f"malformed alias annotation '{text}'", offset, len(text), help)
    alias_set = tuple(parts["before"].split("|"))
    is_write = bool(parts["write"])
    alias_set_after = tuple(parts["after"].split("|")) if parts["after"] else ()
    if in_aten and is_write and len(alias_set) > 1:
        raise SchemaError("a tensor that is written belongs to one alias set", offset, len(text))
    return Annotation(alias_set, is_write, alias_set_after)


def _advice_on_type(word: str, rest: str) -> str | None:
    """Returns the help for an unknown type `word`, which the text `rest` follows."""
    if word in _FOREIGN_TYPES:
        return f"a schema spells it as in `{_FOREIGN_TYPES[word]}`"
    # In `x`, `x: Tensor` and `x=1`, the word is probably the argument's name.
    stands_like_a_name = rest.strip()[:1] in ("", ":", "=")
    if stands_like_a_name and not did_you_mean(word, BASE_TYPES, 0.8):
        return f"the type comes before the name, as in `Tensor {word}`"
    return did_you_mean(word, BASE_TYPES)

"""Building blocks of the JSON Schema. A *shape* is the part of the schema that describes one value.

Every pattern here must mean the same in JavaScript, which editors use, and in Python.
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.load.yaml.values import IDENTIFIER
from torchgen_lib.model.types import BASE_TYPES

Shape = dict[str, object]


def any_of(words: Iterable[str]) -> str:
    """Returns a pattern that matches any one of the words."""
    return f"(?:{'|'.join(words)})"


def comma_separated(pattern: str) -> str:
    """Returns a pattern for one or more matches of `pattern`, with commas between them."""
    return rf"{pattern}(?:\s*,\s*{pattern})*"


NAME = IDENTIFIER.pattern
OPERATOR_NAME = rf"{NAME}(?:\.{NAME})?"
_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_AFTER_TYPE = rf"""[^,()\[\]"']|\([^()]*\)|\[(?:[^\[\]"']|{_STRING})*\]|{_STRING}"""
ARGUMENT = rf"\s*{any_of(BASE_TYPES)}\b(?:{_AFTER_TYPE})*"
"""Matches a type and what follows it, up to a comma or a parenthesis that is not nested or quoted."""
_ARGUMENT_OR_STAR = rf"(?:\s*\*\s*|{ARGUMENT})"
_ARGUMENT_LIST = rf"\((?:{_ARGUMENT_OR_STAR}(?:,|(?=\))))*\s*\)"
FUNCTION_SCHEMA = rf"(?:{NAME}\s*::\s*)?{OPERATOR_NAME}\s*{_ARGUMENT_LIST}\s*->(?:\s*{_ARGUMENT_LIST}|{ARGUMENT})"


def exact_text(pattern: str, expected: str) -> Shape:
    """Returns the shape of a string that matches the pattern. `expected` completes the message "Expected ..."."""
    # patternErrorMessage is an extension, which the YAML language server shows in place of the pattern.
    return {"type": "string", "pattern": f"^{pattern}$", "patternErrorMessage": f"Expected {expected}."}


def text(pattern: str, expected: str) -> Shape:
    """Returns the shape of a string that matches the pattern, with any spaces around it."""
    return exact_text(rf"\s*{pattern}\s*", expected)


def words(pattern: str, expected: str, examples: Iterable[str] | None = None) -> Shape:
    """Returns the shape of `a, b` or `[a, b]`. An editor offers the examples as completions."""
    line = text(comma_separated(pattern), expected)
    if examples is not None:
        line["examples"] = list(examples)
    return {**line, "type": ["string", "array"], "items": line}


def mapping(properties: dict[str, Shape]) -> Shape:
    """Returns the shape of a mapping that may have these keys and no others."""
    return {"type": "object", "properties": properties, "additionalProperties": False}


def reference(name: str) -> Shape:
    """Returns a reference to one of the schema's `definitions`."""
    return {"$ref": f"#/definitions/{name}"}

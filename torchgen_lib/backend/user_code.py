"""Finds the kernels and the shape functions in a backend's own C++ files.

The lexer blanks comments and literals. The patterns here then search what is left, which is several times faster than
going through a large source token by token.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.support.cpp_lexer import blanked, tokens
from torchgen_lib.support.source_text import read_source

# A parameter list may have one more level of parentheses inside it.
_PARAMETERS = r"\( (?P<parameters> (?: [^(){};] | \( [^(){};]* \) )* ) \)"
_FUNCTION_DEFINITION = re.compile(
    rf"""
    \b (?: (?P<scope>\w+) \s* :: \s* )? (?P<name>\w+) \s* {_PARAMETERS} \s*
    (?: noexcept \s* )?
    (?: -> [\w\s:<>,&*]+ )?  # a trailing return type
    (?: try \s* )?
    \{{
    """,
    re.VERBOSE,
)
_STRUCTURED_DEFINITION = re.compile(
    r"""
      \b TORCH_IMPL_FUNC \s* \( \s* (?P<in_macro>\w+) \s* \)
    | \b structured_(?P<written_out>\w+) \s* :: \s* impl \b
    """,
    re.VERBOSE,
)
_SHAPE_FUNCTION = re.compile(rf"\b (?P<name>compute_shape_\w+) \s* {_PARAMETERS}", re.VERBOSE)
_OPTIONAL_QUALIFIERS = ("at", "c10", "std", "torch")


class ShapeFunction(NamedTuple):
    """A `compute_shape_` function, in a form that is equal for two declarations of the same function."""

    name: str
    parameter_types: str


def read_code(paths: Sequence[str]) -> str:
    """Returns the text of the files, one after the other, with comments and literals blanked."""
    return "\n".join(blanked(read_source(path)) for path in paths)


def count_definitions(code: str, class_name: str) -> tuple[Counter[str], Counter[str]]:
    """Returns how often each name is defined as a member of the class, and how often as any other function."""
    members: Counter[str] = Counter()
    others: Counter[str] = Counter()
    for definition in _FUNCTION_DEFINITION.finditer(code):
        if definition["scope"] == class_name:
            members[definition["name"]] += 1
        else:
            others[definition["name"]] += 1
    return members, others


def structured_kernels(code: str) -> set[str]:
    """Returns the names of the structured kernels that the code defines: `TORCH_IMPL_FUNC(add_out)` gives `add_out`."""
    return {match["in_macro"] or match["written_out"] for match in _STRUCTURED_DEFINITION.finditer(code)}


def shape_functions(code: str) -> set[ShapeFunction]:
    """Returns the shape functions that the code declares."""
    matches = _SHAPE_FUNCTION.finditer(code)
    return {ShapeFunction(match["name"], _parameter_types(match["parameters"])) for match in matches}


def _parameter_types(parameters: str) -> str:
    """Returns a parameter list without names, spaces or usual namespaces: `at::Tensor & a, int b` is `Tensor&,int`."""
    words = [",", *(token.text for token in tokens(parameters)), ","]
    kept = []
    template_depth = 0
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if word == "<":
            template_depth += 1
        elif word == ">":
            template_depth -= 1
        # A parameter's last word is its name, if a type stands before it.
        ends_parameter = template_depth == 0 and after == ","
        is_name = ends_parameter and word.isidentifier() and before not in (",", "::")
        is_qualifier = word == "::" or (word in _OPTIONAL_QUALIFIERS and after == "::")
        if not is_name and not is_qualifier:
            kept.append(word)
    return "".join(kept)

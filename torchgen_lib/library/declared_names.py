"""Finds the names that a header declares outside its classes and functions. In doubt it gives a name too many."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from torchgen_lib.support.cpp_lexer import tokens

LIBRARY_NAMESPACES = frozenset(("at", "c10", "std", "torch", "torchgen_lib"))
_AFTER_A_DECLARED_NAME = frozenset(("(", "{", "[", "=", ";", ",", ":", "final"))
_CLOSERS = {"(": ")", "{": "}", "[": "]"}


class DeclaredNames(NamedTuple):
    names: set[str]
    has_unnamed_effects: bool
    """Whether it can change the meaning of code that uses none of `names`, as an operator or `using namespace` can."""


class _Piece(NamedTuple):
    text: str
    inside: list[str]
    """For an opening bracket, the tokens up to its closing one."""


def declared_names(code: str) -> DeclaredNames:
    """`code` is blanked, and has no preprocessor lines."""
    if code.count("{") != code.count("}"):  # As when both branches of an `#if` open one.
        return DeclaredNames({token.text for token in tokens(code) if token.text.isidentifier()}, True)
    names: set[str] = set()
    has_unnamed_effects = False
    for statement in _statements(code):
        words = [piece.text for piece in statement]
        has_unnamed_effects |= "operator" in words
        if "namespace" in words and "=" not in words:
            has_unnamed_effects |= "using" in words or not LIBRARY_NAMESPACES.isdisjoint(words)
            statement = statement[: words.index("namespace")]  # A macro's call needs no `;` after it.
        outside = _without_uses(statement)
        for number, (piece, following) in enumerate(pairwise(outside)):
            if piece.text.isidentifier() and following.text in _AFTER_A_DECLARED_NAME:
                names.add(piece.text)
                is_qualified = number > 1 and outside[number - 1].text == "::"
                has_unnamed_effects |= is_qualified and outside[number - 2].text in LIBRARY_NAMESPACES
            is_macro = piece.text.isupper() or (number == 0 and piece.text != "static_assert")
            is_macro_call = following.text == "(" and is_macro
            is_pointer = following.text == "(" and following.inside[:1] in (["*"], ["&"])
            has_unnamed_effects |= is_macro_call
            if is_macro_call or is_pointer or (following.text == "{" and words[0] in ("enum", "typedef")):
                names.update(filter(str.isidentifier, following.inside))
    return DeclaredNames(names, has_unnamed_effects)


def _statements(code: str) -> Iterator[list[_Piece]]:
    """Yields those of every namespace, and the opening of each. A statement ends with `;` or with braces."""
    words = (token.text for token in tokens(code))
    statement: list[_Piece] = []
    for word in words:
        opens_scope = word == "{" and _is_scope_head(statement)
        statement.append(_Piece(word, [*_bracketed(word, words)] if word in _CLOSERS and not opens_scope else []))
        if word in (";", "{", "}"):
            yield statement
            statement = []
    yield statement


def _is_scope_head(statement: list[_Piece]) -> bool:
    words = [piece.text for piece in statement]
    return "namespace" in words or words[-1:] == ["extern"]


def _bracketed(opener: str, words: Iterator[str]) -> Iterator[str]:
    depth = 1
    for word in words:
        depth += (word == opener) - (word == _CLOSERS[opener])
        if depth == 0:
            return
        yield word


def _without_uses(statement: list[_Piece]) -> list[_Piece]:
    """Leaves out what only uses names: template arguments, an initial value, and a return type after `->`."""
    kept = []
    depth, is_skipping = 0, False
    for piece in statement:
        if piece.text in ("<", ">"):
            depth = max(depth + (1 if piece.text == "<" else -1), 0)
        elif depth == 0:
            is_skipping = piece.text == "->" or (is_skipping and piece.text != ",")
            if not is_skipping:
                kept.append(piece)
            is_skipping |= piece.text == "="
    return statement if depth else kept  # Then a `<` was a comparison.

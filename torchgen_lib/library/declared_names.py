"""Finds the names that a C++ header declares outside its classes and functions.

This is a guess from the tokens, not a parser. In doubt it gives a name too many, which costs only a needless include.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from torchgen_lib.support.cpp_lexer import tokens

FOREIGN_NAMESPACES = frozenset(("at", "c10", "std", "torch", "torchgen_lib"))
"""The namespaces of PyTorch, of C++ and of our support headers."""

_AFTER_A_DECLARED_NAME = frozenset(("(", "{", "[", "=", ";", ",", ":", "final"))
_CLOSERS = {"(": ")", "{": "}", "[": "]"}


class DeclaredNames(NamedTuple):
    """What some C++ code adds to the sources that include it."""

    names: set[str]
    has_unnamed_effects: bool
    """True if it can change the meaning of code that uses none of `names`, as an operator or `using namespace` can."""


class _Piece(NamedTuple):
    """One token of a statement, or a pair of brackets with all that is between them."""

    text: str
    """The token, or the opening bracket."""
    inside: Sequence[str] = ()
    """The tokens between the brackets."""


def declared_names(code: str) -> DeclaredNames:
    """Returns what the code declares. It must have no comments, literals or preprocessor lines."""
    if code.count("{") != code.count("}"):
        # This happens when both branches of an `#if` open a brace. Then any name may be a declared one.
        return DeclaredNames(_identifiers(token.text for token in tokens(code)), has_unnamed_effects=True)
    names: set[str] = set()
    has_unnamed_effects = False
    for statement in _statements(code):
        declared = _declared_by(statement)
        names |= declared.names
        if declared.has_unnamed_effects:
            has_unnamed_effects = True
    return DeclaredNames(names, has_unnamed_effects)


def _declared_by(statement: list[_Piece]) -> DeclaredNames:
    words = [piece.text for piece in statement]
    has_unnamed_effects = "operator" in words
    if "namespace" in words and "=" not in words:
        if "using" in words or not FOREIGN_NAMESPACES.isdisjoint(words):
            has_unnamed_effects = True
        # A macro's call may stand before the keyword, since it needs no `;` after it.
        statement = statement[: words.index("namespace")]

    names = set()
    pieces = _without_uses(statement)
    for position, (piece, following) in enumerate(pairwise(pieces)):
        if following.text not in _AFTER_A_DECLARED_NAME:
            continue
        if piece.text.isidentifier():
            names.add(piece.text)
            if _is_in_foreign_namespace(pieces, position):
                has_unnamed_effects = True
        if following.text == "(" and _may_be_a_macro(piece.text, position):
            has_unnamed_effects = True
            names |= _identifiers(following.inside)
        elif _has_names_inside(following, words[0]):
            names |= _identifiers(following.inside)
    return DeclaredNames(names, has_unnamed_effects)


def _identifiers(words: Iterable[str]) -> set[str]:
    return {word for word in words if word.isidentifier()}


def _is_in_foreign_namespace(pieces: Sequence[_Piece], position: int) -> bool:
    """True if the name at this position is qualified like `hash` in `struct std::hash<Mine>`."""
    return position >= 2 and pieces[position - 1].text == "::" and pieces[position - 2].text in FOREIGN_NAMESPACES


def _may_be_a_macro(name: str, position: int) -> bool:
    """True if a name before a `(` is in capitals, or starts its statement and so has no return type."""
    return name.isupper() or (position == 0 and name != "static_assert")


def _has_names_inside(brackets: _Piece, first_word: str) -> bool:
    """True if the brackets hold declared names, as in `int (*pointer)(int)` and `enum { first, second }`."""
    if brackets.text == "(":
        return bool(brackets.inside) and brackets.inside[0] in ("*", "&")
    return brackets.text == "{" and first_word in ("enum", "typedef")


def _statements(code: str) -> Iterator[list[_Piece]]:
    """Yields the statements of every namespace, and the opening of each. A statement ends with `;` or with braces."""
    words = (token.text for token in tokens(code))
    statement: list[_Piece] = []
    for word in words:
        opens_scope = word == "{" and _is_scope_head(statement)
        if word in _CLOSERS and not opens_scope:
            statement.append(_Piece(word, _read_to_closer(word, words)))
        else:
            statement.append(_Piece(word))
        if word in (";", "{", "}"):
            yield statement
            statement = []
    yield statement


def _is_scope_head(statement: list[_Piece]) -> bool:
    """True for `namespace name` and `extern "C"`, whose braces hold more declarations."""
    if not statement:
        return False
    return statement[-1].text == "extern" or any(piece.text == "namespace" for piece in statement)


def _read_to_closer(opener: str, words: Iterator[str]) -> list[str]:
    """Consumes `words` up to the bracket that closes `opener`, and returns those before it."""
    closer = _CLOSERS[opener]
    inside = []
    depth = 1
    for word in words:
        if word == opener:
            depth += 1
        elif word == closer:
            depth -= 1
            if depth == 0:
                break
        inside.append(word)
    return inside


def _without_uses(statement: list[_Piece]) -> list[_Piece]:
    """Returns the statement without the parts that declare nothing: template arguments, initialisers and `-> type`."""
    kept = []
    template_depth = 0
    is_skipping = False
    for piece in statement:
        if piece.text == "<":
            template_depth += 1
        elif piece.text == ">":
            template_depth = max(template_depth - 1, 0)
        elif template_depth == 0:
            if piece.text == "->":
                is_skipping = True
            elif piece.text == ",":
                is_skipping = False
            if not is_skipping:
                kept.append(piece)
            if piece.text == "=":
                is_skipping = True
    if template_depth > 0:
        # A `<` was a comparison, so what looked like template arguments may declare names.
        return statement
    return kept

"""Checks that a formula is one C++ expression, so that an error points at the YAML and not at generated code."""

from __future__ import annotations

import re

from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import as_text
from torchgen_lib.support import cpp_lexer
from torchgen_lib.support.cpp_lexer import Token

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_FROM_PYTHON = {"**": "write `x.pow(n)`", "@": "write `a.matmul(b)`"}
_NEED_MORE = frozenset((*"+-*/,.?:&|=", "::", "->"))
# Matches Python's `**`. Without a space or a digit after it, `a**p` may be C++ for `a * (*p)`.
_POWER = re.compile(r"\*\*[\s\d]", re.A)
_PLAIN = re.compile(r"[\w ()\[\]{},.:+*/<>=!&|?-]*[\w)\]}]", re.A)
_NOT_BRACKETS = re.compile(r"[^()\[\]{},]+")
_INNERMOST_BRACKETS = re.compile(r"\(,*\)|\[,*\]|\{,*\}")
_DEEPEST_PLAIN = 8


def syntax_fault(node: Node) -> Fault | None:
    """Returns the formula's first syntax error, or None. Later ones may only follow from the first."""
    formula = as_text(node)
    if _is_plainly_right(formula):
        return None
    tokens = list(cpp_lexer.tokens(formula))
    opened: list[Token] = []
    may_be_in_template = False
    for token in tokens:
        if token.text.isidentifier() and token.text.isascii():  # Half of all tokens are names, which need no check.
            continue
        if token.text == "*" and _POWER.match(formula, token.offset):
            token = token._replace(text="**")
        text = token.text
        if text == "<":
            may_be_in_template = True
        if not token.is_closed:
            opening = "/*" if text[0] == "/" else text[0]
            return _at(node, token._replace(text=opening), f"this {opening} is not closed")
        elif text in _CLOSERS:
            opened.append(token)
        elif text in _CLOSERS.values():
            if not opened:
                return _at(node, token, f"this '{text}' closes nothing")
            wanted = _CLOSERS[opened.pop().text]
            if text != wanted:
                return _at(node, token, f"expected '{wanted}', not '{text}'")
        elif not text.isascii() and len(text) == 1:
            help = "an editor may have put it in place of a '-' or a quote"
            return _at(node, token, f"C++ has no '{text}' (U+{ord(text):04X})", help)
        elif text in _FROM_PYTHON:
            return _at(node, token, f"C++ has no operator '{text}'", _FROM_PYTHON[text])
        elif text == ";" and not opened:
            return _at(node, token, "a formula is one expression, with no ';'", "put several statements in a function")
        elif text == "," and not opened and not may_be_in_template:
            return _at(node, token, "a formula is one expression", "for several values, write `std::make_tuple(a, b)`")
    if opened:
        return _at(node, opened[-1], f"this '{opened[-1].text}' is not closed")
    if not tokens:
        return Fault(node, "this formula is only a comment")
    if tokens[-1].text in _NEED_MORE:
        return _at(node, tokens[-1], f"nothing follows this '{tokens[-1].text}'")
    return None


def _is_plainly_right(formula: str) -> bool:
    """True for most formulas, which spares them the lexer: names and harmless operators, in brackets that match."""
    if not _PLAIN.fullmatch(formula) or any(pair in formula for pair in ("**", "/*", "//")):
        return False
    brackets = _NOT_BRACKETS.sub("", formula)
    for _ in range(_DEEPEST_PLAIN):
        brackets = _INNERMOST_BRACKETS.sub("", brackets)
        if not brackets:
            return True
    return False


def _at(node: Node, token: Token, message: str, help: str | None = None) -> Fault:
    return Fault(node, message, help, token.offset, len(token.text))

"""Prepares a C++ file for searching: removes its comments and literals, and expands the macros that it defines itself.

Many of ATen's kernels are written by such macros. Every line keeps its number.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from torchgen_lib.support.cpp_lexer import COMMENT_OR_LITERAL

_DEFINE = re.compile(r"#[ \t]*define[ \t]+(?P<name>\w+)(?:\((?P<parameters>[^()]*)\))?(?P<body>(?:\\\n|[^\n])*)")
_POSSIBLE_USE = re.compile(r"\b(?P<name>[A-Z_]\w*)\s*\(")
_PARENTHESIS_OR_COMMA = re.compile(r"[(),]")
_WORD = re.compile(r"\w+")
# `#x` in a macro's body makes a string, which is dropped like every other literal.
_STRINGIFIED = re.compile(r"(?<!#)#(?!#)\s*\w+")
# How many levels of macros that use macros are expanded.
_DEEPEST = 4
# Macros that use each other can write far more than the file holds. Past this many times its size, uses are left alone.
_MOST_GROWTH = 100


class _Macro(NamedTuple):
    parameters: list[str]
    body: str


def code_of(text: str) -> str:
    """Returns the text without comments, literals and `#define`s, and with each macro that has parameters expanded."""
    code = COMMENT_OR_LITERAL.sub(_only_line_breaks, text)
    expander = _Expander(budget=_MOST_GROWTH * len(code))
    pieces = []
    position = 0
    for define in _DEFINE.finditer(code):
        pieces.append(expander.expand(code[position : define.start()], _DEEPEST))
        pieces.append(_only_line_breaks(define))
        position = define.end()
        if define["parameters"] is not None:
            parameters = _WORD.findall(define["parameters"].replace("...", " __VA_ARGS__"))
            body = _STRINGIFIED.sub(" ", define["body"].replace("\\\n", " "))
            expander.macros[define["name"]] = _Macro(parameters, body)
    pieces.append(expander.expand(code[position:], _DEEPEST))
    return "".join(pieces)


def _only_line_breaks(removed: re.Match[str]) -> str:
    """Returns what replaces removed text: its line breaks, or a space that keeps its neighbours apart."""
    return "\n" * removed[0].count("\n") or " "


class _Expander:
    """Expands the macros that have been defined so far."""

    def __init__(self, budget: int) -> None:
        self.macros: dict[str, _Macro] = {}
        self._budget = budget
        """How many more characters macros may write."""

    def expand(self, code: str, depth: int) -> str:
        """Returns the code with each use of a macro expanded.

        An expansion is put on one line, so lines keep their numbers.
        """
        if depth == 0 or not self.macros:
            return code
        uses = [use for use in _POSSIBLE_USE.finditer(code) if use["name"] in self.macros]
        if not uses:
            return code
        argument_ends = _argument_ends(code)
        pieces = []
        position = 0
        for use in uses:
            ends = argument_ends.get(use.end())
            is_inside_last_use = use.start() < position
            if ends is None or is_inside_last_use or self._budget <= 0:
                continue
            closing_parenthesis = ends[-1]
            body = self._substitute(self.macros[use["name"]], _arguments(code, use.end(), ends))
            pieces.append(code[position : use.start()])
            pieces.append(self.expand(body, depth - 1))
            pieces.append("\n" * code.count("\n", use.start(), closing_parenthesis))
            position = closing_parenthesis + 1
        pieces.append(code[position:])
        return "".join(pieces)

    def _substitute(self, macro: _Macro, arguments: list[str]) -> str:
        """Returns the macro's body with the arguments filled in, and the two sides of each `##` joined."""
        values = dict(zip(macro.parameters, arguments, strict=False))
        values["__VA_ARGS__"] = ", ".join(arguments[len(macro.parameters) - 1 :])
        self._budget -= len(macro.body)

        def value_of(word: re.Match[str]) -> str:
            if word[0] not in values or self._budget < 0:
                return word[0]
            self._budget -= len(values[word[0]])
            return values[word[0]]

        parts = _WORD.sub(value_of, macro.body).split("##")
        joined = "".join([part.strip() for part in parts])
        return f" {joined} "


def _arguments(code: str, start: int, ends: list[int]) -> list[str]:
    """Returns the arguments of one use, each on one line. The first starts at `start`."""
    arguments = []
    for end in ends:
        arguments.append(" ".join(code[start:end].split()))
        start = end + 1
    return arguments


def _argument_ends(code: str) -> dict[int, list[int]]:
    """Returns where the arguments of each pair of parentheses end: the offsets of its commas and of its `)`.

    The key is the offset just after the `(`.
    """
    closed_lists = {}
    open_lists: list[tuple[int, list[int]]] = []
    for mark in _PARENTHESIS_OR_COMMA.finditer(code):
        if mark[0] == "(":
            open_lists.append((mark.end(), []))
        elif open_lists:
            start, ends = open_lists[-1]
            ends.append(mark.start())
            if mark[0] == ")":
                open_lists.pop()
                closed_lists[start] = ends
    return closed_lists

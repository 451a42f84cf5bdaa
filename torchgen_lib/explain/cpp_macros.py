"""A C++ file's code, with no comments or literals and its own macros expanded. Every line keeps its number."""

from __future__ import annotations

import re
from typing import NamedTuple

from torchgen_lib.support.cpp_lexer import COMMENT_OR_LITERAL

_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)(?:\(([^()]*)\))?((?:\\\n|[^\n])*)")
_USE = re.compile(r"\b([A-Z_]\w*)\s*\(")
_PUNCTUATION = re.compile(r"[(),]")
_WORD = re.compile(r"\w+")
_STRINGIFIED = re.compile(r"(?<!#)#(?!#)\s*\w+")
_DEEPEST = 4
# Macros that use each other can write far more than the file holds. Past this many times its size, uses are left alone.
_MOST_GROWTH = 100


class _Macro(NamedTuple):
    parameters: list[str]
    body: str


def code_of(text: str) -> str:
    code = COMMENT_OR_LITERAL.sub(_line_ends, text)
    expander = _Expander(room=_MOST_GROWTH * len(code))
    pieces, position = [], 0
    for match in _DEFINE.finditer(code):
        pieces += [expander.expanded(code[position : match.start()], _DEEPEST), _line_ends(match)]
        position = match.end()
        if match[2] is not None:
            parameters = _WORD.findall(match[2].replace("...", " __VA_ARGS__"))
            expander.macros[match[1]] = _Macro(parameters, _STRINGIFIED.sub(" ", match[3].replace("\\\n", " ")))
    return "".join([*pieces, expander.expanded(code[position:], _DEEPEST)])


def _line_ends(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n") or " "


class _Expander:
    def __init__(self, room: int) -> None:
        self.macros: dict[str, _Macro] = {}
        self._room = room

    def expanded(self, code: str, depth: int) -> str:
        """What a macro writes stands on the first line of its use."""
        uses = [use for use in _USE.finditer(code) if use[1] in self.macros] if self.macros and depth else []
        argument_ends = _argument_ends(code) if uses else {}
        pieces, position = [], 0
        for use in uses:
            ends = argument_ends.get(use.end())
            if ends and use.start() >= position and self._room > 0:
                starts = [use.end(), *(end + 1 for end in ends)]
                arguments = [" ".join(code[start:end].split()) for start, end in zip(starts, ends, strict=False)]
                text = self.expanded(self._substituted(self.macros[use[1]], arguments), depth - 1)
                pieces += [code[position : use.start()], text, "\n" * code.count("\n", use.start(), ends[-1])]
                position = ends[-1] + 1
        return "".join([*pieces, code[position:]])

    def _substituted(self, macro: _Macro, arguments: list[str]) -> str:
        values = dict(zip(macro.parameters, arguments, strict=False))
        values["__VA_ARGS__"] = ", ".join(arguments[len(macro.parameters) - 1 :])
        self._room -= len(macro.body)

        def value_of(word: re.Match[str]) -> str:
            if word[0] not in values or self._room < 0:
                return word[0]
            self._room -= len(values[word[0]])
            return values[word[0]]

        return " " + "".join(map(str.strip, _WORD.sub(value_of, macro.body).split("##"))) + " "


def _argument_ends(code: str) -> dict[int, list[int]]:
    """Returns the offsets of each list's commas and closing parenthesis, by the offset after its opening one."""
    closed = {}
    opened: list[tuple[int, list[int]]] = []
    for match in _PUNCTUATION.finditer(code):
        if match[0] == "(":
            opened.append((match.end(), []))
        elif opened:
            opened[-1][1].append(match.start())
            if match[0] == ")":
                start, ends = opened.pop()
                closed[start] = ends
    return closed

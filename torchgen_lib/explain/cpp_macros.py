"""A C++ file's code, with no comments or literals and its own macros expanded. Every line keeps its number."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

# Each alternative starts with a literal, which makes the search several times faster.
_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:(?<=R")(\w*)\(.*?\)\1"|(?:\\.|[^"\\\n])*")|'(?:\\.|[^'\\\n])'""", re.S
)
_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)(?:\(([^)]*)\))?((?:\\\n|[^\n])*)")
_USE = re.compile(r"\b([A-Z_]\w*)\s*\(")
_PUNCTUATION = re.compile(r"[(),]")
_WORD = re.compile(r"\w+")
_PASTE = re.compile(r"\s*##\s*")
_STRINGIFIED = re.compile(r"(?<!#)#(?!#)\s*\w+")
_DEEPEST = 4


class _Macro(NamedTuple):
    parameters: list[str]
    body: str


def code_of(text: str) -> str:
    code = _NOT_CODE.sub(_line_ends, text)
    macros: dict[str, _Macro] = {}
    pieces, position = [], 0
    for match in _DEFINE.finditer(code):
        pieces += [_expanded(code[position : match.start()], macros, _DEEPEST), _line_ends(match)]
        position = match.end()
        if match[2] is not None:
            parameters = _WORD.findall(match[2].replace("...", " __VA_ARGS__"))
            macros[match[1]] = _Macro(parameters, _STRINGIFIED.sub(" ", match[3].replace("\\\n", " ")))
    return "".join([*pieces, _expanded(code[position:], macros, _DEEPEST)])


def _line_ends(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n") or " "


def _expanded(code: str, macros: Mapping[str, _Macro], depth: int) -> str:
    """What a macro writes stands on the first line of its use."""
    pieces, position = [], 0
    for match in _USE.finditer(code) if macros and depth else ():
        if match[1] in macros and match.start() >= position and (ends := list(_argument_ends(code, match.end()))):
            starts = [match.end(), *(end + 1 for end in ends)]
            arguments = [" ".join(code[start:end].split()) for start, end in zip(starts, ends, strict=False)]
            text = _expanded(_substituted(macros[match[1]], arguments), macros, depth - 1)
            pieces += [code[position : match.start()], text, "\n" * code.count("\n", match.start(), ends[-1])]
            position = ends[-1] + 1
    return "".join([*pieces, code[position:]])


def _argument_ends(code: str, start: int) -> Iterator[int]:
    depth = 1
    for match in _PUNCTUATION.finditer(code, start):
        depth += (match[0] == "(") - (match[0] == ")")
        if depth == 0 or (depth == 1 and match[0] == ","):
            yield match.start()
        if depth == 0:
            return


def _substituted(macro: _Macro, arguments: list[str]) -> str:
    values = dict(zip(macro.parameters, arguments, strict=False))
    values["__VA_ARGS__"] = ", ".join(arguments[len(macro.parameters) - 1 :])
    return _PASTE.sub("", _WORD.sub(lambda word: values.get(word[0], word[0]), macro.body))

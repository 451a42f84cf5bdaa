"""The one reader of C++ text, for formulas, headers and sources. It is in support/ because the model needs it too.

As in a compiler, a comment or a raw string that is never closed runs to the end of the text, and another literal to the
end of its line. So no pattern fails after a long search, and reading takes time in proportion to the text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

# Each alternative starts with a plain character, which makes a search several times faster.
_NOT_CODE = r"""
      //[^\\\r\n]*(?:\\(?:\r?\n)?[^\\\r\n]*)*
    | /\*.*?(?:\*/|(?P<open_comment>)\Z)
    | "(?<=R")(?P<delimiter>[^\s()\\"]{0,16})\(.*?(?:\)(?P=delimiter)"|(?P<open_raw>)\Z)
    | "[^"\\\r\n]*(?:\\(?:\r\n|.)[^"\\\r\n]*)*(?:"|(?P<open_string>))
    | '(?!(?<=[0-9a-fA-F]')(?<!u8')[0-9a-fA-F])  # Not the one in 1'000.
       [^'\\\r\n]*(?:\\.[^'\\\r\n]*)*(?:'|(?P<open_character>))
"""
COMMENT_OR_LITERAL = re.compile(_NOT_CODE, re.S | re.X)
NUMBER = r"\.?[0-9][\w.]*(?:'[0-9a-fA-F][\w.]*)*"
_TOKEN = re.compile(rf"{_NOT_CODE} | {NUMBER} | \w+ | :: | -> | \+\+ | -- | \S", re.A | re.S | re.X)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)([^\\\n]*(?:\\\n?[^\\\n]*)*)", re.M)
_INCLUDE = re.compile(r"#(?:[ \t]|\\\r?\n)*include(?:_next)?\b")
_HEADER_NAME = re.compile(
    r'(?:\s|\\\r?\n|/\*(?:[^*]|\*(?!/))*\*/)*(?P<whole>"(?P<quoted>[^"\n]+)"|<(?P<angled>[^<>\n]+)>|\w)'
)


class Token(NamedTuple):
    """A name, a number, a literal or a punctuation mark."""

    text: str
    offset: int
    is_closed: bool
    """False for a comment or a literal that has no end."""


class Include(NamedTuple):
    """One `#include`. `start` and `end` are the offsets of the header's name, with its quotes or brackets."""

    name: str | None
    """The header's name, or None if a macro gives it."""
    is_quoted: bool
    start: int
    end: int


class Directive(NamedTuple):
    """A preprocessor line. In `#define A 1`, the keyword is `define`."""

    keyword: str
    rest: str


def tokens(code: str) -> Iterator[Token]:
    """Yields the tokens, without the comments. A comment that is never closed is yielded, so that it can be reported.

    `::`, `->`, `++` and `--` are the only punctuation marks of two characters.
    """
    for match in _TOKEN.finditer(code):
        text = match[0]
        is_closed = match.lastgroup in (None, "delimiter")
        if not (is_closed and text[:2] in ("//", "/*")):
            yield Token(text, match.start(), is_closed)


def token_texts(code: str) -> list[str]:
    """Returns the text of each token, which is far quicker than `tokens`. The code must be `blanked` already."""
    return [match[0] for match in _TOKEN.finditer(code)]


def blanked(code: str) -> str:
    """Returns the code with spaces for its comments and literals. All else keeps its offset and its line."""
    return COMMENT_OR_LITERAL.sub(_as_spaces, code)


def _as_spaces(match: re.Match[str]) -> str:
    return "\n".join([" " * len(line) for line in match[0].split("\n")])


def without_template_arguments(name: str) -> str:
    """Returns a name such as `a<int>::f` with spaces for all in its angle brackets. A stray bracket stays in it."""
    characters = []
    depth = 0
    for character in name:
        if character == "<":
            depth += 1
        characters.append(" " if depth else character)
        if character == ">" and depth:
            depth -= 1
    return "".join(characters) + "<" * depth


def split_directives(code: str) -> tuple[str, list[Directive]]:
    """Returns the code without its preprocessor lines, and those lines. The code must be `blanked` already."""
    return _DIRECTIVE.sub("", code), [Directive(*parts) for parts in _DIRECTIVE.findall(code)]


def includes(code: str) -> Iterator[Include]:
    """Yields every `#include`, under whatever condition."""
    for directive in _INCLUDE.finditer(blanked(code)):
        if header := _HEADER_NAME.match(code, directive.end()):
            yield Include(header["quoted"] or header["angled"], bool(header["quoted"]), *header.span("whole"))

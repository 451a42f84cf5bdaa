"""Prepares a file's text for the YAML parser, which is stricter about comments and blank lines than it need be."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate

_REFUSED = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff"
# The parser would refuse most of these even in a comment, and take the rest for line ends.
_TROUBLESOME = re.compile(f"[{_REFUSED}\x85\u2028\u2029\ufeff]")
_REFUSED_IN_VALUES = re.compile(f"[{_REFUSED}]")
_PLAIN_ASCII = bytes((9, 10, *range(32, 127)))
_PRIVATE_USE = range(0xF0000, 0x110000)
_PAGE = re.compile(r"(?s:.{0,50000}).*\n?")
_BLANK_START = re.compile(r"^ *[\t\f][ \t\f]*(?=#|$)", re.M)


def without_marks(text: str) -> str:
    """Files that are joined keep their byte order marks, and DOS ends a file with Ctrl-Z."""
    return text.replace("\n\ufeff", "\n").removesuffix("\x1a")


class ParserText:
    """`text` has the same lines and columns, with a stand-in for each troublesome character."""

    def __init__(self, text: str) -> None:
        if "\t" in text or "\f" in text:
            text = _BLANK_START.sub(lambda blanks: " " * len(blanks[0]), text)
        self.originals: dict[int, str] = {}
        if not text.isascii() or text.encode().translate(None, _PLAIN_ASCII):
            present = set(text)
            unused = (code for code in _PRIVATE_USE if chr(code) not in present)
            self.originals = dict(zip(unused, sorted(filter(_TROUBLESOME.match, present)), strict=False))
        for code, original in self.originals.items():
            text = text.replace(original, chr(code))
        self.text = text


class Lines:
    """Splits only the pages of a text that are asked for, since a list of millions of lines is large."""

    def __init__(self, text: str) -> None:
        self._pages = _PAGE.findall(text + "\n")  # The last is empty.
        self._first_lines = [0, *accumulate(page.count("\n") for page in self._pages[:-1])]
        self._split: dict[int, list[str]] = {}

    def at(self, number: int) -> str:
        """Counts from 0. Past the end a line is empty."""
        page = bisect_right(self._first_lines, number) - 1
        if page not in self._split:
            self._split[page] = self._pages[page].split("\n")
        lines, index = self._split[page], number - self._first_lines[page]
        return lines[index] if index < len(lines) else ""


def refused_character(value: str) -> tuple[int, str, str | None] | None:
    """The offset of one that only a comment may have, a message and help."""
    found = _REFUSED_IN_VALUES.search(value)
    if found is None:
        return None
    if "\ud800" <= found[0] <= "\udfff":
        return found.start(), "this text is not valid UTF-8", "save the file as UTF-8"
    return found.start(), f"YAML does not allow the character U+{ord(found[0]):04X}", None

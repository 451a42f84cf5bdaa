"""Lets comments and blank lines hold characters that the YAML parser would refuse there."""

from __future__ import annotations

import re
from collections.abc import Sequence

from torchgen_lib.load.yaml.node import Fault, Mark, Node

REPLACEMENT = "\N{REPLACEMENT CHARACTER}"

_LINE_SEPARATORS = "\x85\u2028\u2029"
# Control characters, what did not decode, and what the parser would take for a line end though no editor does.
_ONLY_IN_COMMENTS = re.compile(f"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff{_LINE_SEPARATORS}]")
_TABS_BEFORE_NOTHING = re.compile(r"^ *[\t\f][ \t\f]*(?=#|$)", re.M)


def without_file_marks(text: str) -> str:
    """Returns the text without the byte order marks of files that were joined, and DOS's closing Ctrl-Z."""
    return text.replace("\n\ufeff", "\n").removesuffix("\x1a")


def text_for_parser(text: str) -> str:
    """Returns text that the parser accepts, with the same lines and columns.

    Tabs on a blank line or before a comment become spaces. What only a comment may hold becomes `REPLACEMENT`.
    """
    if "\t" in text or "\f" in text:
        text = _TABS_BEFORE_NOTHING.sub(lambda blanks: " " * len(blanks[0]), text)
    return _ONLY_IN_COMMENTS.sub(REPLACEMENT, text)


def character_fault(lines: Sequence[str], start: Mark, end: Mark) -> Fault | None:
    """Returns the fault of the first character from `start` to `end` that only a comment may hold, if there is one."""
    for number, line in enumerate(lines[start.line : end.line + 1], start.line):
        first = start.column if number == start.line else 0
        last = end.column if number == end.line else len(line)
        if found := _ONLY_IN_COMMENTS.search(line, first, last):
            return _fault_for(found[0], Node(None, Mark(number, found.start())))
    return None


def _fault_for(character: str, place: Node) -> Fault:
    if "\ud800" <= character <= "\udfff":
        return Fault(place, "this text is not valid UTF-8", "save the file as UTF-8")
    code = f"{ord(character):04X}"
    if character in _LINE_SEPARATORS:
        help = f"remove it, or put the whole value in double quotes and write \\u{code}"
        return Fault(place, f"YAML would take the character U+{code} for a line end", help)
    return Fault(place, f"YAML does not allow the character U+{code}")

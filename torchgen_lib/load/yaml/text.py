"""Lets comments and blank lines hold characters that the YAML parser would refuse there."""

from __future__ import annotations

import re

from torchgen_lib.load.yaml.lines import Lines
from torchgen_lib.load.yaml.node import Fault, Mark, Node

REPLACEMENT = "\N{REPLACEMENT CHARACTER}"

# Control characters, and what did not decode.
_ONLY_IN_COMMENTS = "\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff"
# The parser would take these for line ends, though no editor does.
_LINE_SEPARATORS = "\x85\u2028\u2029"
_HIDDEN_FROM_PARSER = re.compile(f"[{_ONLY_IN_COMMENTS}{_LINE_SEPARATORS}]")
_SHOWN_AS_REPLACEMENT = re.compile(f"[{_ONLY_IN_COMMENTS}{_LINE_SEPARATORS}{REPLACEMENT}]")
_TABS_BEFORE_NOTHING = re.compile(r"^ *[\t\f][ \t\f]*(?=#|$)", re.M)


def text_for_parser(text: str) -> str:
    """Returns text that the parser accepts, with the same lines and columns.

    Tabs on a blank line or before a comment become spaces. A character that the parser would refuse or misread
    becomes `REPLACEMENT`.
    """
    if "\t" in text or "\f" in text:
        text = _TABS_BEFORE_NOTHING.sub(lambda blanks: " " * len(blanks[0]), text)
    # One `replace` for each distinct character takes far less memory than `re.sub` does for millions of matches.
    position = 0
    while found := _HIDDEN_FROM_PARSER.search(text, position):
        text = text.replace(found[0], REPLACEMENT)
        position = found.end()
    return text


def value_as_written(value: str, lines: Lines, start: Mark, end: Mark) -> str:
    """Returns a value with the file's own character in place of each `REPLACEMENT`.

    Raises a `Fault` if that is a character which only a comment may hold. The value stands from `start` to `end`.
    """
    originals = []
    for number in range(start.line, end.line + 1):
        line = lines[number]
        first = start.column if number == start.line else 0
        last = end.column if number == end.line else len(line)
        for found in _SHOWN_AS_REPLACEMENT.finditer(line, first, last):
            if found[0] not in _LINE_SEPARATORS + REPLACEMENT:
                raise _fault_for(found[0], Node(None, Mark(number, found.start())))
            originals.append(found[0])
    if set(originals) <= {REPLACEMENT}:
        return value
    if len(originals) != value.count(REPLACEMENT):
        message = "this value has a line separator as it is, and U+FFFD as an escape"
        raise Fault(Node(None, start), message, "write the line separator as an escape too, such as \\u2028")
    remaining = iter(originals)
    return re.sub(REPLACEMENT, lambda _: next(remaining), value)


def _fault_for(character: str, place: Node) -> Fault:
    if "\ud800" <= character <= "\udfff":
        return Fault(place, "this text is not valid UTF-8", "save the file as UTF-8")
    return Fault(place, f"YAML does not allow the character U+{ord(character):04X}")

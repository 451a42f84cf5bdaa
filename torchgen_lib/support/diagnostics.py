"""Faults in the input, each with its place, and how they are shown to people and to tools."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

_WIDEST_EXCERPT = 200
_LONGEST_MESSAGE = 2000
_NAME = re.compile(r"[\w.:]*\w")
# A terminal's codes for styles.
_BOLD = "1"
_CYAN = "1;36"
_COLOURS = {"error": "1;31", "warning": "1;33"}


class Location(NamedTuple):
    """A place in a file. Lines and columns count characters from 1; line 0 is no particular place."""

    file: str
    line: int = 1
    column: int = 1
    source_line: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


class Diagnostic(NamedTuple):
    """An error or a warning, with its place. `str()` gives it as the commands print it."""

    location: Location
    message: str
    help: str | None = None
    width: int | None = None
    """The number of characters at fault. If it is None, the fault covers the name that starts at the location."""
    severity: str = "error"

    def __str__(self) -> str:
        return _text(self, colour=False)

    @property
    def end_column(self) -> int:
        """Returns the column after the last character at fault on this line."""
        line, column = self.location.source_line, self.location.column
        width = self.width
        if width is None:
            name = _NAME.match(line, column - 1)
            width = len(name[0]) if name else 1
        rest_of_line = len(line) - column + 1
        return column + max(min(width, rest_of_line), 1)


class InputError(Exception):
    """The input has faults. `diagnostics` lists them by place; `str()` prints them all."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = tuple(sorted(dict.fromkeys(diagnostics), key=lambda d: d.location))

    def __str__(self) -> str:
        return as_text(self.diagnostics, colour=False)


@contextmanager
def collecting(faults: list[Diagnostic]) -> Iterator[None]:
    """Catches an `InputError` and adds its diagnostics to `faults`, so that a run can go on to the next file."""
    try:
        yield
    except InputError as error:
        faults += error.diagnostics


def as_text(diagnostics: Iterable[Diagnostic], colour: bool) -> str:
    """Returns the diagnostics as people read them, each with its line of source and its help."""
    return "\n".join(_text(diagnostic, colour) for diagnostic in diagnostics)


def as_json(diagnostics: Iterable[Diagnostic]) -> str:
    """Returns the diagnostics as one JSON array. It is ASCII, so it can be printed in any locale."""
    import json  # Only this format pays for the import.

    return json.dumps([_record(diagnostic) for diagnostic in diagnostics], indent=2)


def _record(diagnostic: Diagnostic) -> dict[str, object]:
    location = diagnostic.location
    return {
        "file": _visible(location.file),
        "line": location.line or None,
        "column": location.column if location.line else None,
        "end_column": diagnostic.end_column if location.line else None,
        "severity": diagnostic.severity,
        "message": _one_line(diagnostic.message),
        "help": None if diagnostic.help is None else _help(diagnostic.help),
    }


def _text(diagnostic: Diagnostic, colour: bool) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    style = _COLOURS[diagnostic.severity]
    place = paint(f"{_visible(str(diagnostic.location))}:", _BOLD)
    label = paint(f"{diagnostic.severity}:", style)
    lines = [f"{place} {label} {paint(_one_line(diagnostic.message), _BOLD)}"]
    if diagnostic.location.source_line.strip():
        before, marked, after = _excerpt(diagnostic)
        carets = "^" * max(len(_blanks(marked)), 1)
        lines += [before + marked + after, _blanks(before) + paint(carets, style)]
    if diagnostic.help:
        lines.append(f"{paint('help:', _CYAN)} {_help(diagnostic.help)}")
    return "\n".join(lines)


def _excerpt(diagnostic: Diagnostic) -> tuple[str, str, str]:
    """Returns the parts of the line before, at and after the fault. A very long line is cut around the fault."""
    line = diagnostic.location.source_line
    start, end = diagnostic.location.column - 1, diagnostic.end_column - 1
    first = max(min(start - _WIDEST_EXCERPT // 2, len(line) - _WIDEST_EXCERPT), 0)
    last = first + _WIDEST_EXCERPT
    before, after = line[first:start], line[end:last]
    if first > 0:
        before = "..." + before
    if last < len(line):
        after += "..."
    return _visible(before), _visible(line[start : min(end, last)]), _visible(after)


def _one_line(text: str) -> str:
    """Returns a message as one line of bounded length, whatever value it quotes."""
    if len(text) > _LONGEST_MESSAGE:
        half = _LONGEST_MESSAGE // 2
        text = f"{text[:half]}...{text[-half:]}"
    return _visible(text)


def _help(text: str) -> str:
    return "\n".join(map(_one_line, text.split("\n")))


def _visible(text: str) -> str:
    """Returns the text with an escape for each character that a terminal would hide or obey."""
    return "".join(c if c.isprintable() or c == "\t" else _escaped(c) for c in text)


def _escaped(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # Python's "surrogateescape" gives these for bytes that do not decode.
        return f"\\x{ord(character) - 0xDC00:02x}"
    return ascii(character).strip("'")


def _blanks(text: str) -> str:
    """Returns blanks that are as wide as the text on a terminal."""
    import unicodedata  # Only a faulty input pays for the import.

    blanks = ""
    for character in text:
        if character == "\t":  # A tab's width varies, so it is kept.
            blanks += "\t"
        elif not unicodedata.combining(character):
            is_wide = unicodedata.east_asian_width(character) in ("W", "F")
            blanks += "  " if is_wide else " "
    return blanks


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Returns "did you mean 'NAME'?" for the nearest known name, in any case, or None if none is near."""
    import difflib  # Only a faulty input pays for the import.

    by_lower_case = {name.lower(): name for name in sorted(known)}
    nearest = difflib.get_close_matches(word[:_WIDEST_EXCERPT].lower(), by_lower_case, n=1, cutoff=cutoff)
    return f"did you mean '{by_lower_case[nearest[0]]}'?" if nearest else None


def unreadable(path: str, error: OSError) -> InputError:
    """Returns the error for an input file that cannot be opened or read."""
    return InputError(Diagnostic(Location(path), f"cannot read this file: {error.strerror}"))

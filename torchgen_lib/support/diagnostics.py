"""Faults in the input, each with its place, and how they are shown to people and to tools."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

_WIDEST_EXCERPT = 200
_LONGEST_MESSAGE = 2000
_WORD = re.compile(r"[\w.:]*\w|")
_BOLD, _CYAN = "1", "1;36"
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
    location: Location
    message: str
    help: str | None = None
    width: int | None = None
    """How many characters are at fault. By default, the name that starts at the location."""
    severity: str = "error"

    def __str__(self) -> str:
        return _text(self, colour=False)

    @property
    def end_column(self) -> int:
        """The column after the last character at fault on this line."""
        _, _, column, line = self.location
        word = _WORD.match(line, column - 1)
        width = word.end() - word.start() if self.width is None and word else self.width or 0
        return column + max(min(width, len(line) - column + 1), 1)


class InputError(Exception):
    """The input has faults. `diagnostics` lists them by place; `str()` prints them all."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = tuple(sorted(dict.fromkeys(diagnostics), key=lambda d: d.location))

    def __str__(self) -> str:
        return as_text(self.diagnostics, colour=False)


@contextmanager
def collecting(faults: list[Diagnostic]) -> Iterator[None]:
    """Adds the block's faults to a list, so that a run can go on to the next file."""
    try:
        yield
    except InputError as error:
        faults += error.diagnostics


def as_text(diagnostics: Iterable[Diagnostic], colour: bool) -> str:
    return "\n".join(_text(diagnostic, colour) for diagnostic in diagnostics)


def as_json(diagnostics: Iterable[Diagnostic]) -> str:
    """One array, in ASCII whatever the locale."""
    import json  # Only this format pays for the import.

    return json.dumps(list(map(_record, diagnostics)), indent=2)


def _record(diagnostic: Diagnostic) -> dict[str, object]:
    file, line, column, _ = diagnostic.location
    return {
        "file": _visible(file),
        "line": line or None,
        "column": column if line else None,
        "end_column": diagnostic.end_column if line else None,
        "severity": diagnostic.severity,
        "message": _sentence(diagnostic.message),
        "help": diagnostic.help and _help(diagnostic.help),
    }


def _text(diagnostic: Diagnostic, colour: bool) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    location, message, help, _, severity = diagnostic
    place, label = paint(f"{_visible(str(location))}:", _BOLD), paint(f"{severity}:", _COLOURS[severity])
    lines = [f"{place} {label} {paint(_sentence(message), _BOLD)}"]
    if location.source_line.strip():
        before, marked, after = _excerpt(diagnostic)
        carets = "^" * max(len(_blanks(marked)), 1)
        lines += [before + marked + after, _blanks(before) + paint(carets, _COLOURS[severity])]
    if help:
        lines.append(f"{paint('help:', _CYAN)} {_help(help)}")
    return "\n".join(lines)


def _excerpt(diagnostic: Diagnostic) -> tuple[str, str, str]:
    """The line before, at and after the fault. A very long one is cut around it."""
    line = diagnostic.location.source_line
    start, end = diagnostic.location.column - 1, diagnostic.end_column - 1
    first = max(min(start - _WIDEST_EXCERPT // 2, len(line) - _WIDEST_EXCERPT), 0)
    last = first + _WIDEST_EXCERPT
    before, after = "..." * bool(first) + line[first:start], line[end:last] + "..." * (last < len(line))
    return _visible(before), _visible(line[start : min(end, last)]), _visible(after)


def _sentence(text: str) -> str:
    """One line, though it quotes a value of several."""
    half = _LONGEST_MESSAGE // 2
    return _visible(text if len(text) <= _LONGEST_MESSAGE else f"{text[:half]}...{text[-half:]}")


def _help(text: str) -> str:
    return "\n".join(map(_sentence, text.split("\n")))


def _visible(text: str) -> str:
    """Spells out what a terminal would hide or obey."""
    return "".join(c if c.isprintable() or c == "\t" else _escaped(c) for c in text)


def _escaped(character: str) -> str:
    undecoded = ord(character) - 0xDC00
    return f"\\x{undecoded:02x}" if 0x80 <= undecoded <= 0xFF else ascii(character)[1:-1]


def _blanks(text: str) -> str:
    """As wide as the text on a terminal. Tabs are kept, since their width varies."""
    import unicodedata

    def blank(c: str) -> str:
        return "" if unicodedata.combining(c) else "  " if unicodedata.east_asian_width(c) in "WF" else " "

    return "".join(c if c == "\t" else blank(c) for c in text)


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib  # Only a faulty input pays for the import.

    by_lower_case = {name.lower(): name for name in sorted(known)}
    nearest = difflib.get_close_matches(word[:_WIDEST_EXCERPT].lower(), by_lower_case, n=1, cutoff=cutoff)
    return f"did you mean '{by_lower_case[nearest[0]]}'?" if nearest else None


def unreadable(path: str, error: OSError) -> InputError:
    return InputError(Diagnostic(Location(path), f"cannot read this file: {error.strerror}"))

"""Faults in the input, each with its place."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Diagnostic(NamedTuple):
    location: Location
    message: str
    help: str | None = None
    source_line: str = ""
    width: int = 1
    severity: str = "error"

    def __str__(self) -> str:
        lines = [f"{self.location}: {self.severity}: {self.message}"]
        if self.source_line.strip():
            # Tabs are kept, so that the caret lines up however wide they are shown.
            margin = "".join(c if c == "\t" else " " for c in self.source_line[: self.location.column - 1])
            width = min(self.width, len(self.source_line) - len(margin))
            lines += [self.source_line, margin + "^" * max(width, 1)]
        if self.help:
            lines.append(f"help: {self.help}")
        return "\n".join(lines)


class InputError(Exception):
    """The input has faults. `diagnostics` lists them by place; `str()` prints them all."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = tuple(sorted(dict.fromkeys(diagnostics), key=lambda d: d.location))

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib  # Only a faulty input pays for the import.

    by_lower_case = {name.lower(): name for name in sorted(known)}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1, cutoff=cutoff)
    return f"did you mean '{by_lower_case[nearest[0]]}'?" if nearest else None


def unreadable(path: str, error: OSError) -> InputError:
    return InputError(Diagnostic(Location(path), f"cannot read this file: {error.strerror}"))

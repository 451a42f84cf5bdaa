"""Finds the lines of a text by their numbers."""

from __future__ import annotations

import io
from array import array
from itertools import accumulate


class Lines:
    """The lines of a text, without their line breaks. The first is line 0, and a line past the end is empty.

    It keeps only where each line starts. As a list of strings, a file of very short lines would take hundreds of MB.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = array("I", accumulate(map(len, io.StringIO(text)), initial=0))

    def __getitem__(self, number: int) -> str:
        if number + 1 >= len(self._starts):
            return ""
        return self._text[self._starts[number] : self._starts[number + 1]].removesuffix("\n")

    def between(self, first: int, end: int) -> str:
        """Returns the text of the lines from `first` up to `end`, which is left out."""
        last_start = len(self._starts) - 1
        return self._text[self._starts[min(first, last_start)] : self._starts[min(end, last_start)]]

"""A YAML file as a tree of nodes, and the faults in it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from torchgen_lib.load.yaml.lines import Lines
from torchgen_lib.load.yaml.node import Fault, Mark, Node
from torchgen_lib.load.yaml.simple import read_simple_yaml
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location
from torchgen_lib.support.source_text import read_source

T = TypeVar("T")
U = TypeVar("U")

MAX_FAULTS = 500
_LONGEST_VALUE_IN_LINES = 200
# What may stand before a value's text: anchors and tags, and then a quote or the first line of a block.
_BEFORE_TEXT = re.compile(r"(?:[&!]\S*\s+)*(?:[|>].*\n|[\"'])?")
# Spaces, dashes, quotes and punctuation that look like ASCII, and come with text from a web page or a word processor.
_LOOKALIKE = re.compile("[\xa0\u2002-\u2015\u2018\u2019\u201c\u201d\u2192\u2212\u3000\ufeff\uff08\uff09\uff0c\uff1a]")


class Document:
    """One YAML file, and the faults found in it so far. Raises `InputError` if nothing can be read of it.

    If `text` is given, it is read in place of the file.
    """

    def __init__(self, path: str, *, may_be_empty: bool = False, text: str | None = None) -> None:
        self.path = path
        text = _without_file_marks(read_source(path) if text is None else text)
        self._lines = Lines(text)
        self.diagnostics: list[Diagnostic] = []
        self.is_whole = True
        """False if entries were left out of the root because of syntax errors."""
        self._unreadable: list[Node] = []
        self.root = read_simple_yaml(text) or self._parse(text, may_be_empty)

    def location(self, node: Node) -> Location:
        mark = node.mark
        return self._location(mark.line, mark.column)

    def report(self, fault: Fault) -> None:
        """Adds the fault and its `others` to `diagnostics`. Raises `InputError` once there are too many."""
        for each in (fault, *fault.others):
            if not any(each.node.mark is node.mark for node in self._unreadable):
                self.diagnostics.append(self.diagnose(each))
            if len(self.diagnostics) > MAX_FAULTS:
                *shown, first_too_many = self.diagnostics
                message = f"this file has more than {MAX_FAULTS} faults, so the rest of it is not checked"
                raise InputError(*shown, Diagnostic(first_too_many.location, message))

    def attempt(self, read: Callable[[Node], T], node: Node, default: U) -> T | U:
        """Returns `read(node)`. If that raises a fault, reports it and returns `default`."""
        try:
            return read(node)
        except Fault as fault:
            self.report(fault)
            return default

    def diagnose(self, fault: Fault) -> Diagnostic:
        """Returns the fault as a diagnostic, with its line and column in this file."""
        node, width = fault.node, fault.width
        location = self.location(node)
        if isinstance(node.value, str):
            location = self._locate_inside(node.mark, node.value, fault.offset or 0) or location
            if fault.offset is None:
                width = len(node.value)
        help = fault.help
        if fault.first:
            help = f"the first is at {self.location(fault.first)}"
        if "U+" not in fault.message:
            help = _help_for_lookalike(location, width) or help
        return Diagnostic(location, fault.message, help, width)

    def raise_if_faulty(self) -> None:
        if self.diagnostics:
            raise InputError(*self.diagnostics)

    def _location(self, line: int, column: int) -> Location:
        return Location(self.path, line + 1, column + 1, self._lines[line])

    def _locate_inside(self, start: Mark, value: str, offset: int) -> Location | None:
        """Returns the place of `value[offset]` in the file, or None if it cannot be found.

        Quotes, escapes and folded lines make the file differ from the value. So each visible character up to that one
        is searched for in turn.
        """
        source = self._lines.between(start.line, start.line + _LONGEST_VALUE_IN_LINES)[start.column :]
        before = _BEFORE_TEXT.match(source)
        position = (before.end() if before else 0) - 1
        for character in "".join(value[: offset + 1].split()):
            position = source.find(character, position + 1)
            if position < 0:
                return None
        # For a space or the value's end, point just past the last character found.
        if not value[offset : offset + 1].strip():
            position += 1
        lines_down = source.count("\n", 0, position)
        if lines_down == 0:
            return self._location(start.line, start.column + position)
        line_start = source.rfind("\n", 0, position) + 1
        return self._location(start.line + lines_down, position - line_start)

    def _parse(self, text: str, may_be_empty: bool) -> Node:
        from torchgen_lib.load.yaml.parser import YamlParser  # PyYAML is slow to import, and most files are simple.

        parser = YamlParser(self._lines, self.report, self.location)
        self._unreadable = parser.unreadable
        try:
            documents = [node for node in parser.parse(text) if node.value is not None]
        except Fault as fault:
            raise InputError(*self.diagnostics, self.diagnose(fault)) from None
        self.is_whole = parser.is_whole
        if not self.is_whole and not documents[0].value:
            raise InputError(*self.diagnostics)
        if not documents and may_be_empty:
            return Node([], Mark(0, 0))
        if not documents:
            raise InputError(Diagnostic(Location(self.path), "this file is empty", "write `[]` for an empty list"))
        for extra in documents[1:]:
            self.report(Fault(extra, "a second YAML document starts here", "remove the `---` above it"))
        return documents[0]


def _without_file_marks(text: str) -> str:
    """Returns the text without the byte order marks left by joining files, and without DOS's closing Ctrl-Z."""
    return text.replace("\n\ufeff", "\n").removesuffix("\x1a")


def _help_for_lookalike(location: Location, width: int) -> str | None:
    """Returns help that names a character in the faulty text which only looks like ASCII, if there is one."""
    start = location.column - 1
    found = _LOOKALIKE.search(location.source_line, start, start + max(width, 1))
    if found is None:
        return None
    import unicodedata  # Only this fault pays for the import.

    return f"replace U+{ord(found[0]):04X}, {unicodedata.name(found[0]).lower()}, with plain ASCII"

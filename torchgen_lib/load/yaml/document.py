"""A YAML file as a tree of nodes, and the faults in it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from torchgen_lib.load.yaml.node import Fault, Mark, Node, key_of
from torchgen_lib.load.yaml.parser import YamlParser
from torchgen_lib.load.yaml.text import Lines, without_marks
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location
from torchgen_lib.support.source_text import read_source

__all__ = ["Document", "Fault", "Node", "key_of"]

T = TypeVar("T")
U = TypeVar("U")

MAX_FAULTS = 500
_LONGEST_VALUE_IN_LINES = 200
# An anchor, a tag, or the head of a block of text.
_BEFORE_TEXT = re.compile(r"(?:[&!]\S*\s+)*(?:[|>].*\n|[\"'])?")
_LOOKALIKE = re.compile("[\xa0\u2002-\u2015\u2018\u2019\u201c\u201d\u2192\u2212\u3000\ufeff\uff08\uff09\uff0c\uff1a]")


class Document:
    """One YAML file, and the faults found in it so far. Raises `InputError` if nothing can be read of it."""

    def __init__(self, path: str, *, may_be_empty: bool = False) -> None:
        self.path = path
        text = without_marks(read_source(path))
        self._lines = Lines(text)
        self.diagnostics: list[Diagnostic] = []
        self._parser = YamlParser(text, self.report, self.location)
        self.root = self._parse(may_be_empty)

    @property
    def is_whole(self) -> bool:
        """False if the root lacks the entries that have a syntax error."""
        return self._parser.is_whole

    def location(self, node: Node) -> Location:
        return self._location(node.mark.line, node.mark.column)

    def report(self, fault: Fault) -> None:
        for each in (fault, *fault.others):
            if not any(each.node.mark is node.mark for node in self._parser.unreadable):
                self.diagnostics.append(self.diagnose(each))
            if len(self.diagnostics) > MAX_FAULTS:
                message = f"this file has more than {MAX_FAULTS} faults, so the rest of it is not checked"
                raise InputError(*self.diagnostics[:-1], Diagnostic(self.diagnostics[-1].location, message))

    def attempt(self, read: Callable[[Node], T], node: Node, default: U) -> T | U:
        """The default, once the faults are reported."""
        try:
            return read(node)
        except Fault as fault:
            self.report(fault)
            return default

    def diagnose(self, fault: Fault) -> Diagnostic:
        node, width = fault.node, fault.width
        location = self.location(node)
        if isinstance(node.value, str):
            location = self._locate_inside(node, node.value, fault.offset or 0) or location
            width = len(node.value) if fault.offset is None else width
        help = f"the first is at {self.location(fault.first)}" if fault.first else fault.help
        if "U+" not in fault.message:
            help = self._cause(location, width) or help
        return Diagnostic(location, fault.message, help, width)

    def raise_if_faulty(self) -> None:
        if self.diagnostics:
            raise InputError(*self.diagnostics)

    def _location(self, line: int, column: int) -> Location:
        return Location(self.path, line + 1, column + 1, self._lines.at(line))

    def _cause(self, location: Location, width: int) -> str | None:
        """A character that was pasted from a web page or a word processor looks right."""
        found = _LOOKALIKE.search(location.source_line, location.column - 1, location.column - 1 + max(width, 1))
        if found is None:
            return None
        import unicodedata

        return f"replace U+{ord(found[0]):04X}, {unicodedata.name(found[0]).lower()}, with plain ASCII"

    def _locate_inside(self, node: Node, value: str, offset: int) -> Location | None:
        """Follows the value through the source, past quotes, escapes and folded line ends."""
        line, column = node.mark.line, node.mark.column
        source = "\n".join(map(self._lines.at, range(line, line + _LONGEST_VALUE_IN_LINES)))[column:]
        before = _BEFORE_TEXT.match(source)
        position = (before.end() if before else 0) - 1
        for character in "".join(value[: offset + 1].split()):
            position = source.find(character, position + 1)
            if position < 0:
                return None
        position += not value[offset : offset + 1].strip()
        line_start = source.rfind("\n", 0, position) + 1
        return self._location(line + source.count("\n", 0, position), position - line_start + column * (not line_start))

    def _parse(self, may_be_empty: bool) -> Node:
        try:
            documents = [node for node in self._parser.parse() if node.value is not None]
        except Fault as fault:
            raise InputError(*self.diagnostics, self.diagnose(fault)) from None
        if not self.is_whole and not documents[0].value:
            raise InputError(*self.diagnostics)
        if not documents and may_be_empty:
            return Node([], Mark(0, 0))
        if not documents:
            raise InputError(Diagnostic(Location(self.path), "this file is empty", "write `[]` for an empty list"))
        for extra in documents[1:]:
            self.report(Fault(extra, "a second YAML document starts here", "remove the `---` above it"))
        return documents[0]

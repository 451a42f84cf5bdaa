"""YAML as a tree of nodes that know where they stand."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from typing import Any

import yaml

from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, unreadable

_MAX_DEPTH = 32
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_UNDECODABLE = "\ufffd"


class Node:
    """A scalar (its text, or None for null), a sequence, or a mapping whose values know their `key`."""

    __slots__ = ("key", "mark", "value")

    def __init__(self, value: str | list[Node] | dict[str, Node] | None, mark: Any) -> None:
        self.value = value
        self.mark = mark
        self.key: Node | None = None


class Fault(Exception):
    """A fault at a node, or `width` characters long from `offset` in its text."""

    def __init__(
        self, node: Node, message: str, help: str | None = None, offset: int | None = None, width: int = 1
    ) -> None:
        super().__init__(message)
        self.node = node
        self.message = message
        self.help = help
        self.offset = offset
        self.width = width


class Document:
    """One YAML file, and the faults found in it so far."""

    def __init__(self, path: str, *, may_be_empty: bool = False) -> None:
        self.path = path
        self._may_be_empty = may_be_empty
        self._text = _read_text(path)
        self.diagnostics: list[Diagnostic] = []
        self._anchors: dict[str, Node] = {}
        self.root = self._parse()

    def location(self, node: Node) -> Location:
        return Location(self.path, node.mark.line + 1, node.mark.column + 1)

    def report(self, fault: Fault) -> None:
        self.diagnostics.append(self.diagnose(fault))

    def diagnose(self, fault: Fault) -> Diagnostic:
        node, width = fault.node, fault.width
        location = self.location(node)
        if isinstance(node.value, str):
            offset = fault.offset or 0
            location = self._locate_inside(location, node.value, offset)
            width = len(node.value) if fault.offset is None else width
        return self._diagnostic(location, fault.message, fault.help, width)

    def raise_if_faulty(self) -> None:
        if self.diagnostics:
            raise InputError(*self.diagnostics)

    def _diagnostic(self, location: Location, message: str, help: str | None = None, width: int = 1) -> Diagnostic:
        lines = self._text.split("\n", location.line)
        return Diagnostic(
            location, message, help, lines[location.line - 1] if location.line <= len(lines) else "", width
        )

    def _locate_inside(self, start: Location, value: str, offset: int) -> Location:
        """Follows the value through the source, past quotes, escapes and folded line ends."""
        position = (
            sum(len(line) + 1 for line in self._text.split("\n", start.line)[: start.line - 1]) + start.column - 2
        )
        for character in "".join(value[: offset + 1].split()):
            position = self._text.find(character, position + 1)
            if position < 0:
                return start
        return self._location_at(position + (not value[offset : offset + 1].strip()))

    def _location_at(self, position: int) -> Location:
        line_start = self._text.rfind("\n", 0, position) + 1
        return Location(self.path, self._text.count("\n", 0, position) + 1, position - line_start + 1)

    def _parse(self) -> Node:
        try:
            events = iter(_LOADER(self._text).get_event, None)
            documents = [self._node(next(events), events, 0) for e in events if type(e) is yaml.DocumentStartEvent]
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            position = max(self._text.find(chr(error.character)), 0)
            message = f"YAML does not allow the character U+{error.character:04X}"
            raise InputError(Diagnostic(self._location_at(position), message)) from None
        except Fault as fault:
            self.report(fault)
            raise InputError(*self.diagnostics) from None
        documents = [node for node in documents if node.value is not None]
        if not documents and self._may_be_empty:
            return Node([], None)
        if not documents:
            raise InputError(Diagnostic(Location(self.path), "this file is empty", "write `[]` for an empty list"))
        for extra in documents[1:]:
            self.report(Fault(extra, "a second YAML document starts here", "remove the `---` above it"))
        return documents[0]

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        mark = error.problem_mark or error.context_mark
        location = Location(self.path, mark.line + 1, mark.column + 1) if mark else Location(self.path)
        diagnostic = self._diagnostic(location, f"invalid YAML: {error.problem}")
        if diagnostic.source_line.lstrip(" ").startswith("\t"):
            diagnostic = diagnostic._replace(help="YAML is indented with spaces, not tabs")
        elif error.context and error.context_mark:
            diagnostic = diagnostic._replace(help=f"this was {error.context} from line {error.context_mark.line + 1}")
        return InputError(*self.diagnostics, diagnostic)

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        kind = type(event)
        node = Node(None, event.start_mark)
        if kind is yaml.ScalarEvent:
            text = event.value
            if event.style or text not in _NULLS:
                node.value = text
            if _UNDECODABLE in text:
                self.report(Fault(node, "this text is not valid UTF-8", None, text.index(_UNDECODABLE)))
        elif kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise Fault(node, f"the alias '*{event.anchor}' has no anchor that ends before it")
            anchored = self._anchors[event.anchor]
            return Node(anchored.value, anchored.mark)
        elif depth >= _MAX_DEPTH:
            raise Fault(node, f"YAML is nested more than {_MAX_DEPTH} deep")
        elif kind is yaml.SequenceStartEvent:
            node.value = self._sequence(events, depth + 1)
        else:
            node.value = self._mapping(events, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _sequence(self, events: Iterator[Any], depth: int) -> list[Node]:
        items = []
        while type(event := next(events)) is not yaml.SequenceEndEvent:
            items.append(self._node(event, events, depth))
        return items

    def _mapping(self, events: Iterator[Any], depth: int) -> dict[str, Node]:
        items: dict[str, Node] = {}
        while type(event := next(events)) is not yaml.MappingEndEvent:
            key = self._node(event, events, depth)
            value = self._node(next(events), events, depth)
            value.key = key
            if not isinstance(key.value, str):
                self.report(Fault(key, "a key must be text"))
            elif key.value in items:
                first = self.location(key_of(items[key.value]))
                self.report(Fault(key, f"'{key.value}' is given twice", f"the first is at {first}"))
            else:
                items[key.value] = value
        return self._merged(items) if "<<" in items else items

    def _merged(self, items: dict[str, Node]) -> dict[str, Node]:
        merge = items.pop("<<")
        for source in merge.value if isinstance(merge.value, list) else [merge]:
            if isinstance(source.value, dict):
                items = {**source.value, **items}
            else:
                self.report(Fault(source, "'<<' merges mappings only"))
        return items


def key_of(node: Node) -> Node:
    return node.key or node


def _read_text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise unreadable(path, error) from None
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    # Bytes that do not decode do no harm in a comment; in a value they are reported.
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")

"""Builds nodes from the YAML parser's events, within limits on what a file can cost."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import yaml

from torchgen_lib.load.yaml.node import Fault, Mark, Node, key_of
from torchgen_lib.load.yaml.syntax import IN_QUOTES, MAX_DEPTH, TOO_DEEP, after_entry, syntax_fault
from torchgen_lib.load.yaml.text import ParserText, refused_character
from torchgen_lib.support.diagnostics import Location, did_you_mean
from torchgen_lib.support.source_text import MAX_FILE_BYTES

MAX_VALUES = 200_000
MAX_ANCHORS = 20_000
MAX_TEXT = 20_000
_MOST_SYNTAX_ERRORS = 20

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_TAGS = ("!", "bool", "float", "int", "map", "merge", "null", "seq", "str")


class YamlParser:
    """`parse` reports the faults that it can read past, and raises a `Fault` for a limit."""

    def __init__(self, text: str, report: Callable[[Fault], None], locate: Callable[[Node], Location]) -> None:
        self._source = ParserText(text)
        self._report = report
        self._locate = locate
        self._anchors: dict[str, tuple[Node, int, int, int]] = {}
        """Each node with its depth, and its numbers of values and of characters."""
        self._anchor_count = 0
        self._values = 0
        self._characters = 0
        self._deepest = 0
        self._entries: list[Node] | None = None
        """Those that have been read of a file that is a list."""
        self.is_whole = True
        """False if a syntax error has cost a part of the file."""
        self.unreadable: list[Node] = []
        """The scalars with a character that is reported already."""

    def parse(self) -> list[Node]:
        """The documents. After a syntax error in a list it goes on with the next entry, to find the faults there."""
        text = self._source.text
        for _ in range(_MOST_SYNTAX_ERRORS):
            try:
                events = iter(_LOADER(text).get_event, None)
                documents = [self._node(next(events), events, 0) for e in events if type(e) is yaml.DocumentStartEvent]
                if self.is_whole:
                    return documents
                break
            except yaml.MarkedYAMLError as error:
                self.is_whole = False
                self._report(fault := syntax_fault(error, text))
                if self._entries is None:
                    break
                # The text before the error may have passed for a whole entry.
                self._entries[-1:] = [n for n in self._entries[-1:] if n.mark.line != fault.node.mark.line]
                text = after_entry(text, fault.node.mark.line)
            except yaml.reader.ReaderError as error:
                raise Fault(Node(None, Mark(0, 0)), f"invalid YAML: {error.reason}") from None
        return [Node(self._entries or [], Mark(0, 0))]

    def _node(self, event: Any, events: Iterator[Any], depth: int, is_anchored: bool = False) -> Node:
        if event.anchor is not None and not is_anchored:
            return self._alias(event, depth) if type(event) is yaml.AliasEvent else self._anchored(event, events, depth)
        node = Node(None, event.start_mark)
        self._values += 1
        if self._values > MAX_VALUES:
            raise Fault(node, f"this file has more values than the limit of {MAX_VALUES:,}", "split it")
        kind = type(event)
        if kind is yaml.ScalarEvent:
            text = event.value
            self._characters += len(text)
            if event.style or text not in _NULLS:
                node.value = text
            if len(text) > MAX_TEXT or self._source.originals:
                self._check_text(node, text)
        else:
            self._reach(node, depth + 1)
            node.value = (self._sequence if kind is yaml.SequenceStartEvent else self._mapping)(events, depth + 1)
        if event.tag is not None:
            self._apply_tag(node, event)
        return node

    def _anchored(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        self._anchor_count += 1
        if self._anchor_count > MAX_ANCHORS:
            raise Fault(Node(None, event.start_mark), f"this file has more anchors than the limit of {MAX_ANCHORS:,}")
        values, characters, deepest, self._deepest = self._values, self._characters, self._deepest, depth
        node = self._node(event, events, depth, True)
        self._anchors[event.anchor] = node, self._deepest - depth, self._values - values, self._characters - characters
        self._reach(node, deepest)
        return node

    def _apply_tag(self, node: Node, event: Any) -> None:
        name = event.tag.removeprefix("tag:yaml.org,2002:")
        if name not in _TAGS:
            help = f"if the '!' belongs to the text, {IN_QUOTES}"
            self._report(Fault(Node(None, node.mark), f"the YAML tag '{event.tag}' is not supported", help))
        elif name == "null":
            node.value = None
        elif name == "str" and node.value is None:
            node.value = event.value

    def _check_text(self, node: Node, text: str) -> None:
        if len(text) > MAX_TEXT:
            raise Fault(node, f"this value is longer than the limit of {MAX_TEXT:,} characters")
        if node.value is not None and not text.isascii():
            node.value = text = text.translate(self._source.originals)
            if refused := refused_character(text):
                offset, message, help = refused
                self._report(Fault(node, message, help, offset))
                self.unreadable.append(node)

    def _reach(self, node: Node, depth: int) -> None:
        if depth > self._deepest:
            self._deepest = depth
            if depth > MAX_DEPTH:
                raise Fault(node, TOO_DEEP)

    def _alias(self, event: Any, depth: int) -> Node:
        """It shares the anchor's value, but counts as a copy, since whatever reads it reads it again."""
        alias = Node(f"*{event.anchor}", event.start_mark)
        if event.anchor not in self._anchors:
            help = did_you_mean(event.anchor, self._anchors) or f"if the '*' belongs to the text, {IN_QUOTES}"
            self._report(Fault(alias, f"the alias '*{event.anchor}' has no anchor that ends before it", help))
            self.unreadable.append(alias)
            return alias
        node, own_depth, values, characters = self._anchors[event.anchor]
        self._reach(alias, depth + own_depth)
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES or self._characters > MAX_FILE_BYTES:
            limit = f"{MAX_VALUES:,} values" if self._values > MAX_VALUES else f"{MAX_FILE_BYTES >> 20} MB"
            raise Fault(alias, f"with its aliases expanded, this file is past the limit of {limit}")
        return Node(node.value, node.mark)

    def _sequence(self, events: Iterator[Any], depth: int) -> list[Node]:
        items: list[Node] = []
        try:
            while type(event := next(events)) is not yaml.SequenceEndEvent:
                items.append(self._node(event, events, depth))
        except yaml.MarkedYAMLError as error:
            # An entry ends early at a line that is indented too little, and then seems to lack something.
            if items and error.context == "while parsing a block collection":
                items.pop()
            raise
        finally:
            if depth == 1:
                self._entries = [*(self._entries or ()), *items]
        return items

    def _mapping(self, events: Iterator[Any], depth: int) -> dict[str, Node]:
        items: dict[str, Node] = {}
        while type(event := next(events)) is not yaml.MappingEndEvent:
            key = self._node(event, events, depth)
            value = self._node(next(events), events, depth)
            value.key = key
            if not isinstance(key.value, str):
                self._report(Fault(key, "a key must be text"))
            elif key.value in items:
                help = f"the first is at {self._locate(key_of(items[key.value]))}"
                if depth == 2 and key.value == next(iter(items)) and key.value in ("func", "name", "op", "tag"):
                    help += "; a new entry starts with `- `"
                self._report(Fault(key, f"'{key.value}' is given twice", help))
            else:
                items[key.value] = value
        return self._merged(items) if "<<" in items else items

    def _merged(self, items: dict[str, Node]) -> dict[str, Node]:
        merge = items.pop("<<")
        merged: dict[str, Node] = {}
        for source in merge.value if isinstance(merge.value, list) else [merge]:
            if isinstance(source.value, dict):
                merged.update({key: node for key, node in source.value.items() if key not in merged})
            else:
                self._report(Fault(source, "'<<' merges mappings only"))
        return {**merged, **items}

"""Builds nodes from the YAML parser's events, within limits on what a file can cost."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml

from torchgen_lib.load.yaml.limits import MAX_ANCHORS, MAX_DEPTH, MAX_TEXT, MAX_VALUES
from torchgen_lib.load.yaml.lines import Lines
from torchgen_lib.load.yaml.node import NULLS, Fault, Mark, Node, key_of
from torchgen_lib.load.yaml.syntax import IN_QUOTES, TOO_DEEP, from_next_entry, syntax_fault
from torchgen_lib.load.yaml.text import REPLACEMENT, text_for_parser, value_as_written
from torchgen_lib.support.diagnostics import Location, did_you_mean
from torchgen_lib.support.source_text import MAX_FILE_BYTES

_MAX_SYNTAX_ERRORS = 20

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TAGS = ("!", "bool", "float", "int", "map", "merge", "null", "seq", "str")
_FIRST_KEYS_OF_ENTRIES = ("func", "name", "op", "tag")


class _Anchor(NamedTuple):
    """A node that has an anchor, and what each alias of it counts against the limits."""

    node: Node
    depth: int
    values: int
    characters: int


class YamlParser:
    """The reader of one file. It reports each fault that it can read past, and raises a `Fault` at a limit."""

    def __init__(self, lines: Lines, report: Callable[[Fault], None], locate: Callable[[Node], Location]) -> None:
        self._lines = lines
        self._report = report
        self._locate = locate
        self._anchors: dict[str, _Anchor] = {}
        self._anchor_count = 0
        self._values = 0
        self._characters = 0
        self._deepest = 0
        self._entries: list[Node] | None = None
        """The entries read so far, if the file is a list. They outlive a syntax error."""
        self.is_whole = True
        """False if a part of the file was skipped because of a syntax error."""
        self.unreadable: list[Node] = []
        """The scalars whose text is unknown. Their fault is reported, and any other in them would only repeat it."""

    def parse(self, source: str) -> list[Node]:
        """Returns the root of each document. After a syntax error in a list, reading goes on at the next entry."""
        text = text_for_parser(source)
        for _ in range(_MAX_SYNTAX_ERRORS):
            try:
                documents = self._documents(text)
            except yaml.MarkedYAMLError as error:
                self.is_whole = False
                fault = syntax_fault(error, self._lines)
                self._report(fault)
                if self._entries is None:
                    break
                line = fault.node.mark.line
                # The start of the faulty line may have passed for a whole entry.
                if self._entries and self._entries[-1].mark.line == line:
                    self._entries.pop()
                text = from_next_entry(text, line)
            except yaml.reader.ReaderError as error:
                raise Fault(Node(None, Mark(0, 0)), f"invalid YAML: {error.reason}") from None
            else:
                if self.is_whole:
                    return documents
                break
        return [Node(self._entries or [], Mark(0, 0))]

    def _documents(self, text: str) -> list[Node]:
        events = iter(_LOADER(text).get_event, None)
        documents = []
        for event in events:
            if type(event) is yaml.DocumentStartEvent:
                documents.append(self._node(next(events), events, 0))
        return documents

    def _node(self, event: Any, events: Iterator[Any], depth: int, anchor_is_noted: bool = False) -> Node:
        """Returns the node that starts with `event`, and takes the rest of it from `events`."""
        kind = type(event)
        if event.anchor is not None and not anchor_is_noted:
            if kind is yaml.AliasEvent:
                return self._alias(event, depth)
            return self._anchored(event, events, depth)
        node = Node(None, event.start_mark)
        self._values += 1
        if self._values > MAX_VALUES:
            raise Fault(node, f"this file has more values than the limit of {MAX_VALUES:,}", "split it")
        if kind is yaml.ScalarEvent:
            text = event.value
            self._characters += len(text)
            if event.style or text not in NULLS:
                node.value = text
            if len(text) > MAX_TEXT:
                raise Fault(node, f"this value is longer than the limit of {MAX_TEXT:,} characters")
            if REPLACEMENT in text:
                self._restore_characters(node, event)
        else:
            self._check_depth(node, depth + 1)
            if kind is yaml.SequenceStartEvent:
                node.value = self._sequence(events, depth + 1)
            else:
                node.value = self._mapping(events, depth + 1)
        if event.tag is not None:
            self._apply_tag(node, event)
        return node

    def _anchored(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        """Returns the node, and notes its size for its aliases."""
        self._anchor_count += 1
        if self._anchor_count > MAX_ANCHORS:
            raise Fault(Node(None, event.start_mark), f"this file has more anchors than the limit of {MAX_ANCHORS:,}")
        values_before = self._values
        characters_before = self._characters
        deepest_before = self._deepest
        self._deepest = depth
        node = self._node(event, events, depth, anchor_is_noted=True)
        self._anchors[event.anchor] = _Anchor(
            node, self._deepest - depth, self._values - values_before, self._characters - characters_before
        )
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _alias(self, event: Any, depth: int) -> Node:
        """Returns a node that shares the anchor's value. It counts against the size limits, since it is read again."""
        alias = Node(f"*{event.anchor}", event.start_mark)
        anchor = self._anchors.get(event.anchor)
        if anchor is None:
            help = did_you_mean(event.anchor, self._anchors) or f"if the '*' belongs to the text, {IN_QUOTES}"
            self._report(Fault(alias, f"the alias '*{event.anchor}' has no anchor that ends before it", help))
            self.unreadable.append(alias)
            return alias
        self._check_depth(alias, depth + anchor.depth)
        self._values += anchor.values
        self._characters += anchor.characters
        if self._values > MAX_VALUES or self._characters > MAX_FILE_BYTES:
            limit = f"{MAX_VALUES:,} values" if self._values > MAX_VALUES else f"{MAX_FILE_BYTES >> 20} MB"
            raise Fault(alias, f"with its aliases expanded, this file is past the limit of {limit}")
        return Node(anchor.node.value, anchor.node.mark)

    def _apply_tag(self, node: Node, event: Any) -> None:
        name = event.tag.removeprefix("tag:yaml.org,2002:")
        if name not in _TAGS:
            help = f"if the '!' belongs to the text, {IN_QUOTES}"
            self._report(Fault(Node(None, node.mark), f"the YAML tag '{event.tag}' is not supported", help))
        elif name == "null":
            node.value = None
        elif name == "str" and node.value is None:
            node.value = event.value

    def _restore_characters(self, scalar: Node, event: Any) -> None:
        start = scalar.mark
        if event.style in ("|", ">"):
            start = Mark(start.line + 1, 0)  # The line of the `|` has no text of the value, but may have a comment.
        try:
            scalar.value = value_as_written(event.value, self._lines, start, event.end_mark)
        except Fault as fault:
            self._report(fault)
            self.unreadable.append(scalar)

    def _check_depth(self, node: Node, depth: int) -> None:
        if depth > self._deepest:
            self._deepest = depth
            if depth > MAX_DEPTH:
                raise Fault(node, TOO_DEEP)

    def _sequence(self, events: Iterator[Any], depth: int) -> list[Node]:
        items: list[Node] = []
        try:
            for event in events:
                if type(event) is yaml.SequenceEndEvent:
                    break
                items.append(self._node(event, events, depth))
        except yaml.MarkedYAMLError as error:
            # A line with too little indentation has cut the last entry short. Drop it, or it would get false errors.
            if items and error.context == "while parsing a block collection":
                items.pop()
            raise
        finally:
            if depth == 1:
                self._entries = (self._entries or []) + items
        return items

    def _mapping(self, events: Iterator[Any], depth: int) -> dict[str, Node]:
        items: dict[str, Node] = {}
        for event in events:
            if type(event) is yaml.MappingEndEvent:
                break
            key = self._node(event, events, depth)
            value = self._node(next(events), events, depth)
            value.key = key
            if not isinstance(key.value, str):
                self._report(Fault(key, "a key must be text"))
            elif key.value in items:
                help = f"the first is at {self._locate(key_of(items[key.value]))}"
                if depth == 2 and key.value == next(iter(items)) and key.value in _FIRST_KEYS_OF_ENTRIES:
                    help += "; a new entry starts with `- `"
                self._report(Fault(key, f"'{key.value}' is given twice", help))
            else:
                items[key.value] = value
        return self._merged(items) if "<<" in items else items

    def _merged(self, items: dict[str, Node]) -> dict[str, Node]:
        """Returns the items with those that `<<` brings in. A mapping's own key wins, and then the earliest source."""
        merge = items.pop("<<")
        sources = merge.value if isinstance(merge.value, list) else [merge]
        merged: dict[str, Node] = {}
        for source in sources:
            if isinstance(source.value, dict):
                for key, node in source.value.items():
                    merged.setdefault(key, node)
            else:
                self._report(Fault(source, "'<<' merges mappings only"))
        return {**merged, **items}

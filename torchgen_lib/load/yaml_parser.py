"""Builds nodes from the YAML parser's events, within limits on what a file can cost."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml

from torchgen_lib.load.node import Fault, Node, key_of
from torchgen_lib.load.yaml_text import ParserText, refused_character
from torchgen_lib.support.diagnostics import Location, did_you_mean
from torchgen_lib.support.source_text import MAX_FILE_BYTES

MAX_DEPTH = 32
MAX_VALUES = 250_000
MAX_TEXT = 20_000
_MOST_SYNTAX_ERRORS = 20

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_TAGS = {"!", *(f"tag:yaml.org,2002:{name}" for name in ("bool", "float", "int", "map", "merge", "null", "seq", "str"))}
_ENTRY_START = re.compile(r"^-(?=\s)", re.M)
_IN_QUOTES = "put the whole value in quotes"


class Mark(NamedTuple):
    """As the parser's own, counting from 0."""

    line: int
    column: int


class _Anchored(NamedTuple):
    node: Node
    depth: int
    values: int
    characters: int


class YamlParser:
    """`parse` reports the faults that it can read past, and raises a `Fault` for a limit."""

    def __init__(self, text: str, report: Callable[[Fault], None], locate: Callable[[Node], Location]) -> None:
        self._source = ParserText(text)
        self._report = report
        self._locate = locate
        self._anchors: dict[str, _Anchored] = {}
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
                self._report(fault := _syntax_fault(error, text))
                if self._entries is None:
                    break
                text = _after_entry(text, fault.node.mark.line)
            except yaml.reader.ReaderError as error:
                raise Fault(Node(None, Mark(0, 0)), f"invalid YAML: {error.reason}") from None
        return [Node(self._entries or [], Mark(0, 0))]

    def _node(self, event: Any, events: Iterator[Any], depth: int) -> Node:
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.anchor is None:
            return self._value(event, events, depth)
        values, characters, deepest, self._deepest = self._values, self._characters, self._deepest, depth
        node = self._value(event, events, depth)
        sizes = (self._deepest - depth, self._values - values, self._characters - characters)
        self._anchors[event.anchor] = _Anchored(node, *sizes)
        self._deepest = max(self._deepest, deepest)
        return node

    def _value(self, event: Any, events: Iterator[Any], depth: int) -> Node:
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
        if event.tag is not None and event.tag not in _TAGS:
            help = f"if the '!' belongs to the text, {_IN_QUOTES}"
            self._report(Fault(Node(None, node.mark), f"the YAML tag '{event.tag}' is not supported", help))
        return node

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
                raise Fault(node, f"YAML is nested more than the limit of {MAX_DEPTH} deep")

    def _alias(self, event: Any, depth: int) -> Node:
        """It shares the anchor's value, but counts as a copy, since whatever reads it reads it again."""
        alias = Node(f"*{event.anchor}", event.start_mark)
        if event.anchor not in self._anchors:
            help = did_you_mean(event.anchor, self._anchors) or f"if the '*' belongs to the text, {_IN_QUOTES}"
            self._report(Fault(alias, f"the alias '*{event.anchor}' has no anchor that ends before it", help))
            self.unreadable.append(alias)
            return alias
        anchored = self._anchors[event.anchor]
        self._reach(alias, depth + anchored.depth)
        self._values += anchored.values
        self._characters += anchored.characters
        if self._values > MAX_VALUES or self._characters > MAX_FILE_BYTES:
            limit = f"{MAX_VALUES:,} values" if self._values > MAX_VALUES else f"{MAX_FILE_BYTES >> 20} MB"
            raise Fault(alias, f"with its aliases expanded, this file is past the limit of {limit}")
        return Node(anchored.node.value, anchored.node.mark)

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


def _is_unclosed(error: yaml.MarkedYAMLError) -> bool:
    """The parser notices these only later, often at the end of the file."""
    return error.context_mark is not None and error.context in (
        *("while scanning a quoted scalar", "while scanning a simple key"),
        *("while parsing a flow sequence", "while parsing a flow mapping"),
    )


def _after_entry(text: str, line: int) -> str:
    """Blank up to the first entry of the outermost list that starts after this line."""
    rest = text.split("\n", line + 1)[line + 1 :]
    start = _ENTRY_START.search(rest[0]) if rest else None
    return "\n" * (line + 1 + rest[0].count("\n", 0, start.start())) + rest[0][start.start() :] if start else ""


def _syntax_fault(error: yaml.MarkedYAMLError, text: str) -> Fault:
    mark: Any = error.problem_mark or error.context_mark or Mark(0, 0)
    lines = text.split("\n", mark.line + 1)
    line = lines[mark.line] if mark.line < len(lines) else ""
    problem, context = error.problem or "", error.context or ""
    help = None
    if line.lstrip(" ").startswith("\t"):
        help = "YAML is indented with spaces, not tabs"
    elif re.match(r"<{7}|={7}|>{7}", line):
        help = "this is the marker of a merge conflict"
    elif "escape" in problem or "hexdecimal" in problem or "hexadecimal" in problem:
        help = "between double quotes YAML reads a backslash itself; write two, or use single quotes"
    elif _is_unclosed(error):
        if "simple key" in context:
            problem, help = "this line has no ': '", "write `key: value`, with a space after the colon"
        elif "quoted" in context:
            problem = "this quote is never closed"
        else:
            help = f"the parser stopped at line {mark.line + 1}; close this bracket, or if it is text, {_IN_QUOTES}"
        mark = error.context_mark
    elif problem.startswith("mapping values"):
        is_second = ": " in line[: mark.column]
        help = (
            f"if the ': ' belongs to the text, {_IN_QUOTES}" if is_second else "line this key up with those beside it"
        )
    elif "block" in context and not line[: mark.column].strip():
        help = "line this up with the keys or the entries beside it"
    elif "block" in context or "cannot start any token" in problem or "alias" in context:
        help = f"if this is text, {_IN_QUOTES}"
    return Fault(Node(None, mark), f"invalid YAML: {problem}", help)

"""Reads a file that keeps to the simplest YAML, as PyTorch's own files do, without importing PyYAML.

It takes indented lists and mappings, text on one line, text in quotes, `[a, b]`, `{}` and `|`. It gives up at anything
else and at every fault, and `parser.py` then reads the file. So only that module has error messages, and the two must
give equal nodes for every text that this one takes. `tests/core/test_simple_yaml.py` compares them.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from torchgen_lib.load.yaml.limits import MAX_DEPTH, MAX_TEXT, MAX_VALUES
from torchgen_lib.load.yaml.node import NULLS, Mark, Node

# The groups are the indentation, the `- ` of an item, a key, and the rest.
_LINE = re.compile(r"( *)(- +)?(?:([A-Za-z_][\w, ]{0,200}(?<! )):(?: +|$))?(.*)", re.A)
# Text with no quotes cannot start with one of these, except as `-grad` does.
_INDICATORS = "-?:,[]{}#&*!|>'\"%@`"
_NEGATED = re.compile(r"-[\w(]")
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\")*\""""
_ITEM = re.compile(rf"[\w.]+|{_QUOTED}", re.A)
_END = r"(?: +#.*| *)"
_IN_QUOTES = re.compile(rf"({_QUOTED}){_END}")
_IN_BRACKETS = re.compile(rf"(\[ *(?:(?:{_ITEM.pattern}) *(?:, *(?:{_ITEM.pattern}) *)*)?\]|\{{\}}){_END}", re.A)
_MOST_LINES_IN_QUOTES = 20


class _NotSimple(Exception):
    """The text has a fault, or YAML that this module does not read."""


class _Line(NamedTuple):
    """The parts of a line such as `  - key: rest`. It does not know its number, so equal lines share one."""

    indentation: int
    column: int
    """Where the line starts after its `- `. If it has none, this is the indentation."""
    key: str | None
    rest_column: int
    rest: str
    text: str | None
    """The value, if the rest of the line is text with no quotes."""


_END_OF_FILE = _Line(-1, -1, None, 0, "", None)


class _TextOnLine(Node):
    """The usual value, as in `key: text`. Its place and its key are made only when asked for, which is rare."""

    __slots__ = ("_line", "_number")

    def __init__(self, line: _Line, number: int) -> None:
        self.value = line.text
        self._line = line
        self._number = number

    @property
    def mark(self) -> Mark:  # type: ignore[override]
        return Mark(self._number, self._line.rest_column)

    @property
    def key(self) -> Node:  # type: ignore[override]
        return Node(self._line.key, Mark(self._number, self._line.column))


def read_simple_yaml(text: str) -> Node | None:
    """Returns the root of a list or a mapping, or None if the text is for the full parser."""
    if text.count("\n") > MAX_VALUES:
        return None
    try:
        return _Reader(text).root()
    except _NotSimple:
        return None


def _parts_of(source: str) -> _Line | None:
    """Returns the parts of a line, or None if it is blank or a comment."""
    match = _LINE.match(source)
    assert match is not None  # Each part may be empty.
    blanks, dash, key, rest = match.groups()
    if not (dash or key) and (not rest or rest[0] == "#"):
        return None
    if len(source) > MAX_TEXT or not (source.isascii() and source.isprintable()) or key in NULLS:
        raise _NotSimple
    text = None
    if rest and (rest[0] not in _INDICATORS or _NEGATED.match(rest)):
        text = rest.partition(" #")[0].rstrip()
        if ": " in text or text[-1] == ":" or text in NULLS:
            text = None
    column = match.end(2) if dash else len(blanks)
    return _Line(len(blanks), column, key, len(source) - len(rest), rest, text)


class _Reader:
    """Reads the lines of one text in their order. `_next` is the place in `_lines` of the first that is not read."""

    def __init__(self, text: str) -> None:
        self._sources = text.split("\n")
        parts = {source: _parts_of(source) for source in set(self._sources)}
        self._lines = [(number, line) for number, line in enumerate(map(parts.get, self._sources)) if line]
        """The lines that are neither blank nor comments, each with its number."""
        self._lines.append((len(self._sources), _END_OF_FILE))
        self._next = 0
        self._values = 0

    def root(self) -> Node:
        root = self._collection(1)
        if self._lines[self._next][1] is not _END_OF_FILE:
            raise _NotSimple
        return root

    def _collection(self, depth: int) -> Node:
        """Returns the list or the mapping that starts on the next line."""
        _, line = self._lines[self._next]
        return self._list(depth) if line.column > line.indentation else self._mapping(depth)

    def _list(self, depth: int) -> Node:
        number, line = self._lines[self._next]
        start = Mark(number, line.indentation)
        items = []
        while line.indentation == start.column and line.column > start.column:
            items.append(self._mapping(depth + 1) if line.key else self._rest_of_line())
            number, line = self._lines[self._next]
        if line.indentation > start.column:
            raise _NotSimple
        self._count(len(items))
        return Node(items, start)

    def _mapping(self, depth: int) -> Node:
        # One level is kept for a list in brackets, and one for a list that holds it.
        if depth + 2 > MAX_DEPTH:
            raise _NotSimple
        number, line = self._lines[self._next]
        first_number, column = number, line.column
        items: dict[str, Node] = {}
        while True:
            key = line.key
            if key is None or key in items:
                raise _NotSimple
            if line.text:
                items[key] = _TextOnLine(line, number)
                self._next += 1
            else:
                items[key] = self._value_of_key(depth)
                items[key].key = Node(key, Mark(number, column))
            number, line = self._lines[self._next]
            if line.indentation < column:
                self._count(2 * len(items))
                return Node(items, Mark(first_number, column))
            if line.column != column:
                raise _NotSimple

    def _value_of_key(self, depth: int) -> Node:
        number, line = self._lines[self._next]
        if line.rest == "|":
            return self._block_of_text()
        if line.rest and line.rest[0] != "#":
            return self._rest_of_line()
        self._next += 1
        _, below = self._lines[self._next]
        # A list may have the indentation of its key, and a mapping may not.
        if below.indentation >= line.column and below.column > line.column:
            return self._collection(depth + 1)
        return Node(None, Mark(number, line.column + len(f"{line.key}:")))

    def _rest_of_line(self) -> Node:
        number, line = self._lines[self._next]
        self._next += 1
        start = Mark(number, line.rest_column)
        if line.text:
            return Node(line.text, start)
        if line.rest in NULLS and line.rest:
            return Node(None, start)
        if line.rest.startswith(("'", '"')):
            return Node(self._text_in_quotes(line.rest, number), start)
        brackets = _IN_BRACKETS.fullmatch(line.rest)
        if brackets is None:
            raise _NotSimple
        if brackets[1] == "{}":
            return Node({}, start)
        items = [
            Node(_value_of_item(item[0]), Mark(number, start.column + item.start()))
            for item in _ITEM.finditer(brackets[1])
        ]
        self._count(len(items))
        return Node(items, start)

    def _text_in_quotes(self, text: str, number: int) -> str:
        """Returns the value that starts with `text` on this line. It may go on in the indented lines right below."""
        for below in range(number + 1, number + 1 + _MOST_LINES_IN_QUOTES):
            quoted = _IN_QUOTES.match(text)
            if quoted and quoted.end() == len(text) <= MAX_TEXT:
                return _unquoted(quoted[1])
            following, line = self._lines[self._next]
            if quoted or following != below or line.indentation < 1:
                break
            text = f"{text.rstrip()} {self._sources[below].lstrip()}"
            self._next += 1
        raise _NotSimple

    def _block_of_text(self) -> Node:
        """Returns the lines below `key: |`, which all have at least the indentation of the first."""
        number, line = self._lines[self._next]
        following, first = self._lines[self._next + 1]
        if following != number + 1 or first.indentation <= line.column:
            raise _NotSimple
        blanks = " " * first.indentation
        end = following
        while end < len(self._sources) and (self._sources[end].startswith(blanks) or not self._sources[end].strip(" ")):
            end += 1
        sources = self._sources[following:end]
        text = "\n".join([source[len(blanks) :] for source in sources]).rstrip("\n") + "\n"
        lacks_line_break = end == len(self._sources) and sources[-1] != ""
        if lacks_line_break or len(text) > MAX_TEXT or not (text.isascii() and "".join(sources).isprintable()):
            raise _NotSimple
        while self._lines[self._next][0] < end:
            self._next += 1
        return Node(text, Mark(number, line.rest_column))

    def _count(self, values: int) -> None:
        self._values += values
        if self._values >= MAX_VALUES:  # The root is a value too.
            raise _NotSimple


def _value_of_item(item: str) -> str | None:
    if item.startswith(("'", '"')):
        return _unquoted(item)
    return None if item in NULLS else item


def _unquoted(quoted: str) -> str:
    text = quoted[1:-1]
    return text.replace('\\"', '"') if quoted[0] == '"' else text

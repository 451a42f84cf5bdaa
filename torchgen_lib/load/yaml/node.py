"""A YAML value that knows where it stands, and a fault at such a value."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

NULLS = frozenset(("", "~", "null", "Null", "NULL"))
"""The ways to write that there is no value."""


class Mark(NamedTuple):
    """A place in a file, counted from 0. The YAML parser's own marks have these fields too, and serve as they are."""

    line: int
    column: int


class Node:
    """A scalar (its text, or None for null), a list or a mapping. A value in a mapping knows the node of its `key`."""

    __slots__ = ("key", "mark", "value")

    def __init__(self, value: str | list[Node] | dict[str, Node] | None, mark: Mark) -> None:
        self.value = value
        self.mark = mark
        self.key: Node | None = None


def key_of(node: Node) -> Node:
    """Returns the node's key, or the node itself if it is not in a mapping."""
    return node.key or node


def texts_in(nodes: Iterable[Node]) -> list[str]:
    """Returns every text in the nodes, at any depth, but for the keys."""
    texts = []
    for node in nodes:
        if isinstance(node.value, str):
            texts.append(node.value)
        elif node.value:
            texts += texts_in(node.value.values() if isinstance(node.value, dict) else node.value)
    return texts


class Fault(Exception):
    """A fault in a whole node, or in the `width` characters from `offset` in its text."""

    def __init__(
        self, node: Node, message: str, help: str | None = None, offset: int | None = None, width: int = 1
    ) -> None:
        super().__init__(message)
        self.node = node
        self.message = message
        self.help = help
        self.offset = offset
        self.width = width
        self.first: Node | None = None
        """The earlier place of something that is given twice."""
        self.others: list[Fault] = []
        """More faults that were found with this one, and are reported with it."""


def raise_together(faults: Iterable[Fault]) -> None:
    """Raises the first fault, with the rest as its `others`. Does nothing if there are none."""
    found: list[Fault] = []
    for fault in faults:
        found += [fault, *fault.others]
    if not found:
        return
    for fault in found:
        fault.others = []
    found[0].others = found[1:]
    raise found[0]

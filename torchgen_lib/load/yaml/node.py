"""A YAML value that knows where it stands, and a fault at one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple


class Mark(NamedTuple):
    """As the parser's own, counting from 0."""

    line: int
    column: int


class Node:
    """A scalar (its text, or None for null), a sequence, or a mapping whose values know their `key`."""

    __slots__ = ("key", "mark", "value")

    def __init__(self, value: str | list[Node] | dict[str, Node] | None, mark: Any) -> None:
        self.value = value
        self.mark = mark
        self.key: Node | None = None


def key_of(node: Node) -> Node:
    return node.key or node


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
        self.first: Node | None = None
        """For something that is given twice, the other place."""
        self.others: list[Fault] = []
        """Faults that were found with it, and are reported with it."""


def raise_together(faults: Iterable[Fault]) -> None:
    """Returns only if there are none."""
    found = [each for fault in faults for each in (fault, *fault.others)]
    if found:
        for fault in found:
            fault.others = []
        found[0].others = found[1:]
        raise found[0]

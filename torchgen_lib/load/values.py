"""Reads a node as one kind of value, or raises the `Fault` that says what was expected."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from torchgen_lib.load.yaml_nodes import Document, Fault, Node, key_of
from torchgen_lib.support.diagnostics import did_you_mean

IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Word(NamedTuple):
    """A part of a scalar."""

    text: str
    node: Node
    offset: int

    def fault(self, message: str, help: str | None = None) -> Fault:
        return Fault(self.node, message, help, self.offset, len(self.text))

    def among(self, known: Collection[str], what: str) -> str:
        if self.text not in known:
            raise self.fault(f"unknown {what} '{self.text}'", did_you_mean(self.text, known) or _choices(known))
        return self.text


def _choices(known: Collection[str]) -> str | None:
    return f"expected one of: {', '.join(sorted(known))}" if 0 < len(known) <= 8 else None


def expected(node: Node, what: str) -> Fault:
    subject = f"'{node.key.value}' needs" if node.key else "expected"
    if node.value is None:
        return Fault(key_of(node), f"{subject} {what}, but has no value")
    found = (
        f"'{node.value}'" if isinstance(node.value, str) else "a list" if isinstance(node.value, list) else "a mapping"
    )
    return Fault(node, f"{subject} {what}, not {found}")


def as_text(node: Node) -> str:
    if not isinstance(node.value, str):
        raise expected(node, "text")
    return node.value


def as_word(node: Node) -> Word:
    return Word(as_text(node).strip(), node, 0)


def as_bool(node: Node) -> bool:
    value = _BOOLEANS.get(node.value.lower()) if isinstance(node.value, str) else None
    if value is None:
        raise expected(node, "True or False")
    return value


def as_identifier(node: Node) -> str:
    text = as_text(node).strip()
    if not IDENTIFIER.fullmatch(text):
        raise expected(node, "a name of letters, digits and '_'")
    return text


def as_list(node: Node, what: str) -> list[Node]:
    if not isinstance(node.value, list):
        raise expected(node, what)
    return node.value


def entries_of(document: Document, what: str) -> list[Node]:
    """The items of a file that is one list; none, and a reported fault, if it is not."""
    try:
        return as_list(document.root, what)
    except Fault as fault:
        document.report(fault)
        return []


def as_mapping(node: Node, what: str) -> dict[str, Node]:
    if not isinstance(node.value, dict):
        raise expected(node, what)
    return node.value


def as_words(node: Node) -> list[Word]:
    """The items of `a, b` or of `[a, b]`."""
    items = node.value if isinstance(node.value, list) else [node]
    return [word for item in items for word in split_words(item, as_text(item))]


def split_words(node: Node, text: str, offset: int = 0) -> list[Word]:
    """The parts of `text`, which stands at `offset` in the node, between its commas."""
    words = []
    for part in text.split(","):
        word = Word(part.strip(), node, offset + len(part) - len(part.lstrip()))
        if not word.text:
            raise Fault(node, "expected a name here", "remove the stray comma" if "," in text else None, word.offset)
        words.append(word)
        offset += len(part) + 1
    return words

"""Which operators a file's faults leave sound. Later checks pass over the others, where they would report echoes."""

from __future__ import annotations

import re

from torchgen_lib.load.yaml.node import Node
from torchgen_lib.model.schema import OperatorName

_NAME = re.compile(r"\s*(?:\w+\s*::\s*)?(\w+)\s*(?:\.\s*\w+\s*)?(?:\(|$)", re.A)
_VIEW_SUFFIX = re.compile(r"_(copy|scatter|inverse)$")


class Soundness:
    """It goes by names, since a faulty entry has no model. The forms of an operation and of a view stand together."""

    def __init__(self) -> None:
        self._spoilt: set[str | None] = set()

    def spoil(self, name: Node | str | None) -> None:
        """Takes a name or a schema. If neither can be read, it may have been any operator."""
        self._spoilt.add(_stem(name))

    def include(self, other: Soundness) -> None:
        self._spoilt |= other._spoilt

    def is_sound(self, name: Node | str | None) -> bool:
        return not self._spoilt or self._spoilt.isdisjoint((None, _stem(name)))


def field_of(entry: Node, key: str) -> Node | None:
    return entry.value.get(key) if isinstance(entry.value, dict) else None


def _stem(name: Node | str | None) -> str | None:
    text = name.value if isinstance(name, Node) else name
    found = _NAME.match(text) if isinstance(text, str) else None
    return _VIEW_SUFFIX.sub("", OperatorName.parse(found[1]).root) if found else None

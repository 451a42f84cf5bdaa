"""Remembers which operators had a fault. Later checks skip those, so that one mistake is reported once."""

from __future__ import annotations

import re
from functools import cache

from torchgen_lib.load.yaml.node import Node
from torchgen_lib.model.schema import OperatorName

# The `add_` of `aten::add_.Tensor`, or of a schema that starts with that.
_NAME = re.compile(r"\s*(?:\w+\s*::\s*)?(\w+)\s*(?:\.\s*\w+\s*)?(?:\(|$)", re.A)
_VIEW_SUFFIX = re.compile(r"_(copy|scatter|inverse)$")


class FailedOperators:
    """A set of the operators that had a fault. It holds names, since a faulty entry has no model.

    Related operators fail together: adding `add.out` adds `add` and `add_`, and adding `view` adds `view_copy`.
    Each method takes a name or a schema, as text or as its YAML node.
    """

    def __init__(self) -> None:
        self._stems: set[str] = set()
        self._includes_all = False

    def add(self, name: Node | str | None) -> None:
        """Adds an operator. If its name cannot be read it might be any, so all are added."""
        stem = stem_of(name)
        if stem is None:
            self.add_all()
        else:
            self._stems.add(stem)

    def add_all(self) -> None:
        """Adds every operator, for a fault that could concern any of them."""
        self._includes_all = True

    def update(self, other: FailedOperators) -> None:
        """Adds the operators of another set."""
        self._stems |= other._stems
        self._includes_all |= other._includes_all

    def __contains__(self, name: Node | str | None) -> bool:
        if self._includes_all:
            return True
        if not self._stems:  # The usual case, which is spared the parsing of the name.
            return False
        return stem_of(name) in self._stems


def field_of(entry: Node, key: str) -> Node | None:
    """Returns the value of a key, or None if the entry lacks it or is not a mapping."""
    return entry.value.get(key) if isinstance(entry.value, dict) else None


def stem_of(name: Node | str | None) -> str | None:
    """Returns the part of a name that related operators share, or None if the name cannot be read."""
    text = name.value if isinstance(name, Node) else name
    if not isinstance(text, str):
        return None
    found = _NAME.match(text)
    return stem_of_word(found[1]) if found else None


@cache
def stem_of_word(name: str) -> str:
    """Returns the stem of a name that has no namespace and no overload."""
    return _VIEW_SUFFIX.sub("", OperatorName.parse(name).root)

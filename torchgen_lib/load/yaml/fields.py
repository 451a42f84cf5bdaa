"""A mapping whose values are read one by one, so that a fault in one value does not hide those in the others."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TypeVar

from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_mapping, as_word

T = TypeVar("T")
U = TypeVar("U")


class Fields:
    """The values of one mapping, by key. Faults go to the document, and are not raised.

    `what` names the mapping in a message. `unknown` can give the fault for a key that is not among `keys`.
    """

    def __init__(
        self,
        document: Document,
        node: Node,
        what: str,
        keys: Collection[str],
        unknown: Callable[[str, Node], Fault] | None = None,
    ) -> None:
        self._document = document
        self._node = node
        self.nodes: dict[str, Node] = document.attempt(lambda _: as_mapping(node, what), node, {})
        unknown_keys = {key: value for key, value in self.nodes.items() if key not in keys}
        for key, value in unknown_keys.items():
            if unknown:
                document.report(unknown(key, value))
            else:
                document.attempt(lambda name: as_word(name).among(keys, "key"), key_of(value), None)
        self._has_only_known_keys = isinstance(node.value, dict) and not unknown_keys

    def get(self, key: str, read: Callable[[Node], T], default: U) -> T | U:
        """Returns the key's value as `read` reads it, or `default` if the key is absent or its value is faulty."""
        if key not in self.nodes:
            return default
        return self._document.attempt(read, self.nodes[key], default)

    def required(self, key: str, read: Callable[[Node], T]) -> T | None:
        """Returns the key's value as `read` reads it. Reports a fault and returns None if it is absent or faulty."""
        # An unknown key is reported already, and may be this one, misspelt.
        if key not in self.nodes and self._has_only_known_keys:
            self._document.report(Fault(self._node, f"this entry has no '{key}'"))
        return self.get(key, read, None)

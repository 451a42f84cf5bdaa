"""A mapping whose values are read one by one, so that a fault in one hides none in another."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TypeVar

from torchgen_lib.load.yaml.document import Document, Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_mapping, as_word

T = TypeVar("T")
U = TypeVar("U")


class Fields:
    """Reports the faults to the document. `unknown` can word the fault of a key that is not among `keys`."""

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
        strangers = {key: value for key, value in self.nodes.items() if key not in keys}
        for key, value in strangers.items():
            if unknown:
                document.report(unknown(key, value))
            else:
                document.attempt(lambda name: as_word(name).among(keys, "key"), key_of(value), None)
        self._has_only_known_keys = isinstance(node.value, dict) and not strangers

    def get(self, key: str, read: Callable[[Node], T], default: U) -> T | U:
        """The default if the key is absent, or its value faulty."""
        return self._document.attempt(read, self.nodes[key], default) if key in self.nodes else default

    def required(self, key: str, read: Callable[[Node], T]) -> T | None:
        """Beside an unknown key its absence is not reported, since that may be this one, misspelt."""
        if key not in self.nodes and self._has_only_known_keys:
            self._document.report(Fault(self._node, f"this entry has no '{key}'"))
        return self.get(key, read, None)

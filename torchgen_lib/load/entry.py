"""An operator with the YAML that declared it, so that later checks can point into that."""

from __future__ import annotations

import re
from typing import NamedTuple

from torchgen_lib.load.yaml.document import Fault, Node
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction


class Entry(NamedTuple):
    function: NativeFunction
    kernels: dict[str, BackendMetadata]
    fields: dict[str, Node]

    @property
    def name(self) -> str:
        return str(self.function.func.name)

    def fault(self, key: str, message: str, help: str | None = None) -> EntryFault:
        """A fault at the value of `key` if that is one line of text, else at the key, else at the schema."""
        node = self.fields.get(key, self.fields["func"])
        return EntryFault(self, node if isinstance(node.value, str) else node.key or node, message, help)

    def fault_at_word(self, word: str, message: str, help: str | None = None) -> Fault:
        """A fault at a name in the schema."""
        node = self.fields["func"]
        found = re.search(rf"\b{word}\b", str(node.value))
        return Fault(node, message, help, found.start() if found else 0, len(word))


class EntryFault(Fault):
    def __init__(self, entry: Entry, node: Node, message: str, help: str | None) -> None:
        super().__init__(node, message, help)
        self.entry = entry

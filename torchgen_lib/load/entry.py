"""An operator together with the YAML that declared it, so that later checks can point into the file."""

from __future__ import annotations

import re
from typing import NamedTuple

from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction


class Entry(NamedTuple):
    """One operator while its file is being loaded."""

    function: NativeFunction
    kernels: dict[str, BackendMetadata]
    """The kernel of each dispatch key."""
    fields: dict[str, Node]
    """The YAML value of each key. A derived form has those of the entry that it comes from."""

    @property
    def name(self) -> str:
        return str(self.function.func.name)

    def fault(self, key: str, message: str, help: str | None = None) -> EntryFault:
        """Returns a fault that points at a key's value, or at the key itself if the value is a list or a mapping.

        If the entry lacks the key, the fault points at the schema.
        """
        node = self.fields.get(key, self.fields["func"])
        if not isinstance(node.value, str):
            node = key_of(node)
        return EntryFault(self, node, message, help)

    def fault_at_word(self, word: str, message: str, help: str | None = None) -> Fault:
        """Returns a fault that points at a name in the schema."""
        node = self.fields["func"]
        found = re.search(rf"\b{word}\b", str(node.value))
        return Fault(node, message, help, found.start() if found else 0, len(word))


class EntryFault(Fault):
    """A fault that knows its entry, so that the loader can leave that operator out and check the others."""

    def __init__(self, entry: Entry, node: Node, message: str, help: str | None) -> None:
        super().__init__(node, message, help)
        self.entry = entry

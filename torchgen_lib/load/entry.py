"""An operator with the YAML that declared it, so that later checks can point into that."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.load.yaml_nodes import Fault, Node
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction


class Entry(NamedTuple):
    function: NativeFunction
    kernels: dict[str, BackendMetadata]
    fields: dict[str, Node]

    @property
    def name(self) -> str:
        return str(self.function.func.name)

    def fault(self, key: str, message: str, help: str | None = None) -> Fault:
        """A fault at the value of `key` if that is one line of text, else at the key, else at the schema."""
        node = self.fields.get(key, self.fields["func"])
        return Fault(node if isinstance(node.value, str) else node.key or node, message, help)

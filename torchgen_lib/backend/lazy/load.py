"""Reads one item of a lazy backend's `non_native` list."""

from __future__ import annotations

from torchgen_lib.backend.lazy.model import NON_NATIVE_PROPERTIES, PROPERTIES, with_properties
from torchgen_lib.backend.model import NonNativeNode
from torchgen_lib.load.schema_checks import read_node_schema
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.node import Node, raise_together
from torchgen_lib.load.yaml.values import all_among, as_word, as_words


def read_non_native(node: Node, document: Document) -> NonNativeNode | None:
    """Returns the IR node that an item declares, or None if its schema is faulty. Faults go to the document."""
    fields = Fields(document, node, "an entry that starts with `- func:`", ("func", "opkind", "properties"))
    func = fields.required("func", read_node_schema)
    opkind = fields.get("opkind", lambda value: as_word(value).text, None)
    properties = fields.get("properties", _read_properties, NON_NATIVE_PROPERTIES)
    if func is None:
        return None
    return NonNativeNode(func, opkind, properties, document.location(fields.nodes["func"]))


def _read_properties(node: Node) -> tuple[str, ...]:
    """Returns the listed properties, with the defaults that they do not replace."""
    words = as_words(node)
    properties = with_properties(NON_NATIVE_PROPERTIES, all_among(words, PROPERTIES, "property"))
    replaced = [word for word in words if word.text not in properties]
    raise_together(word.fault(f"{word.text} cannot go with a later property", "keep one of them") for word in replaced)
    return properties

"""Reads one item of a lazy backend's `non_native` list."""

from __future__ import annotations

from torchgen_lib.load.schema_checks import parse_at
from torchgen_lib.load.values import as_mapping, as_word, as_words
from torchgen_lib.load.yaml_nodes import Document, Fault, Node, key_of
from torchgen_lib.model.backend import NonNativeNode
from torchgen_lib.model.lazy import NON_NATIVE_PROPERTIES, PROPERTIES, with_properties


def read_non_native(node: Node, document: Document) -> list[NonNativeNode]:
    """The node, or none once its fault is reported."""
    try:
        fields = as_mapping(node, "an entry that starts with `- func:`")
        for field in fields.values():
            as_word(key_of(field)).among(("func", "opkind", "properties"), "key")
        if "func" not in fields:
            raise Fault(node, "this entry has no 'func'")
        words = as_words(fields["properties"]) if "properties" in fields else []
        properties = with_properties(NON_NATIVE_PROPERTIES, [word.among(PROPERTIES, "property") for word in words])
        opkind = as_word(fields["opkind"]).text if "opkind" in fields else None
        return [NonNativeNode(parse_at(fields["func"]), opkind, properties, document.location(fields["func"]))]
    except Fault as fault:
        document.report(fault)
        return []

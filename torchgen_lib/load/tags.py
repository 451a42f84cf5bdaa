"""Reads `tags.yaml`."""

from __future__ import annotations

import os

from torchgen_lib.load.values import as_cpp_name, as_mapping, as_text, check_keys, entries_of
from torchgen_lib.load.yaml_nodes import Document, Fault, Node


def parse_tags_yaml(path: str | os.PathLike[str]) -> tuple[str, ...]:
    """The names of the tags, sorted. Raises `InputError` with every fault in the file."""
    document = Document(os.fspath(path))
    tags: dict[str, Node] = {}
    for entry in entries_of(document, "a list of tags, each starting with `- tag:`"):
        try:
            node = _tag_node(entry)
            name = as_cpp_name(node)
            if name in tags:
                raise Fault(
                    node, f"the tag '{name}' is defined twice", f"the first is at {document.location(tags[name])}"
                )
            tags[name] = node
        except Fault as fault:
            document.report(fault)
    document.raise_if_faulty()
    return tuple(sorted(tags))


def _tag_node(entry: Node) -> Node:
    fields = as_mapping(entry, "an entry with `tag` and `desc`")
    check_keys(fields, ("tag", "desc"))
    for name in ("tag", "desc"):
        if name not in fields or not as_text(fields[name]).strip():
            raise Fault(entry, f"this tag has no '{name}'", "an entry has `tag: NAME` and `desc: TEXT`")
    return fields["tag"]

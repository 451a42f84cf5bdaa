"""Reads `tags.yaml`."""

from __future__ import annotations

import os

from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import as_cpp_name, as_text, entries_of


def parse_tags_yaml(path: str | os.PathLike[str]) -> tuple[str, ...]:
    """Returns the names of the tags, sorted. Raises `InputError` with every fault in the file."""
    document = Document(os.fspath(path))
    tags: dict[str, Node] = {}
    for entry in entries_of(document, "a list of tags, each starting with `- tag:`"):
        fields = Fields(document, entry, "an entry with `tag` and `desc`", ("tag", "desc"))
        name = fields.required("tag", as_cpp_name)
        fields.required("desc", _check_description)
        if name is None:
            continue
        if name in tags:
            help = f"the first is at {document.location(tags[name])}"
            document.report(Fault(fields.nodes["tag"], f"the tag '{name}' is defined twice", help))
        else:
            tags[name] = fields.nodes["tag"]
    document.raise_if_faulty()
    return tuple(sorted(tags))


def _check_description(node: Node) -> None:
    if not as_text(node).strip():
        raise Fault(node, "this tag's 'desc' is empty", "say what the tag means")

"""Reads the tags that a torch has."""

from __future__ import annotations

import os
import re

from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.layouts import entries_of
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import as_cpp_name, as_text
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location


def tags_file(aten: str) -> str:
    """Returns the file with the tags of ATen's folder. A LibTorch has no YAML, only a header that was made from it."""
    yaml = os.path.join(aten, "native", "tags.yaml")
    # Newer versions of torch have moved the tags from the last of these files to the one before it.
    candidates = [
        yaml,
        os.path.join(aten, "../torch/headeronly/core/enum_tag.h"),
        os.path.join(aten, "core/enum_tag.h"),
    ]
    return next((path for path in candidates if os.path.isfile(path)), yaml)


def read_tags(path: str) -> tuple[str, ...]:
    """Returns the names of the tags in a file that `tags_file` has found, sorted."""
    if not path.endswith(".h"):
        return parse_tags_yaml(path)
    with open(path, encoding="utf-8", errors="replace") as file:
        enum = re.search(r"enum class Tag\b[^{]*\{(?P<names>[^}]*)\}", file.read())
    if enum is None:
        raise InputError(Diagnostic(Location(path), "this header has no `enum class Tag`"))
    return tuple(sorted(re.findall(r"\w+", enum["names"])))


def parse_tags_yaml(path: str | os.PathLike[str]) -> tuple[str, ...]:
    """Returns the names of the tags, sorted. Raises `InputError` with every fault in the file."""
    document = Document(os.fspath(path))
    tags: dict[str, Node] = {}
    for entry in entries_of(document, "tags", "tag"):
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

"""Tells what kind of file a YAML document is, by its keys. A few wrong keys do not change the answer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from enum import Enum
from typing import NoReturn

from torchgen_lib.backend import backend_file as backend
from torchgen_lib.load import selection
from torchgen_lib.load.failed_operators import field_of
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.model.operator import ATEN, OperatorSet
from torchgen_lib.support.diagnostics import InputError, did_you_mean

# The start of a schema.
_NAME = re.compile(r"\s*(?:(?P<namespace>\w+)\s*::\s*)?(?P<name>\w*)")


class Kind(Enum):
    """The kinds of file that `check` reads. docs/errors.md has a table of them."""

    library = "library"
    aten = "aten"
    tags = "tags"
    derivatives = "derivatives"
    deprecated = "deprecated"
    backend = "backend"
    overlay = "overlay"
    executorch = "executorch"
    selection = "selection"


_BY_ENTRY_KEY = {
    "func": Kind.library,
    "op": Kind.executorch,
    "name": Kind.derivatives,
    "tag": Kind.tags,
    "desc": Kind.tags,
}
_BY_ROOT_KEY = {**dict.fromkeys(backend.KEYS, Kind.backend), **dict.fromkeys(selection.KEYS, Kind.selection)}


def kind_of(document: Document, namespace: str | None, aten: Callable[[], OperatorSet]) -> Kind:
    """Returns the document's kind, or raises `InputError` if nothing tells it.

    `aten` loads ATen's operators, and is called only for a file that may be an overlay.
    """
    if isinstance(document.root.value, dict):
        return _kind_of_mapping(document, document.root.value)
    keys: list[str] = []
    for entry in _entries(document):
        if isinstance(entry.value, dict):
            keys += entry.value.keys()
    votes = Counter(_BY_ENTRY_KEY[key] for key in keys if key in _BY_ENTRY_KEY)
    if votes:
        [(kind, _)] = votes.most_common(1)
        if kind is Kind.derivatives and 2 * keys.count("aten") > votes[kind]:  # Both kinds have `name` entries.
            return Kind.deprecated
        if kind is not Kind.library:
            return kind
    else:
        root_kinds = [_BY_ROOT_KEY[key] for key in keys if key in _BY_ROOT_KEY]
        if root_kinds:
            _refuse(document, f"a {root_kinds[0].value} file is not a list", "remove the `-` before its keys")

    # Four kinds have `func` entries.
    if "kernels" in keys or votes[Kind.executorch] > 1:
        return Kind.executorch
    if namespace not in (None, ATEN) or namespace_in(document):
        return Kind.library
    if _has_device_kernels_but_no_cpu(document) and is_about(document, "func", aten()):
        return Kind.overlay
    return Kind.aten


def namespace_in(document: Document) -> str | None:
    """Returns the namespace other than `aten` that the document's schemas name most often, if they name one."""
    namespaces = [name["namespace"] for name in _names(document, "func")]
    counts = Counter(namespace for namespace in namespaces if namespace not in (None, ATEN))
    if not counts:
        return None
    return max(counts, key=lambda namespace: counts[namespace])


def is_about(document: Document, key: str, operators: OperatorSet) -> bool:
    """True if at least half of the entries name one of these operators under `key`, with any overload."""
    known = {f.func.name.name for f in operators.native_functions}
    names = _names(document, key)
    known_names = [name for name in names if name["name"] in known]
    return 2 * len(known_names) >= len(names)


def _kind_of_mapping(document: Document, root: dict[str, Node]) -> Kind:
    entry_keys = [key for key in root if key in _BY_ENTRY_KEY]
    if entry_keys:
        _refuse(document, "this file is a list of entries", f"start each with `- {entry_keys[0]}:`")
    for key in root:
        if key in _BY_ROOT_KEY:
            return _BY_ROOT_KEY[key]
    first_key = next(iter(root), "")
    help = did_you_mean(first_key, [*_BY_ROOT_KEY, *_BY_ENTRY_KEY]) or "name its kind with --kind"
    _refuse(document, "this is no kind of file that torchgen-lib reads", help)


def _refuse(document: Document, message: str, help: str) -> NoReturn:
    document.report(Fault(document.root, message, help))
    raise InputError(*document.diagnostics)


def _entries(document: Document) -> list[Node]:
    return document.root.value if isinstance(document.root.value, list) else []


def _names(document: Document, key: str) -> list[re.Match[str]]:
    """Returns the match of `_NAME` for each entry that has text under `key`."""
    names = []
    for entry in _entries(document):
        node = field_of(entry, key)
        if node and isinstance(node.value, str) and (name := _NAME.match(node.value)):
            names.append(name)
    return names


def _has_device_kernels_but_no_cpu(document: Document) -> bool:
    dispatch_keys = set()
    for entry in _entries(document):
        # A kernel's line that lacks its indentation is a key of the entry itself.
        for table in (entry, field_of(entry, "dispatch")):
            if table and isinstance(table.value, dict):
                for key_list in table.value:
                    dispatch_keys |= {key.strip().lower() for key in key_list.split(",")}
    return "cpu" not in dispatch_keys and any(key.lower() in dispatch_keys for key in BACKEND_KEYS)

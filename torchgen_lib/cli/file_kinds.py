"""Tells what kind of file a YAML document is, by its keys. It must not be misled by the faults in it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum

from torchgen_lib.backend import backend_file as backend
from torchgen_lib.backend.model import BACKEND_KEYS
from torchgen_lib.load import selection
from torchgen_lib.load.soundness import field_of
from torchgen_lib.load.yaml.document import Document, Fault, Node
from torchgen_lib.model.operator import ATEN, OperatorSet
from torchgen_lib.support.diagnostics import InputError, did_you_mean

_NAME = re.compile(r"\s*(?:(\w+)\s*::\s*)?(\w*)")


class Kind(Enum):
    library = "library"
    aten = "aten"
    tags = "tags"
    derivatives = "derivatives"
    backend = "backend"
    overlay = "overlay"
    executorch = "executorch"
    selection = "selection"


_BY_ENTRY_KEY = {
    "func": Kind.library,
    "op": Kind.executorch,
    "name": Kind.derivatives,
    **dict.fromkeys(("tag", "desc"), Kind.tags),
}
_BY_ROOT_KEY = {**dict.fromkeys(backend.KEYS, Kind.backend), **dict.fromkeys(selection.KEYS, Kind.selection)}


def kind_of(document: Document, namespace: str | None, aten: Callable[[], OperatorSet]) -> Kind:
    """`aten` is called only for a file that may be an overlay. Raises `InputError` if nothing tells the kind."""
    root = document.root.value
    if isinstance(root, dict):
        return _kind_of_mapping(document, root)
    entries = root if isinstance(root, list) else []
    keys = [key for entry in entries if isinstance(entry.value, dict) for key in entry.value]
    votes = Counter(_BY_ENTRY_KEY[key] for key in keys if key in _BY_ENTRY_KEY)
    if not votes and (kind := next((_BY_ROOT_KEY[key] for key in keys if key in _BY_ROOT_KEY), None)):
        document.report(Fault(document.root, f"a {kind.value} file is not a list", "remove the `-` before its keys"))
        raise InputError(*document.diagnostics)
    kind = votes.most_common(1)[0][0] if votes else Kind.library
    if kind is not Kind.library:
        return kind
    if "kernels" in keys or votes[Kind.executorch] > 1:
        return Kind.executorch
    if namespace not in (None, ATEN) or namespace_in(document):
        return Kind.library
    return Kind.overlay if _serves_a_device_alone(entries) and is_about(document, "func", aten()) else Kind.aten


def namespace_in(document: Document) -> str | None:
    """The one that its schemas name, other than ATen's."""
    named = Counter(namespace for namespace, _ in _names(document, "func") if namespace not in (None, ATEN))
    return named.most_common(1)[0][0] if named else None


def is_about(document: Document, key: str, operators: OperatorSet) -> bool:
    """Whether at least half of the entries name one of these operators, with any overload."""
    known = {f.func.name.name for f in operators.native_functions}
    names = [name for _, name in _names(document, key)]
    return 2 * sum(name in known for name in names) >= len(names)


def _kind_of_mapping(document: Document, root: dict[str, Node]) -> Kind:
    for key in (key for key in root if key in _BY_ENTRY_KEY):
        document.report(Fault(document.root, "this file is a list of entries", f"start each with `- {key}:`"))
        raise InputError(*document.diagnostics)
    for key in root:
        if key in _BY_ROOT_KEY:
            return _BY_ROOT_KEY[key]
    help = did_you_mean(next(iter(root), ""), [*_BY_ROOT_KEY, *_BY_ENTRY_KEY]) or "name its kind with --kind"
    document.report(Fault(document.root, "this is no kind of file that torchgen-lib reads", help))
    raise InputError(*document.diagnostics)


def _names(document: Document, key: str) -> Iterator[tuple[str | None, str]]:
    for entry in document.root.value if isinstance(document.root.value, list) else ():
        if (node := field_of(entry, key)) and isinstance(node.value, str) and (name := _NAME.match(node.value)):
            yield name[1], name[2]


def _serves_a_device_alone(entries: list[Node]) -> bool:
    tables = [d.value for entry in entries if (d := field_of(entry, "dispatch")) and isinstance(d.value, dict)]
    # A line that lacks its indentation is a key of the entry.
    tables += [entry.value for entry in entries if isinstance(entry.value, dict)]
    keys = {key.strip().lower() for table in tables for line in table for key in line.split(",")}
    return "cpu" not in keys and not keys.isdisjoint(map(str.lower, BACKEND_KEYS))

"""Reads an overlay: entries as in `native_functions.yaml` that give ATen's operators a backend's kernels.

It may be a fork's whole copy of that file, so a line that repeats ATen's for another backend is passed over.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchgen_lib.load.aten_names import AtenNames
from torchgen_lib.load.entry_reader import KEYS, unknown_key
from torchgen_lib.load.fields import Fields
from torchgen_lib.load.kernels import dispatch_lines
from torchgen_lib.load.values import Word, as_bool, entries_of
from torchgen_lib.load.yaml_nodes import Document, Fault, Node
from torchgen_lib.model.backend import BACKEND_KEYS, BackendKernel
from torchgen_lib.model.dispatch import ATEN_KEYS, BackendMetadata
from torchgen_lib.model.operator import ATEN, NativeFunction, cpp_namespace_of
from torchgen_lib.model.registration import Registration

_DISPATCH_KEYS = {*BACKEND_KEYS, *ATEN_KEYS}


class OverlayLine(NamedTuple):
    """One dispatch key of an entry."""

    document: Document
    key: Word
    function: NativeFunction
    kernel: BackendMetadata
    structured: Node | None
    """The entry's `structured`, if it is true."""


def read_overlay(document: Document, names: AtenNames) -> list[OverlayLine]:
    entries = entries_of(document, "a list of operators, each starting with `- func:`")
    return [line for node in entries for line in _lines(node, document, names)]


def _lines(node: Node, document: Document, names: AtenNames) -> list[OverlayLine]:
    """The other keys of an entry describe the operator, and ATen's own entry has said what that is."""
    fields = Fields(document, node, "an entry that starts with `- func:`", KEYS, unknown_key)
    f = fields.required("func", lambda name: names.find(name, document))
    structured = fields.get("structured", lambda value: value if as_bool(value) else None, None)
    pairs = fields.get("dispatch", lambda table: dispatch_lines(table, cpp_namespace_of(ATEN), _DISPATCH_KEYS), ())
    return [OverlayLine(document, key, f, kernel, structured) for key, kernel in pairs] if f else []


def backend_of(lines: Sequence[OverlayLine], names: AtenNames) -> str | None:
    """The one that is given most kernels."""
    keys = [line.key.text for line in lines if not names.has_kernel(line.function, line.key.text, line.kernel)]
    counts = Counter(BACKEND_KEYS[key] for key in keys if key in BACKEND_KEYS)
    return counts.most_common(1)[0][0] if counts else None


def overlay_kernels(backend: str, lines: Sequence[OverlayLine], names: AtenNames) -> Iterator[BackendKernel]:
    for document, word, f, kernel, structured in lines:
        key = word.text
        if BACKEND_KEYS.get(key) != BACKEND_KEYS[backend]:
            if not names.has_kernel(f, key, kernel):
                message = f"{key} is not a key of the backend {backend}, and ATen does not have this {key} kernel"
                names.report_drift(word.fault(message), document)
        elif structured and not f.structured:
            message = f"'{f.func.name}' is not a structured out= operator in this torch"
            names.report_drift(Fault(structured, message, "remove `structured`, and write a plain kernel"), document)
        else:
            group = names.groups[f] if structured and BACKEND_KEYS[key] == key else None
            for form in group.functions if group else [f]:
                registration = Registration(key, form, kernel._replace(structured=bool(group)), group)
                yield BackendKernel(registration, document.location(word.node))

"""Reads an overlay: entries as in `native_functions.yaml` that give ATen's operators a backend's kernels.

It may be a fork's whole copy of that file, so a line that repeats ATen's for another backend is passed over.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.backend.model import BACKEND_KEYS, BackendKernel
from torchgen_lib.load.aten_names import AtenNames, written_name
from torchgen_lib.load.entry_reader import KEYS, READERS, unknown_key
from torchgen_lib.load.kernels import dispatch_lines
from torchgen_lib.load.yaml.document import Document, Fault, Node
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.values import Word, as_bool, as_text, entries_of
from torchgen_lib.model.dispatch import ATEN_KEYS, BackendMetadata
from torchgen_lib.model.operator import ATEN, NativeFunction, cpp_namespace_of
from torchgen_lib.model.registration import Registration

_DISPATCH_KEYS = {*BACKEND_KEYS, *ATEN_KEYS}
# These concern only the wrapper of a kernel, so an overlay can differ from ATen in them.
WRAPPER_KEYS = ("device_check", "device_guard")


class OverlayEntry(NamedTuple):
    document: Document
    nodes: Mapping[str, Node]
    name: str
    has_schema: bool
    """Whether `func` is a whole schema, and not just a name."""
    function: NativeFunction | None
    """None if this torch lacks it."""
    lines: Sequence[tuple[Word, BackendMetadata]]
    """Each dispatch key, with its kernel."""
    structured: Node | None
    """The entry's `structured`, if it is true."""
    wrapper_settings: Mapping[str, bool]
    is_faulty: bool


def read_overlay(document: Document, names: AtenNames) -> list[OverlayEntry]:
    nodes = entries_of(document, "a list of operators, each starting with `- func:`")
    return [_entry(node, document, names) for node in nodes]


def _entry(node: Node, document: Document, names: AtenNames) -> OverlayEntry:
    earlier_faults = len(document.diagnostics)
    fields = Fields(document, node, "an entry that starts with `- func:`", KEYS, unknown_key)
    func = fields.required("func", as_text)
    f = fields.get("func", lambda name: names.find(name, document), None) if func is not None else None
    lines = fields.get("dispatch", lambda table: dispatch_lines(table, cpp_namespace_of(ATEN), _DISPATCH_KEYS), ())
    structured = fields.get("structured", lambda value: value if as_bool(value) else None, None)
    settings = {key: bool(fields.get(key, READERS[key], True)) for key in WRAPPER_KEYS if key in fields.nodes}
    is_faulty = len(document.diagnostics) > earlier_faults
    func = func or ""
    return OverlayEntry(
        document, fields.nodes, written_name(func), "(" in func, f, lines, structured, settings, is_faulty
    )


def is_key_of(backend: str, key: str) -> bool:
    return BACKEND_KEYS.get(key) == BACKEND_KEYS[backend]


def backend_of(entries: Sequence[OverlayEntry], names: AtenNames) -> str | None:
    """The one that is given most kernels."""
    counts: Counter[str] = Counter()
    for entry in entries:
        for key, kernel in entry.lines:
            if entry.function and key.text in BACKEND_KEYS and not names.has_kernel(entry.function, key.text, kernel):
                counts[BACKEND_KEYS[key.text]] += 1
    return counts.most_common(1)[0][0] if counts else None


def overlay_kernels(backend: str, entries: Sequence[OverlayEntry], names: AtenNames) -> Iterator[BackendKernel]:
    # The forms of a structured operator have entries of their own.
    settings = {entry.function: entry.wrapper_settings for entry in entries if entry.wrapper_settings}
    for entry in entries:
        for word, kernel in entry.lines:
            for registration in _registrations(backend, entry, word, kernel, names):
                place = entry.document.location(word.node)
                yield BackendKernel(registration, place, wrapper_settings=settings.get(registration.function, {}))


def _registrations(
    backend: str, entry: OverlayEntry, word: Word, kernel: BackendMetadata, names: AtenNames
) -> list[Registration]:
    f, key = entry.function, word.text
    if f is None:
        return []
    if not is_key_of(backend, key):
        if not names.has_kernel(f, key, kernel):
            message = f"{key} is not a key of the backend {backend}, and ATen does not have this {key} kernel"
            names.report_drift(word.fault(message), entry.document)
        return []
    if entry.structured and not f.structured:
        message = f"'{f.func.name}' is not a structured out= operator in this torch"
        help = "remove `structured`, and write a plain kernel"
        names.report_drift(Fault(entry.structured, message, help), entry.document)
        return []
    if entry.structured and BACKEND_KEYS[key] == key:
        group = names.groups[f]
        return [Registration(key, form, kernel._replace(structured=True), group) for form in group.functions]
    return [Registration(key, f, kernel)]

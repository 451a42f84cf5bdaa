"""Reads an overlay: entries as in `native_functions.yaml` that give ATen's operators a backend's kernels.

An overlay may be a fork's whole copy of that file, so a line that repeats one of ATen's kernels for another backend is
skipped.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.backend.model import BackendKernel
from torchgen_lib.load.aten_names import AtenNames, written_name
from torchgen_lib.load.entry_reader import unknown_key
from torchgen_lib.load.kernels import DispatchLine, dispatch_lines
from torchgen_lib.load.keys import KEYS, Taken
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.layouts import entries_of
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import as_bool, as_text
from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.model.dispatch import ATEN_KEYS
from torchgen_lib.model.operator import ATEN, NativeFunction, cpp_namespace_of
from torchgen_lib.model.registration import Registration

_DISPATCH_KEYS = {*BACKEND_KEYS, *ATEN_KEYS}
# The other keys that an overlay takes are switches of a kernel's wrapper, so they can differ from ATen's.
_KERNEL_KEYS = ("func", "dispatch", "structured")
WRAPPER_KEYS = [key.name for key in KEYS.values() if isinstance(key.overlay, Taken) and key.name not in _KERNEL_KEYS]


class OverlayEntry(NamedTuple):
    """One entry of an overlay, with the ATen operator that it names."""

    document: Document
    nodes: Mapping[str, Node]
    """The YAML value of each of its keys."""
    name: str
    has_schema: bool
    """True if `func` is a whole schema, and not just a name."""
    function: NativeFunction | None
    """ATen's operator, or None if this torch lacks it."""
    lines: Sequence[DispatchLine]
    """The lines under the entry's `dispatch`."""
    structured: Node | None
    """The YAML node of `structured: True`, or None if the entry does not say that."""
    wrapper_settings: Mapping[str, bool]
    """The values that the entry gives for the keys in `WRAPPER_KEYS`."""
    is_faulty: bool


def read_overlay(document: Document, names: AtenNames) -> list[OverlayEntry]:
    """Returns the overlay's entries, faulty ones included, and reports their faults to the document."""
    nodes = entries_of(document, "operators", "func")
    return [_read_entry(node, document, names) for node in nodes]


def _read_entry(node: Node, document: Document, names: AtenNames) -> OverlayEntry:
    earlier_faults = len(document.diagnostics)
    fields = Fields(document, node, "an entry that starts with `- func:`", KEYS, unknown_key)
    func = fields.required("func", as_text)
    function = None
    if func is not None:
        function = fields.get("func", lambda name: names.find(name, document), None)
    lines = fields.get("dispatch", lambda table: dispatch_lines(table, cpp_namespace_of(ATEN), _DISPATCH_KEYS), ())
    is_structured = fields.get("structured", as_bool, False)
    wrapper_settings = {}
    for key in WRAPPER_KEYS:
        if key in fields.nodes:
            wrapper_settings[key] = bool(fields.get(key, KEYS[key].kind.read, KEYS[key].default))
    return OverlayEntry(
        document=document,
        nodes=fields.nodes,
        name=written_name(func or ""),
        has_schema=func is not None and "(" in func,
        function=function,
        lines=lines,
        structured=fields.nodes["structured"] if is_structured else None,
        wrapper_settings=wrapper_settings,
        is_faulty=len(document.diagnostics) > earlier_faults,
    )


def is_key_of(backend: str, key: str) -> bool:
    """True if the dispatch key belongs to the backend, as `XPU` and `SparseXPU` do to `XPU`."""
    return BACKEND_KEYS.get(key) == BACKEND_KEYS[backend]


def backend_of(entries: Sequence[OverlayEntry], names: AtenNames) -> str | None:
    """Returns the backend to which the entries give most new kernels, or None if they give none."""
    counts: Counter[str] = Counter()
    for entry in entries:
        if entry.function is None:
            continue
        for line in entry.lines:
            key = line.key.text
            if key in BACKEND_KEYS and not names.has_kernel(entry.function, key, line.kernel):
                counts[BACKEND_KEYS[key]] += 1
    return max(counts, key=lambda backend: counts[backend], default=None)


def overlay_kernels(backend: str, entries: Sequence[OverlayEntry], names: AtenNames) -> Iterator[BackendKernel]:
    """Yields the kernels that the entries give to the backend, and reports the lines that do not fit this torch."""
    # One line can register all forms of a structured operator, but each form has the settings of its own entry.
    settings = {entry.function: entry.wrapper_settings for entry in entries if entry.wrapper_settings}
    for entry in entries:
        for line in entry.lines:
            for registration in _registrations(backend, entry, line, names):
                place = entry.document.location(line.key.node)
                yield BackendKernel(registration, place, wrapper_settings=settings.get(registration.function, {}))


def _registrations(backend: str, entry: OverlayEntry, line: DispatchLine, names: AtenNames) -> list[Registration]:
    """Returns what one line registers: nothing, one operator, or every form of a structured operator."""
    f = entry.function
    key = line.key.text
    if f is None:
        return []
    if not is_key_of(backend, key):
        if not names.has_kernel(f, key, line.kernel):
            message = f"{key} is not a key of the backend {backend}, and ATen does not have this {key} kernel"
            names.report_drift(line.key.fault(message), entry.document)
        return []
    if entry.structured and not f.structured:
        message = f"'{f.func.name}' is not a structured out= operator in this torch"
        help = "remove `structured`, and write a plain kernel"
        names.report_drift(Fault(entry.structured, message, help), entry.document)
        return []
    is_dense_key = BACKEND_KEYS[key] == key
    if entry.structured and is_dense_key:
        group = names.groups[f]
        return [Registration(key, form, line.kernel._replace(structured=True), group) for form in group.functions]
    return [Registration(key, f, line.kernel)]

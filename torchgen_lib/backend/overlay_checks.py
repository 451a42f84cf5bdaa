"""Finds the entries and keys of an overlay that have no effect.

A fork's copy of `native_functions.yaml` consists mostly of such entries. There they are fine if they agree with ATen's.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from torchgen_lib.backend.model import BackendKernel
from torchgen_lib.backend.overlay import OverlayEntry, is_key_of
from torchgen_lib.load.aten_names import AtenNames
from torchgen_lib.load.keys import DECIDED_BY_ATEN, KEYS, Key, Warned
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_words
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.operator import NativeFunction

# An overlay with this share of ATen's operators counts as a copy of ATen's file. Vendors drop some operators.
_SHARE_OF_ATEN_IN_A_COPY = 1 / 3


def check_effects(
    overlays: Sequence[Sequence[OverlayEntry]], backend: str, kernels: Sequence[BackendKernel], names: AtenNames
) -> None:
    """Reports each entry or key that has no effect to its document. `kernels` are those of the backend's own file."""
    served = {str(kernel.registration.function.func.name) for kernel in kernels}
    for entries in overlays:
        served.update(entry.name for entry in entries if _names_a_kernel(entry, backend))

    for entries in overlays:
        whole_schemas = sum(entry.has_schema for entry in entries)
        is_copy = whole_schemas > names.aten.declared_count() * _SHARE_OF_ATEN_IN_A_COPY
        for entry in entries:
            if entry.function is None or entry.is_faulty:
                continue
            if not _names_a_kernel(entry, backend) and not _is_served_by_its_group(entry.function, served, names):
                _check_without_kernel(entry, entry.function, backend, is_copy, names)
            elif not is_copy:
                _warn_of_overruled_keys(entry, entry.function, backend, names)


def _names_a_kernel(entry: OverlayEntry, backend: str) -> bool:
    return any(is_key_of(backend, line.key.text) for line in entry.lines)


def _is_served_by_its_group(f: NativeFunction, served: Collection[str], names: AtenNames) -> bool:
    """True if the operator is a form of a structured operator whose out= form has a kernel."""
    return f.is_structured_variant and str(names.groups[f].out.func.name) in served


def _check_without_kernel(
    entry: OverlayEntry, f: NativeFunction, backend: str, is_copy: bool, names: AtenNames
) -> None:
    """Reports an entry that gives the backend no kernel, unless it just repeats ATen's in a copy of that file."""
    if not all(names.has_kernel(f, line.key.text, line.kernel) for line in entry.lines):
        return  # `overlay_kernels` has reported that line.
    message = f"this entry gives '{entry.name}' no {backend} kernel"
    fault = Fault(entry.nodes["func"], message, _what_to_write(f, backend), 0, len(entry.name))
    if not is_copy or not entry.has_schema:
        entry.document.report(fault)
        return
    says_it_decomposes = "dispatch" not in entry.nodes and "ufunc_inner_loop" not in entry.nodes
    if says_it_decomposes and f.dispatch_keys and not f.has_fallback:
        # This counts as drift: the operator may decompose in the version of PyTorch that the fork copied.
        fault.message = f"'{entry.name}' has no {IMPLICIT} kernel in this torch, and this entry names no other"
        names.report_drift(fault, entry.document)


def _what_to_write(f: NativeFunction, backend: str) -> str:
    line = f"`dispatch: {{{backend}: YOUR_KERNEL}}`"
    if f.structured_delegate:
        return f"give '{f.structured_delegate}' an entry with {line}, which serves this form too, or add that line here"
    if f.has_fallback:
        return f"add {line}, or remove the entry: ATen's composite kernel serves every backend"
    return f"add {line}, or remove the entry"


def _warn_of_overruled_keys(entry: OverlayEntry, f: NativeFunction, backend: str, names: AtenNames) -> None:
    """Warns of each key that has no effect and differs from ATen's entry.

    An overlay cannot change the operator itself, since ATen's headers are not generated again.
    """
    for name, node in entry.nodes.items():
        key = KEYS.get(name)
        if key is None:
            continue
        warning = _warning_for(key, entry, backend)
        if warning and _differs_from_aten(key, node, entry, f):
            message = warning.message.format(key=name, operator=entry.name)
            names.warn(Fault(key_of(node), message, warning.help), entry.document)


def _warning_for(key: Key, entry: OverlayEntry, backend: str) -> Warned | None:
    """Returns the warning for a key that has no effect in this entry, or None if it has one."""
    if isinstance(key.overlay, Warned):
        return key.overlay
    # An entry with no kernel of its own gets here only if a structured kernel serves it.
    delegates = not _names_a_kernel(entry, backend)
    if key.name == "structured" and delegates:
        return DECIDED_BY_ATEN
    if key.name == "device_guard" and (delegates or entry.structured is not None):
        return DECIDED_BY_ATEN  # A structured kernel always switches to the device of its outputs.
    return None


def _differs_from_aten(key: Key, node: Node, entry: OverlayEntry, f: NativeFunction) -> bool:
    """True if the value is not that of ATen's operator. A faulty value is reported, and does not count."""
    if key.name == "tags":
        # ATen's operator also has tags that no entry names.
        return any(word.text not in f.tags for word in entry.document.attempt(as_words, node, []))
    atens_value: object = getattr(f, key.name)
    return entry.document.attempt(key.kind.read, node, atens_value) != atens_value

"""Finds the entries and keys of an overlay that have no effect.

A fork's copy of `native_functions.yaml` is mostly such entries, so there they need only agree with ATen's.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from torchgen_lib.backend.model import BackendKernel
from torchgen_lib.backend.overlay import WRAPPER_KEYS, OverlayEntry, is_key_of
from torchgen_lib.load.aten_names import AtenNames
from torchgen_lib.load.entry_reader import READERS
from torchgen_lib.load.yaml.document import Fault, key_of
from torchgen_lib.load.yaml.values import as_words
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.operator import NativeFunction

# Some vendors drop the operators that they do not serve, so a copy need not have all of ATen's.
_SHARE_OF_ATEN_IN_A_COPY = 1 / 3


def check_effects(
    overlays: Sequence[Sequence[OverlayEntry]], backend: str, kernels: Sequence[BackendKernel], names: AtenNames
) -> None:
    """Reports to each entry's document. `kernels` are those of the backend's own file."""
    served = {str(kernel.registration.function.func.name) for kernel in kernels}
    served |= {entry.name for entries in overlays for entry in entries if _names_a_kernel(entry, backend)}
    for entries in overlays:
        whole_schemas = sum(entry.has_schema for entry in entries)
        is_copy = whole_schemas > names.declared_count * _SHARE_OF_ATEN_IN_A_COPY
        for entry in entries:
            if entry.function is None or entry.is_faulty:
                continue
            if not _names_a_kernel(entry, backend) and not _is_served_by_its_group(entry.function, served, names):
                _check_without_kernel(entry, entry.function, backend, is_copy, names)
            elif not is_copy:
                _warn_of_overruled_keys(entry, entry.function, backend, names)


def _names_a_kernel(entry: OverlayEntry, backend: str) -> bool:
    return any(is_key_of(backend, key.text) for key, _ in entry.lines)


def _is_served_by_its_group(f: NativeFunction, served: Collection[str], names: AtenNames) -> bool:
    return f.is_structured_variant and str(names.groups[f].out.func.name) in served


def _check_without_kernel(
    entry: OverlayEntry, f: NativeFunction, backend: str, is_copy: bool, names: AtenNames
) -> None:
    if not all(names.has_kernel(f, key.text, kernel) for key, kernel in entry.lines):
        return  # That line has been reported.
    message = f"this entry gives '{entry.name}' no {backend} kernel"
    fault = Fault(entry.nodes["func"], message, _what_to_write(f, backend), 0, len(entry.name))
    if not is_copy or not entry.has_schema:
        entry.document.report(fault)
    elif f.dispatch_keys and not f.has_fallback and not {"dispatch", "ufunc_inner_loop"} & entry.nodes.keys():
        # With no `dispatch`, it says that the operator decomposes, which may hold for the fork's version.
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
    """The keys that describe the operator itself cannot change it, since ATen's headers are not generated again."""
    effective = {"structured"} if _names_a_kernel(entry, backend) else set()
    # A structured kernel's outputs always switch the device.
    is_structured = entry.structured is not None or not _names_a_kernel(entry, backend)
    effective |= {"device_check"} if is_structured else set(WRAPPER_KEYS)
    for key, node in entry.nodes.items():
        if key == "tags":
            differs = not {word.text for word in entry.document.attempt(as_words, node, [])} <= set(f.tags)
        elif key in READERS and key not in effective:
            differs = entry.document.attempt(READERS[key], node, getattr(f, key)) != getattr(f, key)
        else:
            continue
        if differs:
            message = f"`{key}` has no effect, since ATen's entry for '{entry.name}' decides it and says otherwise"
            names.warn(Fault(key_of(node), message, "remove the line"), entry.document)

"""The wrappers that the dispatcher calls around a library's kernels, for each source that registers kernels."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.types import headers_for
from torchgen_lib.emit import dispatch, reads, structured
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.library import adapters, devices, guards
from torchgen_lib.library.described import cpp as described
from torchgen_lib.library.kernel_declarations import meta_class_headers
from torchgen_lib.library.model import is_composite_effect
from torchgen_lib.library.replaceable import replaceable_block
from torchgen_lib.library.shapes import kept
from torchgen_lib.model.derivative import AUTOGRAD
from torchgen_lib.model.dispatch import (
    AUTOGRAD_DISPATCH_KEYS,
    EXPLICIT,
    IMPLICIT,
    IMPLICIT_NESTED,
    META,
    accelerator_of,
)
from torchgen_lib.model.registration import Registration

READS = reads.UFUNCS | reads.WRAPPERS | reads.DESCRIPTIONS | {"dispatch_keys", "generated"}
"""The fields of an operator that `headers` and `definitions` read."""


def headers(registrations: Sequence[Registration]) -> set[str]:
    """Returns the headers that the wrappers need."""
    found = {"torchgen_lib/detail/library.h", *meta_class_headers(registrations)}
    found.update(headers_for(r.function for r in registrations))
    found.update(described.headers(r.function for r in registrations))
    found.update(kept.headers(r.function for r in registrations))
    for registration in registrations:
        if registration.is_existing:
            found.add(adapters.HEADER)
        if accelerator_of(registration.key):
            found.add(devices.HEADER)
    for key in _structured_keys(registrations):
        found.add("torchgen_lib/detail/structured.h")
        found.update(devices.allocator_of(key).headers)
        if key == META:
            found.add("torchgen_lib/detail/shapes.h")
    return found


def definitions(registrations: Sequence[Registration]) -> str:
    """Returns the wrappers and their registration, key by key. The kernels must be declared already."""
    by_key: dict[str, list[Registration]] = {}
    for registration in registrations:
        by_key.setdefault(registration.key, []).append(registration)
    parts = [
        described.definitions(r.function for r in registrations),
        _backend_classes(registrations),
        adapters.definitions(registrations),
    ]
    for key, of_key in by_key.items():
        parts.append(_definitions_for_key(key, of_key))
    return paragraphs(parts)


def _structured_keys(registrations: Sequence[Registration]) -> list[str]:
    """Returns the dispatch keys on which a structured operator is registered."""
    return list(dict.fromkeys(r.key for r in registrations if r.group))


def _backend_classes(registrations: Sequence[Registration]) -> str:
    """Returns, for each key with a structured operator, the class that allocates and resizes its outputs."""
    keys = _structured_keys(registrations)
    classes = paragraphs([structured.backend_class(key, devices.allocator_of(key)) for key in keys])
    if not classes:
        return ""
    body = f"using namespace torchgen_lib::structured;\n\n{classes}"
    return in_namespace(registrations[0].function.namespace, in_namespace("", body))


def _definitions_for_key(key: str, registrations: Sequence[Registration]) -> str:
    if key in AUTOGRAD_DISPATCH_KEYS:
        # Such a kernel calls the operator again, and the wrapper that it reaches then has the guards.
        return dispatch.definitions(key, registrations, returning=_returning_unguarded)
    functions = [r.function for r in registrations]
    decomposing = []
    effects = []
    if key == IMPLICIT:
        decomposing = [f for f in functions if f.dispatch_keys == (IMPLICIT,)]
    elif key == EXPLICIT:
        effects = [f for f in functions if is_composite_effect(f)]
    on_other_keys = {
        # vmap ignores the composite key. Without this registration it would loop over the batch.
        "FuncTorchBatchedDecomposition": [f for f in decomposing + effects if not f.vmap],
        IMPLICIT_NESTED: effects,
    }
    wrappers = dispatch.definitions(
        key,
        registrations,
        on_other_keys,
        lambda registration: guards.before_kernel(registration) + devices.before_kernel(registration),
        returning=guards.returning,
        guards_devices=False,
    )
    fallthroughs = dict.fromkeys(effects, "torch::CppFunction::makeFallthrough()")
    return paragraphs([wrappers, replaceable_block(functions[0].namespace, AUTOGRAD, fallthroughs)])


def _returning_unguarded(registration: Registration, call: str) -> list[str]:
    """Returns a wrapper's last statements. For `-> None`, a kernel returns nothing but its wrapper has a result."""
    func = registration.function.func
    if func.returns and func.returns_nothing:
        return [f"{call};", "return {};"]
    return [f"return {call};"]

"""The wrappers that the dispatcher calls around a library's kernels, for `<shard>_ops.cpp` and `<shard>_cuda.cpp`."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit import dispatch, structured
from torchgen_lib.emit.devices import allocator_of
from torchgen_lib.emit.text import in_namespace, library_block, paragraphs
from torchgen_lib.library import guards
from torchgen_lib.library.kernel_declarations import meta_class_headers
from torchgen_lib.library.model import is_composite_effect
from torchgen_lib.model.derivative import AUTOGRAD
from torchgen_lib.model.dispatch import EXPLICIT, IMPLICIT, IMPLICIT_NESTED, META
from torchgen_lib.model.registration import Registration


def headers(registrations: Sequence[Registration]) -> set[str]:
    """Returns the headers that the wrappers need."""
    found = {"torchgen_lib/detail/library.h", *meta_class_headers(registrations)}
    for key in _structured_keys(registrations):
        found.add("torchgen_lib/detail/structured.h")
        found.update(allocator_of(key).headers)
        if key == META:
            found.add("torchgen_lib/detail/shapes.h")
    return found


def definitions(registrations: Sequence[Registration]) -> str:
    """Returns the wrappers and their registration, key by key. The kernels must be declared already."""
    by_key: dict[str, list[Registration]] = {}
    for registration in registrations:
        by_key.setdefault(registration.key, []).append(registration)
    parts = [_backend_classes(registrations)]
    for key, of_key in by_key.items():
        parts.append(_definitions_for_key(key, of_key))
    return paragraphs(parts)


def _structured_keys(registrations: Sequence[Registration]) -> list[str]:
    """Returns the dispatch keys on which a structured operator is registered."""
    return list(dict.fromkeys(r.key for r in registrations if r.group))


def _backend_classes(registrations: Sequence[Registration]) -> str:
    """Returns, for each key with a structured operator, the class that allocates and resizes its outputs."""
    classes = paragraphs([structured.backend_class(key) for key in _structured_keys(registrations)])
    if not classes:
        return ""
    body = f"using namespace torchgen_lib::structured;\n\n{classes}"
    return in_namespace(registrations[0].function.namespace, in_namespace("", body))


def _definitions_for_key(key: str, registrations: Sequence[Registration]) -> str:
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
        key, registrations, on_other_keys, guards.before_kernel, inlined=key != META, returning=guards.returning
    )
    fallthroughs = dict.fromkeys(effects, "torch::CppFunction::makeFallthrough()")
    return paragraphs([wrappers, library_block(functions[0].namespace, AUTOGRAD, fallthroughs)])

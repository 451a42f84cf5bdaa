"""The kernels on the BackendSelect key.

A factory such as `zeros` may have no tensor argument to dispatch on. Its BackendSelect kernel computes the dispatch key
from the `dtype`, `layout` and `device` arguments, and dispatches again.
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit.static_dispatch import KEY_OF_OPTIONS
from torchgen_lib.emit.text import function, paragraphs, schema_comment
from torchgen_lib.model.operator import NativeFunction

_LATER_KEYS = "c10::DispatchKeySet(c10::DispatchKeySet::FULL_AFTER, c10::DispatchKey::BackendSelect)"


def needs_backend_select(f: NativeFunction) -> bool:
    """True if the operator takes tensor options, except for `new_*` and `*_like`, which dispatch on their tensor."""
    if not f.func.tensor_options:
        return False
    name = f.func.name.name
    return not name.startswith("new_") and not name.endswith("_like")


def definitions(factories: Iterable[NativeFunction]) -> str:
    """Returns each factory's BackendSelect kernel."""
    return paragraphs([_definition(f) for f in factories])


def registrations(factories: Iterable[NativeFunction]) -> list[str]:
    """Returns the `m.impl` line that registers each factory's BackendSelect kernel."""
    return [f'm.impl("{f.func.name}", TORCH_FN({_kernel_name(f)}));' for f in factories]


def _kernel_name(f: NativeFunction) -> str:
    return f"select_backend_{f.func.name.identifier}"


def _definition(f: NativeFunction) -> str:
    sig = dispatcher_signature(f)
    keys = sig.local("keys")
    statements = [f"auto {keys} = {KEY_OF_OPTIONS};"]
    tensors = ", ".join(a.name for a in f.func.tensors)
    if tensors:
        statements.append(f"{keys} = {keys} | c10::detail::multi_dispatch_key_set({tensors});")
        statements.append(f"{keys} = c10::impl::computeDispatchKeySet({keys}, {_LATER_KEYS});")
    statements.append(f"return {operator_struct(f)}::redispatch({', '.join([keys, *sig.names])});")
    head = f"C10_ALWAYS_INLINE {sig.definition(_kernel_name(f))}"
    return f"{schema_comment(f)}\n{function(head, statements)}"

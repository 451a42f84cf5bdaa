"""Kernels that choose a factory's backend from its dtype, layout and device."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit.static_dispatch import KEY_OF_OPTIONS
from torchgen_lib.emit.text import function, paragraphs, schema_comment
from torchgen_lib.model.operator import NativeFunction

_LATER_KEYS = "c10::DispatchKeySet(c10::DispatchKeySet::FULL_AFTER, c10::DispatchKey::BackendSelect)"


def needs_backend_select(f: NativeFunction) -> bool:
    """`new_*` and `*_like` take their backend from their tensor, whatever the options say."""
    name = f.func.name.name
    return bool(f.func.tensor_options) and not name.startswith("new_") and not name.endswith("_like")


def definitions(factories: Iterable[NativeFunction]) -> str:
    return paragraphs(map(_definition, factories))


def registrations(factories: Iterable[NativeFunction]) -> list[str]:
    return [f'm.impl("{f.func.name}", TORCH_FN({_name(f)}));' for f in factories]


def _name(f: NativeFunction) -> str:
    return f"select_backend_{f.func.name.identifier}"


def _definition(f: NativeFunction) -> str:
    sig = dispatcher_signature(f)
    keys = sig.local("keys")
    statements = [f"auto {keys} = {KEY_OF_OPTIONS};"]
    if tensors := ", ".join(a.name for a in f.func.inputs if a.type.is_tensor_like):
        statements.append(f"{keys} = {keys} | c10::detail::multi_dispatch_key_set({tensors});")
        statements.append(f"{keys} = c10::impl::computeDispatchKeySet({keys}, {_LATER_KEYS});")
    statements.append(f"return {operator_struct(f)}::redispatch({', '.join([keys, *sig.names])});")
    return f"{schema_comment(f)}\n{function(f'C10_ALWAYS_INLINE {sig.definition(_name(f))}', statements)}"

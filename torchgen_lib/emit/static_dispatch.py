"""Calls that go straight to a backend's kernel, for builds that know their backends."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import api_overloads, dispatcher_signature
from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import StaticRoute

KEY_OF_OPTIONS = "c10::DispatchKeySet(c10::computeDispatchKey(dtype, layout, device))"


def statements(route: StaticRoute) -> list[str]:
    f, backends, fallback = route
    if len(backends) == 1:
        return [_call(f, backends[0])]
    otherwise = f'TORCH_CHECK(false, "Static dispatch does not support {f.namespace}::{f.func.name} on this backend");'
    if fallback:
        otherwise = _call(f, fallback)
    if not backends:
        return [otherwise]
    tensors = ", ".join(a.name for a in f.func.arguments if a.type.is_tensor_like)
    key_sets = [KEY_OF_OPTIONS] * bool(f.func.tensor_options) + [f"c10::detail::multi_dispatch_key_set({tensors})"]
    return [
        f"switch (c10::highestPriorityBackendTypeId({' | '.join(key_sets)})) {{",
        *(line for key in backends for line in (f"  case c10::DispatchKey::{key}:", f"    {_call(f, key)}")),
        "  default:",
        f"    {otherwise}",
        "}",
    ]


def _call(f: NativeFunction, key: str) -> str:
    # The last overload has the dispatcher's own signature.
    name = api_overloads(f)[-1].name
    return f"return {f.cpp_namespace}::{direct_namespace(key)}::{name}({', '.join(dispatcher_signature(f).names)});"

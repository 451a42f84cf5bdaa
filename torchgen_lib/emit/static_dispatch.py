"""Static dispatch: in a build that knows its backends, a call goes straight to a backend and skips the dispatcher."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import api_overloads, dispatcher_signature
from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import StaticRoute

KEY_OF_OPTIONS = "c10::DispatchKeySet(c10::computeDispatchKey(dtype, layout, device))"
"""The C++ expression for the dispatch key that a factory's tensor options ask for."""


def statements(route: StaticRoute) -> list[str]:
    """Returns the body of the operator's `call`. If several backends have a kernel, it is a switch over them."""
    f = route.function
    if not route.backends:
        return [_fallback(route)]
    if len(route.backends) == 1:
        return [_call(f, route.backends[0])]

    out = Writer()
    with out.block(f"switch (c10::highestPriorityBackendTypeId({_key_set(f)}))"):
        for key in route.backends:
            out.line(f"case c10::DispatchKey::{key}:")
            out.line(f"  {_call(f, key)}")
        out.line("default:")
        out.line(f"  {_fallback(route)}")
    return out.lines


def _key_set(f: NativeFunction) -> str:
    """Returns the C++ expression for the dispatch keys of a call's arguments."""
    tensors = ", ".join(a.name for a in f.func.arguments if a.type.is_tensor_like)
    keys_of_tensors = f"c10::detail::multi_dispatch_key_set({tensors})"
    if f.func.tensor_options:
        return f"{KEY_OF_OPTIONS} | {keys_of_tensors}"
    return keys_of_tensors


def _fallback(route: StaticRoute) -> str:
    """Returns the statement for a call that no backend takes. It calls the composite kernel, or raises an error."""
    f = route.function
    if route.fallback:
        return _call(f, route.fallback)
    return f'TORCH_CHECK(false, "Static dispatch does not support {f.qualified_name} on this backend");'


def _call(f: NativeFunction, key: str) -> str:
    """Returns a statement such as `return at::cpu::relu(self);`."""
    # The last overload has the dispatcher's own signature, so the arguments need no conversion.
    name = api_overloads(f)[-1].name
    arguments = ", ".join(dispatcher_signature(f).names)
    return f"return {f.cpp_namespace}::{direct_namespace(key)}::{name}({arguments});"

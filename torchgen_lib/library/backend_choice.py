"""A library's kernels on the BackendSelect key, for operators that may be called with no tensor to dispatch on."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit import backend_select
from torchgen_lib.emit.text import function, impl_lines, in_namespace, paragraphs
from torchgen_lib.model.dispatch import COMPOSITE_KEYS, META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.types import TENSOR


def headers(functions: Sequence[NativeFunction]) -> list[str]:
    """Returns the headers that `definitions` needs."""
    return ["torchgen_lib/detail/backend_choice.h"] if any(map(_needs_a_choice, functions)) else []


def definitions(functions: Sequence[NativeFunction]) -> str:
    """Returns the kernels of those operators that need one, and their registration."""
    factories = [f for f in functions if _is_factory(f)]
    lines = backend_select.registrations(factories)
    lines += impl_lines({f: _choosing_kernel(f) for f in functions if _needs_a_choice(f)})
    if not lines:
        return ""
    namespace = functions[0].namespace
    block = function(f"TORCH_LIBRARY_IMPL({namespace}, BackendSelect, m)", lines)
    return in_namespace(namespace, in_namespace("", paragraphs([backend_select.definitions(factories), block])))


def _is_factory(f: NativeFunction) -> bool:
    """True if the operator's dtype, layout and device arguments choose its kernel."""
    if not f.func.tensor_options or f.manual_kernel_registration:
        return False
    # ATen skips `new_*` and `*_like` by name. But an operator with no tensor argument needs this, whatever its name.
    return backend_select.needs_backend_select(f) or not f.func.tensors


def _needs_a_choice(f: NativeFunction) -> bool:
    """True if the operator has a kernel for some backend, and a call may have no tensor that the dispatcher sees."""
    if f.manual_kernel_registration or _is_factory(f) or set(f.dispatch_keys).issubset(COMPOSITE_KEYS):
        return False
    seen_types = [a.type for a in f.func.arguments if a.type.is_tensor_like]
    if TENSOR in seen_types:
        return False
    return not seen_types or bool(f.func.hidden_tensors or f.func.device_argument)


def _choosing_kernel(f: NativeFunction) -> str:
    return f"torch::CppFunction::makeFromBoxedFunction<&{choice_function(f)}>()"


def choice_function(f: NativeFunction) -> str:
    """Returns the C++ name of the boxed function that chooses the operator's backend."""
    device = f.func.device_argument
    position = f.func.arguments.index(device) if device else "torchgen_lib::no_device_argument"
    return f"torchgen_lib::choose_backend<c10::DispatchKey::{key_without_a_device(f)}, {position}>"


def key_without_a_device(f: NativeFunction) -> str:
    """Returns the key for a call that says nothing of a device: the composite kernel's, the only backend's, or CPU."""
    if f.has_fallback:
        return "Undefined"
    backends = [key for key in f.dispatch_keys if key != META and key not in COMPOSITE_KEYS]
    return backends[0] if len(backends) == 1 else "CPU"

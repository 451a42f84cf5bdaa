"""The C++ with which a wrapper checks devices, switches to one, and allocates a structured operator's outputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from torchgen_lib.cpp.signature import Signature
from torchgen_lib.model.dispatch import EXPLICIT_NON_FUNCTIONAL, META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument

CUDA_HEADERS = (
    "ATen/cuda/ATenCUDAGeneral.h",
    "ATen/cuda/CUDAContext.h",
    "ATen/cuda/CUDADevice.h",
    "c10/cuda/CUDAGuard.h",
)
"""The headers that a source with CUDA wrappers includes."""

_NO_GUARD = "NoDeviceGuard"
_GUARD_FOR_ANY_DEVICE = "c10::OptionalDeviceGuard"


class OutputAllocator(NamedTuple):
    """The C++ with which one dispatch key allocates the outputs of a structured operator."""

    headers: tuple[str, ...]
    """The headers that declare the two functions."""
    empty: str
    """The function that takes sizes and options."""
    empty_strided: str
    """The function that takes sizes, strides and options."""
    guard: str = _NO_GUARD
    """The type of the guard that switches to the outputs' device."""
    options: str = "options"
    """The expression that both functions get as their options."""


def _without_dispatcher(device: str, header: str, guard: str = _NO_GUARD) -> OutputAllocator:
    """Returns an allocator that calls the device's own functions, such as `at::detail::empty_cpu`."""
    return OutputAllocator((header,), f"at::detail::empty_{device}", f"at::detail::empty_strided_{device}", guard)


THROUGH_DISPATCHER = OutputAllocator(
    ("ATen/ops/empty.h", "ATen/ops/empty_strided.h"), "at::empty", "at::empty_strided", _GUARD_FOR_ANY_DEVICE
)
"""The allocator that serves any device."""

ALLOCATORS: Mapping[str, OutputAllocator] = {
    "CPU": _without_dispatcher("cpu", "ATen/EmptyTensor.h"),
    "CUDA": _without_dispatcher("cuda", "ATen/cuda/EmptyTensor.h", "c10::cuda::OptionalCUDAGuard"),
    "MPS": _without_dispatcher("mps", "ATen/mps/EmptyTensor.h", _GUARD_FOR_ANY_DEVICE),
    "XPU": _without_dispatcher("xpu", "ATen/xpu/EmptyTensor.h", _GUARD_FOR_ANY_DEVICE),
    "MTIA": _without_dispatcher("mtia", "ATen/native/mtia/EmptyTensor.h"),
    META: _without_dispatcher("meta", "ATen/EmptyTensor.h")._replace(options="options.device(at::kMeta)"),
    EXPLICIT_NON_FUNCTIONAL: THROUGH_DISPATCHER,
}
"""The allocator of each of ATen's dispatch keys that can run a structured operator."""


def allocator_of(key: str) -> OutputAllocator:
    """Returns the allocator of a dispatch key. An out-of-tree backend allocates through the dispatcher."""
    return ALLOCATORS.get(key, THROUGH_DISPATCHER)


def device_check(f: NativeFunction, sig: Signature) -> list[str]:
    """Returns statements that raise an error unless all the out= and positional tensors are on one device."""
    if not f.device_check:
        return []
    tensors = _out_and_positional_tensors(f)
    can_differ = len(tensors) > 1 or any(a.type.is_list for a in tensors)
    if not can_differ:
        return []
    common = sig.local("common_device")
    operator = f.qualified_name
    statements = [f"std::optional<at::Device> {common};"]
    for a in tensors:
        statements.append(f'c10::impl::check_and_update_common_device({common}, {a.name}, "{operator}", "{a.name}");')
    return statements


def device_guard(f: NativeFunction, sig: Signature, accelerator: str) -> list[str]:
    """Returns statements that make the call's device the current device until the wrapper returns."""
    if not f.device_guard:
        return []
    guard = sig.local("guard")
    if f.func.tensor_options:
        statements = []
        if accelerator == "CUDA":
            # A factory may be the program's first use of the device.
            statements.append("at::globalContext().lazyInitDevice(c10::DeviceType::CUDA);")
        statements.append(f"const c10::DeviceGuard {guard}(c10::device_or_default(device));")
        return statements
    tensor = _tensor_that_gives_the_device(f)
    if tensor is None:
        return []
    return [f"const c10::OptionalDeviceGuard {guard}(at::device_of({tensor}));"]


def _out_and_positional_tensors(f: NativeFunction) -> list[Argument]:
    return [a for a in f.func.out + f.func.positional if a.type.is_tensor_like]


def _tensor_that_gives_the_device(f: NativeFunction) -> str | None:
    """Returns the name of the argument whose device the call runs on: `self`, or else the first tensor."""
    # `at::device_of` does not take a list of optional tensors.
    names = [a.name for a in _out_and_positional_tensors(f) if "?[" not in a.type.text]
    if "self" in names:
        return "self"
    return names[0] if names else None

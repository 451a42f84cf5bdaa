"""Device checks and guards, and each backend's way to allocate a structured operator's outputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from torchgen_lib.cpp.signature import Signature
from torchgen_lib.model.dispatch import EXPLICIT_NON_FUNCTIONAL, META
from torchgen_lib.model.operator import NativeFunction

CUDA_HEADERS = (
    "ATen/cuda/ATenCUDAGeneral.h",
    "ATen/cuda/CUDAContext.h",
    "ATen/cuda/CUDADevice.h",
    "c10/cuda/CUDAGuard.h",
)


class OutputAllocator(NamedTuple):
    headers: tuple[str, ...]
    empty: str
    empty_strided: str
    guard: str = "NoDeviceGuard"
    options: str = "options"


def _direct(device: str, header: str, guard: str = "NoDeviceGuard") -> OutputAllocator:
    return OutputAllocator((header,), f"at::detail::empty_{device}", f"at::detail::empty_strided_{device}", guard)


_ANY_DEVICE = "c10::OptionalDeviceGuard"
ALLOCATORS: Mapping[str, OutputAllocator] = {
    "CPU": _direct("cpu", "ATen/EmptyTensor.h"),
    "CUDA": _direct("cuda", "ATen/cuda/EmptyTensor.h", "c10::cuda::OptionalCUDAGuard"),
    "MPS": _direct("mps", "ATen/mps/EmptyTensor.h", _ANY_DEVICE),
    "XPU": _direct("xpu", "ATen/xpu/EmptyTensor.h", _ANY_DEVICE),
    "MTIA": _direct("mtia", "ATen/native/mtia/EmptyTensor.h"),
    META: _direct("meta", "ATen/EmptyTensor.h")._replace(options="options.device(at::kMeta)"),
    EXPLICIT_NON_FUNCTIONAL: OutputAllocator(
        ("ATen/ops/empty.h", "ATen/ops/empty_strided.h"), "at::empty", "at::empty_strided", _ANY_DEVICE
    ),
}


def allocator_of(key: str) -> OutputAllocator:
    """A backend that PyTorch does not know allocates through the dispatcher."""
    return ALLOCATORS.get(key) or ALLOCATORS[EXPLICIT_NON_FUNCTIONAL]


def device_check(f: NativeFunction, sig: Signature) -> list[str]:
    """Statements that fail unless the out and positional tensors are on one device."""
    tensors = [a for a in f.func.out + f.func.positional if a.type.is_tensor_like]
    if not f.device_check or not tensors or (len(tensors) == 1 and not tensors[0].type.is_list):
        return []
    common = sig.local("common_device")
    check = f"c10::impl::check_and_update_common_device({common}"
    return [
        f"std::optional<at::Device> {common};",
        *(f'{check}, {a.name}, "{f.qualified_name}", "{a.name}");' for a in tensors),
    ]


def device_guard(f: NativeFunction, sig: Signature, accelerator: str) -> list[str]:
    """Statements that make the device of the call the current one."""
    if not f.device_guard:
        return []
    guard = sig.local("guard")
    if f.func.tensor_options:
        # A factory may be the first use of the device.
        start = ["at::globalContext().lazyInitDevice(c10::DeviceType::CUDA);"] if accelerator == "CUDA" else []
        return [*start, f"const c10::DeviceGuard {guard}(c10::device_or_default(device));"]
    candidates = sorted(f.func.out + f.func.positional, key=lambda a: a.name != "self")
    first = next((a for a in candidates if a.type.is_tensor_like and "?[" not in a.type.text), None)
    return [f"const c10::OptionalDeviceGuard {guard}(at::device_of({first.name}));"] if first else []

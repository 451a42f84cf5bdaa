"""The C++ with which a library's wrapper checks devices, switches to one, and allocates a structured output.

It differs from ATen's in `emit/devices.py`. Every accelerator gets a guard, a tensor may stand anywhere in the schema,
and only CUDA's code may need another library than `libtorch_cpu.so`.
"""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.emit import devices
from torchgen_lib.library.model import is_ufunc
from torchgen_lib.model.dispatch import META, accelerator_of
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import Argument

HEADER = "torchgen_lib/detail/devices.h"


def allocator_of(key: str) -> devices.OutputAllocator:
    """Returns the allocator of a dispatch key's structured operators."""
    if key in ("CPU", "CUDA", META):
        return devices.allocator_of(key)
    return devices.THROUGH_DISPATCHER


def before_kernel(registration: Registration) -> list[str]:
    """Returns the statements that check the devices and switch to one, or none if the key is no accelerator's."""
    f = registration.function
    accelerator = accelerator_of(registration.key)
    if accelerator is None:
        return []
    statements = []
    # A ufunc takes a scalar that is on the CPU. Its TensorIterator checks the devices of the other tensors.
    if f.device_check and not is_ufunc(registration):
        statements += _check(f)
    # A structured operator switches when it allocates its outputs.
    if f.device_guard and not registration.group:
        statements += _guard(f, accelerator)
    return statements


def _tensor_holders(f: NativeFunction) -> list[Argument]:
    """Returns the arguments that may hold a tensor: the out arguments, and then the others."""
    return [*f.func.out, *f.func.tensor_holders]


def _check(f: NativeFunction) -> list[str]:
    """Returns statements that raise unless the tensors are on one device. As in ATen, keyword inputs are exempt."""
    holders = [a for a in _tensor_holders(f) if a not in f.func.keyword_only]
    if len(holders) < 2 and all(a.type.text in ("Tensor", "Tensor?") for a in holders):
        return []
    common = dispatcher_signature(f).local("common_device")
    statements = [f"std::optional<at::Device> {common};"]
    for a in holders:
        names = f'"{f.qualified_name}", "{a.schema_name}"'
        statements.append(f"torchgen_lib::check_same_device({common}, {a.name}, {names});")
    return statements


def _guard(f: NativeFunction, accelerator: str) -> list[str]:
    """Returns statements that make the call's device the current device until the wrapper returns."""
    sig = dispatcher_signature(f)
    if f.func.tensor_options:
        return devices.device_guard(f, sig, accelerator)
    holders = sorted(_tensor_holders(f), key=lambda a: a.name != "self")
    if f.func.device_argument:
        holders.append(f.func.device_argument)
    if not holders:
        return []
    device = f"torchgen_lib::first_accelerator({', '.join(a.name for a in holders)})"
    return [f"const c10::OptionalDeviceGuard {sig.local('guard')}({device});"]

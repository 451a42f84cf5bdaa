"""Dispatch keys, and the kernels that each has."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from torchgen_lib.model.schema import OperatorName

IMPLICIT = "CompositeImplicitAutograd"
IMPLICIT_NESTED = "CompositeImplicitAutogradNestedTensor"
EXPLICIT = "CompositeExplicitAutograd"
EXPLICIT_NON_FUNCTIONAL = "CompositeExplicitAutogradNonFunctional"
COMPOSITE_KEYS = (IMPLICIT, IMPLICIT_NESTED, EXPLICIT, EXPLICIT_NON_FUNCTIONAL)
META = "Meta"


class DispatchKey(NamedTuple):
    name: str
    accelerator: str | None = None
    """The device type for which wrappers check the arguments' devices and switch to them."""
    structured: bool = False
    """Whether the kernel of a structured operator is an `impl` function."""
    direct_api: bool = False
    """Whether headers such as `CPUFunctions.h` offer its kernels without the dispatcher."""
    opt_in: str | None = None
    """The platform that must be asked for; otherwise the key's entries are ignored."""


ATEN_KEYS: Mapping[str, DispatchKey] = {
    key.name: key
    for key in (
        DispatchKey("CPU", structured=True, direct_api=True),
        *(DispatchKey(f"{layout}CPU") for layout in ("Sparse", "SparseCsr", "Quantized", "NestedTensor", "Mkldnn")),
        DispatchKey("CUDA", "CUDA", structured=True, direct_api=True),
        *(DispatchKey(f"{layout}CUDA", "CUDA") for layout in ("Sparse", "SparseCsr", "Quantized", "NestedTensor")),
        DispatchKey(META, direct_api=True),
        *(DispatchKey(f"{layout}Meta") for layout in ("Sparse", "SparseCsr", "Quantized", "NestedTensor")),
        *(DispatchKey(name, direct_api=True) for name in COMPOSITE_KEYS),
        DispatchKey("ZeroTensor"),
        DispatchKey("NestedTensorHPU"),
        DispatchKey("XPU", "XPU", structured=True, direct_api=True, opt_in="xpu"),
        *(DispatchKey(f"{layout}XPU", "XPU", opt_in="xpu") for layout in ("Sparse", "SparseCsr", "NestedTensor")),
        DispatchKey("MPS", structured=True, direct_api=True, opt_in="mps"),
        *(DispatchKey(f"{layout}MPS", direct_api=True, opt_in="mps") for layout in ("Sparse", "SparseCsr")),
        DispatchKey("MTIA", structured=True, direct_api=True, opt_in="mtia"),
    )
}
"""The keys for which ATen's own files are generated."""

DISPATCH_KEYS: Mapping[str, DispatchKey] = {
    **ATEN_KEYS,
    "PrivateUse1": DispatchKey("PrivateUse1", "PrivateUse1", structured=True),
}


class BackendMetadata(NamedTuple):
    """The C++ kernel that one dispatch key has for one operator."""

    kernel: str
    cpp_namespace: str
    structured: bool = False

    @property
    def supports_symint(self) -> bool:
        return "_symint" in self.kernel


@dataclass(frozen=True)
class BackendIndex:
    """The kernels of one dispatch key."""

    dispatch_key: str
    index: Mapping[OperatorName, BackendMetadata]

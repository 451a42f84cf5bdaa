"""Dispatch keys, and the kernels that each has."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.model.schema import OperatorName

IMPLICIT = "CompositeImplicitAutograd"
IMPLICIT_NESTED = "CompositeImplicitAutogradNestedTensor"
EXPLICIT = "CompositeExplicitAutograd"
EXPLICIT_NON_FUNCTIONAL = "CompositeExplicitAutogradNonFunctional"
COMPOSITE_KEYS = (IMPLICIT, IMPLICIT_NESTED, EXPLICIT, EXPLICIT_NON_FUNCTIONAL)
META = "Meta"


class DispatchKey(NamedTuple):
    """A dispatch key, with the properties that decide what is generated for it."""

    name: str
    accelerator: str | None = None
    """The key's device type, if its wrappers check that the arguments are on one device and switch to that device."""
    structured: bool = False
    """True if this key's kernel for a structured operator is an `impl` function."""
    direct_api: bool = False
    """True if a header such as `CPUFunctions.h` lets C++ call this key's kernels without the dispatcher."""
    opt_in: str | None = None
    """The platform, such as `mps`, that a build must ask for. Otherwise the key's kernels are ignored."""


_ATEN_KEYS_IN_ORDER = (
    DispatchKey("CPU", structured=True, direct_api=True),
    DispatchKey("SparseCPU"),
    DispatchKey("SparseCsrCPU"),
    DispatchKey("QuantizedCPU"),
    DispatchKey("NestedTensorCPU"),
    DispatchKey("MkldnnCPU"),
    DispatchKey("CUDA", accelerator="CUDA", structured=True, direct_api=True),
    DispatchKey("SparseCUDA", accelerator="CUDA"),
    DispatchKey("SparseCsrCUDA", accelerator="CUDA"),
    DispatchKey("QuantizedCUDA", accelerator="CUDA"),
    DispatchKey("NestedTensorCUDA", accelerator="CUDA"),
    DispatchKey(META, direct_api=True),
    DispatchKey("SparseMeta"),
    DispatchKey("SparseCsrMeta"),
    DispatchKey("QuantizedMeta"),
    DispatchKey("NestedTensorMeta"),
    DispatchKey(IMPLICIT, direct_api=True),
    DispatchKey(IMPLICIT_NESTED, direct_api=True),
    DispatchKey(EXPLICIT, direct_api=True),
    DispatchKey(EXPLICIT_NON_FUNCTIONAL, direct_api=True),
    DispatchKey("ZeroTensor"),
    DispatchKey("NestedTensorHPU"),
    DispatchKey("XPU", accelerator="XPU", structured=True, direct_api=True, opt_in="xpu"),
    DispatchKey("SparseXPU", accelerator="XPU", opt_in="xpu"),
    DispatchKey("SparseCsrXPU", accelerator="XPU", opt_in="xpu"),
    DispatchKey("NestedTensorXPU", accelerator="XPU", opt_in="xpu"),
    DispatchKey("MPS", structured=True, direct_api=True, opt_in="mps"),
    DispatchKey("SparseMPS", direct_api=True, opt_in="mps"),
    DispatchKey("SparseCsrMPS", direct_api=True, opt_in="mps"),
    DispatchKey("MTIA", structured=True, direct_api=True, opt_in="mtia"),
)

ATEN_KEYS: Mapping[str, DispatchKey] = {key.name: key for key in _ATEN_KEYS_IN_ORDER}
"""The keys for which ATen's own files are generated."""

AUTOGRAD_DISPATCH_KEYS = (
    "Autograd",
    *(key for key in BACKEND_KEYS if key.startswith("Autograd")),
    "AutogradNestedTensor",
    "AutogradOther",
)
"""The keys on which a library can keep an autograd kernel that it has."""


def accelerator_of(key: str) -> str | None:
    """Returns the backend of a key, such as `XLA` for `SparseXLA`, unless it is the CPU or Meta or the key has none."""
    backend = BACKEND_KEYS.get(key)
    if backend in ("CPU", META) or key in AUTOGRAD_DISPATCH_KEYS:
        return None
    return backend


def _all_keys() -> dict[str, DispatchKey]:
    keys = dict(ATEN_KEYS)
    for name in (*BACKEND_KEYS, *AUTOGRAD_DISPATCH_KEYS):
        is_dense = BACKEND_KEYS.get(name) == name
        keys.setdefault(name, DispatchKey(name, accelerator_of(name), structured=is_dense))
    return keys


DISPATCH_KEYS: Mapping[str, DispatchKey] = _all_keys()
"""Every key for which a library's operator file can name a kernel."""


class BackendMetadata(NamedTuple):
    """The C++ kernel that one dispatch key has for one operator."""

    kernel: str
    """The kernel's name, without its namespace."""
    cpp_namespace: str
    structured: bool = False
    """True if the kernel is the `impl` method of a class, and not a plain function."""
    existing: bool = False
    """True for a function such as `::vision::nms`, which a library's header declares with types of its own.

    Its `cpp_namespace` starts with `::`, or is empty for a global function. Either part may have template arguments.
    """

    @property
    def qualified_name(self) -> str:
        return f"{self.cpp_namespace}::{self.kernel}"

    @property
    def supports_symint(self) -> bool:
        """True if the kernel takes `c10::SymInt` and not `int64_t`. Its name says so."""
        return "_symint" in self.kernel


@dataclass(frozen=True)
class BackendIndex:
    """The kernels of one dispatch key."""

    dispatch_key: str
    index: Mapping[OperatorName, BackendMetadata]

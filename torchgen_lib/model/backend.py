"""An out-of-tree backend: which of ATen's operators it serves, and how."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import FunctionSchema, SchemaKind
from torchgen_lib.support.diagnostics import Diagnostic, Location

BACKENDS = (
    *("CPU", "CUDA", "HIP", "HPU", "IPU", "Lazy", "MAIA", "Meta", "MPS", "MTIA", "VE", "XLA", "XPU"),
    *("PrivateUse1", "PrivateUse2", "PrivateUse3"),
)
_FUNCTIONALITIES = ("", "Autograd", "NestedTensor", "Quantized", "Sparse", "SparseCsr")
BACKEND_KEYS: Mapping[str, str] = {
    **{f"{prefix}{backend}": backend for backend in BACKENDS for prefix in _FUNCTIONALITIES},
    **{backend: backend for backend in ("FPGA", "Metal", "Vulkan")},
}
"""The backend of each dispatch key that one can have."""


class BackendKernel(NamedTuple):
    """A kernel that the backend's author writes, or for `full_codegen`, the lazy generator."""

    registration: Registration
    place: Location
    in_class: bool = False
    """Whether it is a static member of the backend's class, with the dispatcher's signature."""
    guarded: bool = True
    """Whether its wrapper checks the arguments' devices and switches to them."""
    from_aten: bool = False
    """Whether it is ATen's own kernel for the operator, which PyTorch declares and defines."""


class CopiedForm(NamedTuple):
    """An in-place or out= form that runs the backend's functional kernel, and copies the results."""

    key: str
    function: NativeFunction
    functional: NativeFunction


class NonNativeNode(NamedTuple):
    """An IR node that stands for no operator."""

    func: FunctionSchema
    opkind: str | None
    properties: tuple[str, ...]
    place: Location


class Backend(NamedTuple):
    name: str
    """Its dispatch key."""
    cpp_namespace: str
    class_name: str
    kernels: tuple[BackendKernel, ...] = ()
    extra_headers: tuple[str, ...] = ()
    use_out_as_primary: bool = False
    full_codegen: Mapping[NativeFunction, Location] = {}
    ir_gen: Mapping[NativeFunction, Location] = {}
    non_native: tuple[NonNativeNode, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()

    def kernel_of(self, f: NativeFunction) -> BackendMetadata | None:
        """On the backend's own key."""
        found = (k.registration for k in self.kernels if k.registration.function is f)
        return next((r.kernel for r in found if r.key == self.name), None)


def copied_forms(backend: Backend, groups: Mapping[NativeFunction, NativeFunctionsGroup]) -> Iterator[CopiedForm]:
    """`groups` has each group by its functional form."""
    served = {(kernel.registration.key, kernel.registration.function) for kernel in backend.kernels}
    for kernel in backend.kernels if not backend.use_out_as_primary else ():
        key, functional = kernel.registration[:2]
        for f in groups[functional].functions if kernel.in_class and functional in groups else ():
            is_copy = f.func.kind in (SchemaKind.inplace, SchemaKind.out) and not f.manual_kernel_registration
            if is_copy and (key, f) not in served:
                yield CopiedForm(key, f, functional)

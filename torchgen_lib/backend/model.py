"""An out-of-tree backend: which of ATen's operators it serves, and how."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.model.aten_exceptions import BACKWARD_OF_COMPOSITE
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
    wrapper_settings: Mapping[str, bool] = {}
    """An overlay's `device_check` and `device_guard`, which take the place of ATen's."""


class CopiedForm(NamedTuple):
    """An in-place or out= form that runs the backend's functional kernel, and copies the results."""

    key: str
    function: NativeFunction
    functional: NativeFunction


class AutogradChoice(NamedTuple):
    """A kernel for the autograd key that runs ATen's decomposition if a derivative is needed, or else the backend's."""

    key: str
    """The key of the backend's kernel, in whose source this is registered."""
    autograd_key: str
    function: NativeFunction
    uses_atens_formula: bool
    """Whether the backend's kernel runs for reverse mode too, since the backend has what ATen's formula calls."""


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


def is_autograd_key(key: str) -> bool:
    return key.startswith("Autograd")


def replaces_decomposition(key: str, f: NativeFunction) -> bool:
    """True if a kernel on this key hides from autograd the calls that give the operator its derivative."""
    affects_tensors = bool(f.func.mutations) or any(result.type.is_tensor_like for result in f.func.returns)
    return f.decomposes and affects_tensors and not is_autograd_key(key)


def autograd_choices(backend: Backend, copies: Sequence[CopiedForm]) -> list[AutogradChoice]:
    served = [(kernel.registration.key, kernel.registration.function) for kernel in backend.kernels]
    served += [(copy.key, copy.function) for copy in copies]
    names = {(key, str(f.func.name)) for key, f in served}
    choices: dict[tuple[str, NativeFunction], AutogradChoice] = {}
    # The backend's own key comes first, since dense and sparse tensors share one autograd key.
    for key, f in sorted(served, key=lambda pair: pair[0] != backend.name):
        autograd_key, name = _autograd_key(key), str(f.func.name)
        if not replaces_decomposition(key, f) or (autograd_key, name) in names:
            continue
        # All devices share the autograd key of nested tensors, and ATen has arranged it for its own nested kernels.
        if key.startswith("NestedTensor") and any("NestedTensor" in own for own in f.dispatch_keys):
            continue
        has_backward = (key, BACKWARD_OF_COMPOSITE.get(name)) in names
        choices.setdefault((autograd_key, f), AutogradChoice(key, autograd_key, f, has_backward))
    return list(choices.values())


def _autograd_key(key: str) -> str:
    if key.startswith("NestedTensor"):
        return "AutogradNestedTensor"
    own = f"Autograd{BACKEND_KEYS[key]}"
    return own if own in BACKEND_KEYS else "AutogradOther"

"""Describes an out-of-tree backend: which of ATen's operators it serves, and how."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.model.aten_exceptions import BACKWARD_OF_COMPOSITE
from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import FunctionSchema, SchemaKind
from torchgen_lib.support.diagnostics import Diagnostic, Location


class BackendKernel(NamedTuple):
    """One kernel of the backend. Its author writes it, unless the operator is under `full_codegen`."""

    registration: Registration
    place: Location
    in_class: bool = False
    """True if the kernel is a static member of the backend's class, with the dispatcher's signature."""
    guarded: bool = True
    """True if the kernel's wrapper gets a device check and a device guard."""
    from_aten: bool = False
    """True if this is ATen's own kernel for the operator, which PyTorch declares and defines."""
    wrapper_settings: Mapping[str, bool] = {}
    """An overlay's `device_check` and `device_guard`, which take the place of ATen's."""

    @property
    def key(self) -> str:
        return self.registration.key

    @property
    def function(self) -> NativeFunction:
        return self.registration.function


class CopiedForm(NamedTuple):
    """An in-place or out= form that runs the backend's functional kernel, and copies the results."""

    key: str
    function: NativeFunction
    functional: NativeFunction


class AutogradChoice(NamedTuple):
    """A generated kernel on the autograd key, for an operator that ATen decomposes and the backend implements.

    For each call it chooses: ATen's decomposition if a derivative is needed, and otherwise the backend's kernel.
    """

    key: str
    """The dispatch key of the backend's kernel. That key's source file registers the choice."""
    autograd_key: str
    function: NativeFunction
    uses_atens_formula: bool
    """True if the backend implements the operator that ATen's formula calls. Reverse mode then uses its kernel too."""


class NonNativeNode(NamedTuple):
    """A lazy backend's IR node that stands for no operator."""

    func: FunctionSchema
    opkind: str | None
    properties: tuple[str, ...]
    place: Location


class Backend(NamedTuple):
    """A backend's file and its overlays, loaded. The fields are named like the keys of the file."""

    name: str
    """The backend's own dispatch key, such as `XLA`."""
    cpp_namespace: str
    class_name: str
    kernels: tuple[BackendKernel, ...] = ()
    extra_headers: tuple[str, ...] = ()
    """The headers for the generated files to include, each with its quotes or brackets."""
    use_out_as_primary: bool = False
    full_codegen: Mapping[NativeFunction, Location] = {}
    ir_gen: Mapping[NativeFunction, Location] = {}
    non_native: tuple[NonNativeNode, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()

    def kernel_of(self, f: NativeFunction) -> BackendMetadata | None:
        """Returns the operator's kernel on the backend's own dispatch key, or None if it has none there."""
        for kernel in self.kernels:
            registration = kernel.registration
            if registration.function is f and registration.key == self.name:
                return registration.kernel
        return None


def copied_forms(backend: Backend, groups: Sequence[NativeFunctionsGroup]) -> list[CopiedForm]:
    """Returns the in-place and out= forms that the backend does not list, but whose functional form it does."""
    if backend.use_out_as_primary:
        return []
    group_by_functional = {group.functional: group for group in groups}
    served = {(kernel.key, kernel.function) for kernel in backend.kernels}
    copies = []
    for kernel in backend.kernels:
        group = group_by_functional.get(kernel.function)
        if group is None or not kernel.in_class:
            continue
        for form in group.functions:
            is_inplace_or_out = form.func.kind in (SchemaKind.inplace, SchemaKind.out)
            if is_inplace_or_out and not form.manual_kernel_registration and (kernel.key, form) not in served:
                copies.append(CopiedForm(kernel.key, form, kernel.function))
    return copies


def is_autograd_key(key: str) -> bool:
    return key.startswith("Autograd")


def replaces_decomposition(key: str, f: NativeFunction) -> bool:
    """True if a kernel on this key hides from autograd the calls that give the operator its derivative."""
    if not f.decomposes or is_autograd_key(key):
        return False
    return bool(f.func.mutations) or any(result.type.is_tensor_like for result in f.func.returns)


def autograd_choices(backend: Backend, copies: Sequence[CopiedForm]) -> list[AutogradChoice]:
    """Returns an `AutogradChoice` for each operator whose decomposition one of the backend's kernels would hide."""
    served = [(kernel.key, kernel.function) for kernel in backend.kernels]
    served += [(copy.key, copy.function) for copy in copies]
    served_names = {(key, str(f.func.name)) for key, f in served}
    # Dense and sparse tensors share one autograd key, which takes one choice. The backend's own key has priority.
    on_own_key = [(key, f) for key, f in served if key == backend.name]
    on_other_keys = [(key, f) for key, f in served if key != backend.name]

    choices: dict[tuple[str, NativeFunction], AutogradChoice] = {}
    for key, f in on_own_key + on_other_keys:
        if not replaces_decomposition(key, f):
            continue
        autograd_key = _autograd_key(key)
        name = str(f.func.name)
        if (autograd_key, name) in served_names:
            continue
        # All devices share one autograd key for nested tensors. Leave it alone if ATen has nested kernels there.
        if key.startswith("NestedTensor") and any("NestedTensor" in aten_key for aten_key in f.dispatch_keys):
            continue
        has_backward = (key, BACKWARD_OF_COMPOSITE.get(name)) in served_names
        choices.setdefault((autograd_key, f), AutogradChoice(key, autograd_key, f, has_backward))
    return list(choices.values())


def _autograd_key(key: str) -> str:
    """Returns the key on which autograd sees the tensors of a dispatch key: `SparseXLA` gives `AutogradXLA`."""
    if key.startswith("NestedTensor"):
        return "AutogradNestedTensor"
    own_key = f"Autograd{BACKEND_KEYS[key]}"
    return own_key if own_key in BACKEND_KEYS else "AutogradOther"

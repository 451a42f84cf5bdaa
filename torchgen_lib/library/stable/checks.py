"""Finds what a library declares that the stable ABI cannot carry. PyTorch would notice most of it only at the call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from torchgen_lib.library.model import returns_a_view
from torchgen_lib.library.stable.abi import minor_version
from torchgen_lib.library.stable.glue import takes_tensor_lists
from torchgen_lib.library.stable.signatures import BASE_TYPES
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import EXPLICIT, EXPLICIT_NON_FUNCTIONAL, IMPLICIT, META
from torchgen_lib.model.operator import Forms, NativeFunction, fault_at
from torchgen_lib.model.types import Type
from torchgen_lib.support.diagnostics import Diagnostic

# The devices are those that `torch::stable::Device` can name.
_KEYS = ("CPU", "CUDA", "MPS", "PrivateUse1", "XPU", EXPLICIT, EXPLICIT_NON_FUNCTIONAL, IMPLICIT)
_INSTEAD_OF_TYPE = {
    "Scalar": "use `float`, `int` or a tensor",
    "complex": "use two `float`s or a tensor",
    "SymBool": "use `bool`",
    "DeviceIndex": "use `int`",
    "None": "write `-> ()` for an operator that returns nothing",
}
_PLAIN_KERNEL = "name a kernel under `dispatch`, and describe its `results`"


def stable_faults(families: Iterable[Forms], stable_abi: str) -> Iterator[Diagnostic]:
    """Yields the faults of these operators. A derived form would only repeat those of the entry that it comes from."""
    for forms in families:
        declared = [f for f in forms.values() if not f.generated]
        structured = [f for f in declared if f.structured]
        if structured:
            yield _structured_fault(structured[0])
            continue
        for f in declared:
            yield from _type_faults(f, stable_abi)
            yield from _kernel_faults(f)


def _structured_fault(out: NativeFunction) -> Diagnostic:
    if out.ufunc_inner_loop:
        return fault_at(out, "a ufunc needs TensorIterator, which the stable ABI does not have", _PLAIN_KERNEL)
    message = "a structured operator needs ATen's meta classes, which the stable ABI does not have"
    return fault_at(out, message, f"{_PLAIN_KERNEL}; `autogen` gives the in-place and out= forms")


def _type_faults(f: NativeFunction, stable_abi: str) -> Iterator[Diagnostic]:
    values = [(f"the argument `{a.type} {a.schema_name}`", a.type) for a in f.func.arguments]
    values += [(f"a result of the type `{r.type}`", r.type) for r in f.func.returns]
    for value, type in values:
        help = _why_not_carried(type, stable_abi)
        if help:
            yield fault_at(f, f"the stable ABI of torch {stable_abi} cannot carry {value}", help)


def _why_not_carried(type: Type, stable_abi: str) -> str | None:
    """Returns what to do about a type that cannot be carried, or None for one that can."""
    if type.base == "Generator" and minor_version(stable_abi) < (2, 13):
        return "a `Generator` needs the stable ABI of torch 2.13 or later"
    if type.base not in BASE_TYPES:
        return _INSTEAD_OF_TYPE.get(type.base, f"it carries {', '.join(BASE_TYPES)}, and optionals and lists of them")
    if type.holds_tensors and not type.is_tensor_like:
        return "pass tensors as `Tensor`, `Tensor?`, `Tensor[]` or `Tensor?[]`"
    return None


def _kernel_faults(f: NativeFunction) -> Iterator[Diagnostic]:
    for key in f.dispatch_keys:
        if key == META:
            message = "a Meta kernel would fix every shape that it reads, since the stable ABI has no symbolic sizes"
            yield fault_at(f, message, "describe the operator's `results` instead")
        elif key not in _KEYS:
            help = f"it can have kernels for {', '.join(_KEYS)}"
            yield fault_at(f, f"a library for the stable ABI cannot have a kernel for {key}", help)
    if f.decomposes and takes_tensor_lists(f):
        # The glue copies the list for any other kernel, but nothing can come before this one.
        message = f"PyTorch would empty the caller's list of tensors as it passes that to a stable {IMPLICIT} kernel"
        yield fault_at(f, message, _PLAIN_KERNEL)
    if returns_a_view(f) and takes_formulas(f):
        message = "the stable ABI cannot tie a kernel's result to the tensor that it views"
        yield fault_at(f, message, f"give '{f.func.name}' only a {IMPLICIT} kernel, which calls PyTorch's views")

"""Checks the rules between the keys of one entry. Each value has been checked alone by then."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from torchgen_lib.load.entry import Entry
from torchgen_lib.load.yaml.node import Fault
from torchgen_lib.model.dispatch import DISPATCH_KEYS, EXPLICIT_NON_FUNCTIONAL, IMPLICIT, IMPLICIT_NESTED, META
from torchgen_lib.model.operator import ATEN, RANDOM_TAG, NativeFunction
from torchgen_lib.model.types import TENSOR
from torchgen_lib.support.diagnostics import did_you_mean

_UFUNC_ARGUMENT_TYPES = ("Tensor", "Scalar", "int", "float", "bool")


def entry_faults(entry: Entry, tags: Collection[str]) -> Iterator[Fault]:
    """Yields every fault of the entry. `tags` are those that the tags file defines."""
    f = entry.function
    if "method" in f.variants:
        yield from _method_faults(entry)
    if f.structured:
        yield from _structured_faults(entry)
    elif f.precomputed or f.structured_inherits or f.ufunc_inner_loop:
        for key in ("precomputed", "structured_inherits", "ufunc_inner_loop"):
            if getattr(f, key):
                yield entry.fault(key, f"`{key}` needs `structured: True`")
    if f.structured_delegate is not None:
        yield from _delegate_faults(entry)
    if f.is_structured_variant:
        yield from _structured_variant_faults(entry)
    if f.decomposes and "dispatch" not in entry.fields and _is_factory(f):
        help = "add `dispatch:` with a CompositeExplicitAutograd kernel, so that tensor subclasses see the call"
        yield entry.fault("func", f"'{entry.name}' makes a new tensor, and should not decompose", help)
    if f.manual_kernel_registration and "dispatch" in entry.fields:
        yield entry.fault("dispatch", "`dispatch` has no effect with `manual_kernel_registration`")
    if f.use_const_ref_for_mutable_tensors and f.func.out:
        yield entry.fault("use_const_ref_for_mutable_tensors", "out arguments are always `Tensor &`")
    for name in f.cpp_no_default_args:
        defaulted = [a.name for a in f.func.arguments if a.default is not None]
        if name not in defaulted:
            message = f"'{name}' is not an argument with a default"
            yield entry.fault("cpp_no_default_args", message, did_you_mean(name, defaulted))
    if RANDOM_TAG in tags and RANDOM_TAG not in f.tags and "Generator" in [a.type.base for a in f.func.inputs]:
        message = f"an operator that takes a Generator needs the tag {RANDOM_TAG}"
        yield entry.fault("tags", message, "without it, a compiler may merge two calls into one")


def _is_factory(f: NativeFunction) -> bool:
    """True for an operator of ATen that makes a new tensor, as `zeros`, `new_zeros` and `zeros_like` do."""
    if f.namespace != ATEN:
        return False
    name = f.func.name.name
    if name.startswith("new_") or name.endswith("_like"):
        return True
    return bool(f.func.tensor_options) and not f.func.tensors


def _method_faults(entry: Entry) -> Iterator[Fault]:
    f = entry.function
    self_argument = f.func.self_argument
    if self_argument is None or self_argument.type != TENSOR:
        help = "rename one, or remove `method`"
        yield entry.fault("variants", "a method needs a positional argument `Tensor self`", help)
    if f.func.out:
        yield entry.fault("variants", "an out= operator cannot be a method", "write `variants: function`")
    if f.python_module is not None:
        yield entry.fault("python_module", "an operator in a Python module cannot be a method")


def _structured_variant_faults(entry: Entry) -> Iterator[Fault]:
    """Yields the faults that any form of a structured operator can have."""
    f = entry.function
    if not f.device_guard:
        yield entry.fault("device_guard", "a structured operator always guards the device")
    if f.manual_kernel_registration:
        yield entry.fault("manual_kernel_registration", "a structured operator's kernels are registered for it")
    if f.func.tensor_options:
        yield entry.fault("func", "a structured operator cannot take dtype, layout, device and pin_memory")
    for a in f.func.positional:
        is_output = a.name == "self" and f.func.name.inplace
        if a.is_write and not is_output:
            yield entry.fault("func", f"a structured operator writes only its outputs, not '{a.name}'")
            break


def _delegate_faults(entry: Entry) -> Iterator[Fault]:
    """Yields the faults of an entry with `structured_delegate`."""
    if entry.function.func.out:
        yield entry.fault("structured_delegate", "an out= operator cannot delegate", "write `structured: True`")
    for key in entry.kernels:
        if DISPATCH_KEYS[key].structured:
            help = f"name the {key} kernel in the entry of {entry.function.structured_delegate}"
            yield entry.fault("dispatch", f"{key} is served by the structured delegate", help)


def _structured_faults(entry: Entry) -> Iterator[Fault]:
    """Yields the faults of an entry with `structured: True`."""
    f = entry.function
    if not f.func.out:
        yield entry.fault("structured", "only an out= operator is structured", "write `structured_delegate: NAME.out`")
    elif any(a.type != TENSOR for a in f.func.out):
        yield entry.fault("structured", "the out arguments of a structured operator must be plain tensors")
    for key in (META, EXPLICIT_NON_FUNCTIONAL, IMPLICIT, IMPLICIT_NESTED):
        if key in entry.kernels:
            yield entry.fault("dispatch", f"a structured operator cannot have a {key} kernel of its own")
    if f.precomputed:
        yield from _precomputed_faults(entry)
    if f.ufunc_inner_loop:
        yield from _ufunc_faults(entry)


def _precomputed_faults(entry: Entry) -> Iterator[Fault]:
    f = entry.function
    kept = [a.name for a in f.func.inputs]
    for item in f.precomputed:
        if item.replaces in kept:
            kept.remove(item.replaces)
        elif item.replaces is not None:
            message = f"'{item.replaces}' is not an input that is left to replace"
            yield entry.fault("precomputed", message, did_you_mean(item.replaces, kept))
    parameters = set(kept) | {a.name for a in f.func.out}
    for item in f.precomputed:
        for value in item.values:
            if value.name in parameters:
                yield entry.fault("precomputed", f"the kernel would have two parameters named '{value.name}'")
            parameters.add(value.name)


def _ufunc_faults(entry: Entry) -> Iterator[Fault]:
    f = entry.function
    key = "ufunc_inner_loop"
    tensors = [a for a in f.func.inputs if a.type == TENSOR]
    dtypes_by_kind = {loop.kind: loop.dtypes for loop in f.ufunc_inner_loop}
    if f.structured_inherits != "TensorIteratorBase":
        yield entry.fault(key, "a ufunc needs `structured_inherits: TensorIteratorBase`")
    if len(f.func.out) > 1 or not tensors or f.precomputed:
        yield entry.fault(key, "a ufunc has tensor inputs, one output, and nothing precomputed")
    for argument in f.func.inputs:
        if argument.type.text not in _UFUNC_ARGUMENT_TYPES:
            help = f"its arguments are {', '.join(_UFUNC_ARGUMENT_TYPES)}"
            yield entry.fault(key, f"a ufunc cannot take `{argument.type} {argument.name}`", help)
    for kind in ("CUDAFunctorOnSelf", "CUDAFunctorOnOther"):
        if kind in dtypes_by_kind and len(tensors) != 2:
            yield entry.fault(key, f"{kind} is for operators with two tensor inputs")
    vector_only = set(dtypes_by_kind.get("CPUVector", ()))
    for kind in ("Generic", "ScalarOnly", "CPUScalar"):
        vector_only -= set(dtypes_by_kind.get(kind, ()))
    if vector_only:
        yield entry.fault(key, f"CPUVector needs a scalar loop for {', '.join(sorted(vector_only))} too")

"""The kernels of the key `autocast`. One function serves every device; its logic is in `detail/autocast.h`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import prepend
from torchgen_lib.emit.text import function, in_namespace, paragraphs, tuple_parts
from torchgen_lib.library.model import is_unaliased, pure_form, registered_forms
from torchgen_lib.library.replaceable import replaceable_block
from torchgen_lib.model.autocast import Autocast
from torchgen_lib.model.operator import Forms, NativeFunction
from torchgen_lib.model.schema import Argument, FunctionSchema

_DEVICES = ("CPU", "CUDA", "HPU", "IPU", "MAIA", "MPS", "MTIA", "PrivateUse1", "XLA", "XPU")
AUTOCAST_KEYS = tuple(f"Autocast{device}" for device in _DEVICES)


class AutocastKernel(NamedTuple):
    """An operator's kernel on the autocast keys."""

    function: NativeFunction
    source: NativeFunction
    """The form whose `autocast` applies. If that has none, the kernel only turns autocast off for what it calls."""


def autocast_kernels(forms: Forms) -> list[AutocastKernel]:
    """Returns a family's kernels. As in PyTorch, the in-place and out= forms of a cast operator are not cast."""
    declared = [f for f in forms.values() if f.autocast]
    if not declared:
        return []
    kernels = []
    for f in registered_forms(forms):
        # A derived functional form stands for the form that writes, so it casts the same arguments.
        is_stand_in = f.generated and f is pure_form(forms)
        kernels.append(AutocastKernel(f, declared[0] if is_stand_in else f))
    return kernels


def cast_arguments(func: FunctionSchema, policy: Autocast) -> list[Argument]:
    """Returns the arguments that are cast. A copy of one that is written or viewed would not be the caller's tensor."""
    return [a for a in func.tensor_holders if is_unaliased(func, a) and a.schema_name not in policy.keep]


def headers(kernels: Sequence[AutocastKernel]) -> list[str]:
    """Returns the headers that the kernels need."""
    return ["torchgen_lib/detail/autocast.h"] if kernels else []


def definitions(kernels: Sequence[AutocastKernel]) -> str:
    """Returns the kernels and their registration."""
    if not kernels:
        return ""
    namespace = kernels[0].function.namespace
    parts = [_definition(kernel) for kernel in kernels]
    callables = {kernel.function: f"&{_name(kernel.function)}" for kernel in kernels}
    parts += [replaceable_block(namespace, key, callables) for key in AUTOCAST_KEYS]
    return in_namespace(namespace, in_namespace("", paragraphs(parts)))


def _name(f: NativeFunction) -> str:
    return f"wrapper_Autocast_{f.func.name.identifier}"


def _definition(kernel: AutocastKernel) -> str:
    f, source = kernel
    policy = source.autocast
    signature = dispatcher_signature(f)
    keys, autocast, dtype, result = (signature.local(name) for name in ("keys", "autocast", "dtype", "result"))
    statements = [f"const torchgen_lib::Autocast {autocast}({keys});"]
    handle = f"torchgen_lib::handle<::{operator_struct(f)}>()"
    call = f"{handle}.redispatch({', '.join([f'{autocast}.remaining_keys()', *signature.names])})"
    if policy:
        cast = [a.name for a in cast_arguments(source.func, policy)]
        statements.append(f"const auto {dtype} = {_dtype(source.func, policy, autocast)};")
        arguments = [f"{autocast}.cast({name}, {dtype})" if name in cast else name for name in signature.names]
        casts_nothing = f"{autocast}.casts_nothing({dtype}, {', '.join(cast)})"
        call = f"{casts_nothing}\n      ? {call}\n      : {handle}.call({', '.join(arguments)})"

    if policy and policy.results_like:
        [like] = [a for a in f.func.arguments if a.schema_name == policy.results_like]
        statements.append(f"auto {result} = {call};")
        # A stand-in returns the new values of the written arguments last, and those keep their dtypes.
        results = f.func.returns if f is source else source.func.new_results
        for declared, value in zip(results, tuple_parts(result, len(f.func.returns)), strict=False):
            if declared.type.holds_tensors and not declared.annotation:
                statements.append(f"torchgen_lib::cast_result_like({value}, {like.name});")
        statements.append(f"return {result};")
    else:
        statements.append(f"return {call};")
    parameters = prepend(f"c10::DispatchKeySet {keys}", signature.plain)
    return function(f"{signature.returns} {_name(f)}({parameters})", statements)


def _dtype(func: FunctionSchema, policy: Autocast, autocast: str) -> str:
    if policy.inputs == "float32":
        return "at::kFloat"
    if policy.inputs == "lower_precision":
        return f"{autocast}.lower_precision()"
    # A written tensor counts too, so that the others are widened to match it.
    names = [a.name for a in func.tensor_holders if a.schema_name not in policy.keep]
    return f"{autocast}.widest({', '.join(names)})"

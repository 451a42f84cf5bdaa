"""ATen's overloads, and which of them are forms of one operation: functional, in-place, out=, mutable, view copy."""

import functools
from collections import defaultdict

import torch
from torch._ops import OpOverload

_TENSOR_OPTIONS = {"dtype", "layout", "device", "pin_memory"}


def forms(overload: OpOverload) -> list[OpOverload]:
    return _families()[_family(overload)]


def inputs(overload: OpOverload) -> list[torch.Argument]:
    return [argument for argument in overload._schema.arguments if not argument.is_out]


def outs(overload: OpOverload) -> list[torch.Argument]:
    return [argument for argument in overload._schema.arguments if argument.is_out]


def writes_inputs_and_outs(overload: OpOverload) -> bool:
    return bool(outs(overload)) and any(argument.is_write for argument in inputs(overload))


def is_functional(overload: OpOverload) -> bool:
    return not overload._schema.is_mutable


def has_kernel(overload: OpOverload, key: str) -> bool:
    return torch._C._dispatch_has_kernel_for_dispatch_key(overload.name(), key)


def find(name: str) -> OpOverload:
    packet, _, overload = name.removeprefix("aten::").partition(".")
    return getattr(getattr(torch.ops.aten, packet), overload or "default")


@functools.cache
def _families() -> dict[tuple, list[OpOverload]]:
    families = defaultdict(list)
    for name in sorted(torch._C._dispatch_get_all_op_names()):
        if name.startswith("aten::") and torch._C._dispatch_has_kernel(name):
            families[_family(find(name))].append(find(name))
    return families


def _family(overload: OpOverload) -> tuple:
    name = overload._schema.name
    if name.endswith("__"):
        root = name.replace("::__i", "::__")
    else:
        root = name.removesuffix("_").removesuffix("_functional").removesuffix("_copy")
    arguments = inputs(overload)
    if {argument.name for argument in arguments} >= _TENSOR_OPTIONS:
        # The out= form takes these from `out`.
        arguments = [argument for argument in arguments if argument.name not in _TENSOR_OPTIONS]
    return root, *((argument.name, str(argument.real_type)) for argument in arguments)

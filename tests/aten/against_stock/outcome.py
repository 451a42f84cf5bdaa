"""Describes what a call did, as text that is equal in two processes exactly when the calls agree."""

import copy
import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch

# What was looked at ("result[0]", "args[1] after", "raised") and what was seen there.
Outcome = dict[str, str]

_SOURCE_LOCATION = re.compile(r"""["']?[\w./+~-]+\.(?:cpp|h|py)["']?:\s?\d+""")
_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
# numpy lacks these types. Each widens without loss.
_WIDER = {torch.bfloat16: torch.float32, torch.complex32: torch.complex64}
_NUMPY_MAX_DIMS = 32
_SPARSE_PARTS = {
    torch.sparse_coo: ("_indices", "_values"),
    torch.sparse_csr: ("crow_indices", "col_indices", "values"),
    torch.sparse_bsr: ("crow_indices", "col_indices", "values"),
    torch.sparse_csc: ("ccol_indices", "row_indices", "values"),
    torch.sparse_bsc: ("ccol_indices", "row_indices", "values"),
}


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)

    def fresh(self) -> "Call":
        """The same call on copies of the arguments, which keep their strides and the storage they share."""
        # deepcopy fails on compressed sparse tensors, so it is told that they are copied already.
        copied = {id(tensor): tensor.clone() for tensor in self.tensors().values() if tensor.layout in _SPARSE_PARTS}
        args, kwargs = copy.deepcopy((self.args, self.kwargs), copied)
        return replace(self, args=args, kwargs=kwargs)

    def tensors(self) -> dict[str, torch.Tensor]:
        named = [*_leaves("args", self.args), *(leaf for item in self.kwargs.items() for leaf in _leaves(*item))]
        return {name: value for name, value in named if isinstance(value, torch.Tensor)}


def observe(call: Call) -> tuple[Outcome, Any]:
    """Makes the call. Returns its outcome and its result, which is None if it raised."""
    arguments = call.tensors()
    outcome = {name: describe(tensor) for name, tensor in arguments.items()}
    try:
        result = call.function(*call.args, **call.kwargs)
    except Exception as error:
        return {**outcome, "raised": describe_error(error)}, None
    for name, value in _leaves("result", result):
        outcome[name] = describe(value) + _relation(value, arguments)
    for name, tensor in arguments.items():
        if (after := describe(tensor)) != outcome[name]:
            outcome[f"{name} after"] = after
    return outcome, result


def describe(value: Any) -> str:
    if not isinstance(value, torch.Tensor):
        return _ADDRESS.sub("ADDRESS", repr(value))
    if value.is_nested:
        return f"nested ({'; '.join(map(describe, value.detach().unbind()))})"
    if value.is_mkldnn:
        return f"mkldnn {describe(value.detach().to_dense())}"
    kind = f"{str(value.dtype).removeprefix('torch.')}{list(value.shape)}"
    if value.layout in _SPARSE_PARTS:
        parts = (describe(getattr(value, part)()) for part in _SPARSE_PARTS[value.layout])
        return f"{kind} {value.layout} ({'; '.join(parts)})"
    # Neither of these has memory to read.
    values = "on meta" if value.is_meta else "zero tensor" if value._is_zerotensor() else _values(value)
    return f"{kind} strides {list(value.stride())}+{value.storage_offset()} {values}"


def describe_error(error: Exception) -> str:
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {without_places(first_line)}"


def without_places(message: str) -> str:
    """Takes out the addresses and the places in source files, which differ between builds."""
    return _ADDRESS.sub("ADDRESS", _SOURCE_LOCATION.sub("SOURCE", message))


def _values(tensor: torch.Tensor) -> str:
    """A digest of every bit of every element, then the first few for the reader."""
    if tensor.dtype in _WIDER:
        tensor = tensor.to(_WIDER[tensor.dtype])
    elif tensor.is_floating_point() and tensor.element_size() == 1:
        tensor = tensor.view(torch.uint8)
    if tensor.dim() > _NUMPY_MAX_DIMS:
        tensor = tensor.squeeze()
    # numpy does the gathering, so that a fault in the kernels under test cannot hide itself here.
    # Tensor.numpy() would not do: it forbids resizing the storage from then on.
    flat = np.from_dlpack(tensor.detach().resolve_conj().resolve_neg()).flatten()
    if flat.dtype.kind in "fc":
        # The sign and payload of a NaN depend on the order in which the compiler put two operands.
        reals = flat.view(flat.real.dtype)
        reals[np.isnan(reals)] = np.nan
    return f"#{hashlib.sha256(flat.data).hexdigest()[:16]} starts {flat[:3].tolist()}"


def _relation(value: Any, arguments: dict[str, torch.Tensor]) -> str:
    if not isinstance(value, torch.Tensor):
        return ""
    same = [f" is {name}" for name, tensor in arguments.items() if tensor is value]
    views = (f" aliases {name}" for name, tensor in arguments.items() if torch._C._is_alias_of(value, tensor))
    return "".join(same or views)


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | tuple) and value:
        for index, item in enumerate(value):
            yield from _leaves(f"{name}[{index}]", item)
    else:
        yield name, value

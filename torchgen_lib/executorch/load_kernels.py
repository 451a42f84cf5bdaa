"""Reads an ExecuTorch entry's `kernels`, with its `type_alias` and `dim_order_alias`.

    type_alias: {T0: [Float, Int]}
    dim_order_alias: {D0: [0, 1]}
    kernels:
      - arg_meta: {self: [T0, D0], out: [T0, D0]}
        kernel_name: add_2d

Each combination of the aliases' values gives one *kernel key*, by which the runtime chooses the kernel.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from torchgen_lib.executorch.model import DEFAULT_KEY, DTYPE_CODES, kernel_key
from torchgen_lib.load.kernels import kernel_named
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import (
    all_among,
    as_list,
    as_mapping,
    as_words,
    both,
    check_keys,
    each,
    expected,
    together,
)
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.support.diagnostics import did_you_mean

T = TypeVar("T")

KERNEL_NAMESPACE = "at"
_KERNEL_KEYS = ("arg_meta", "kernel_name")
_MOST_KEYS = 4096
_ARG_META = "lines such as `self: [T0, D0]`, or null"

Warn = Callable[[Fault], None]


class _KernelEntry(NamedTuple):
    """One item of `kernels`."""

    kernel: BackendMetadata
    kernel_name: Node
    arg_meta: Node | None
    """The tensors that the kernel is for, or None for the default kernel."""


class _TensorAliases(NamedTuple):
    """One line of `arg_meta`, such as `[T0, D0]`."""

    dtype: str
    dim_order: str


def check_kernels(fields: Mapping[str, Node]) -> None:
    """Raises those faults of an entry's `kernels` that do not depend on the operator's schema."""
    if "kernels" in fields:
        together(lambda: _Aliases(fields), lambda: each(_read_kernel_entry, _kernel_nodes(fields)))


def read_kernels(fields: Mapping[str, Node], func: FunctionSchema, warn: Warn) -> dict[str, BackendMetadata]:
    """Returns an entry's kernels by their kernel keys. Raises the faults of all its kernels together."""
    aliases = _Aliases(fields)
    kernels: dict[str, BackendMetadata] = {}

    def add(node: Node) -> None:
        entry = _read_kernel_entry(node)
        keys = aliases.kernel_keys(entry.arg_meta, func) if entry.arg_meta else [DEFAULT_KEY]
        for key in keys:
            if key in kernels:
                what = f"a kernel for {key}" if entry.arg_meta else "a default kernel"
                raise Fault(entry.kernel_name, f"this operator has {what} already", f"it is '{kernels[key].kernel}'")
            kernels[key] = entry.kernel
        if entry.arg_meta:
            _warn_of_missing_tensors(entry.arg_meta, func, warn)

    each(add, _kernel_nodes(fields))
    return kernels


def has_specialised_kernel(fields: Mapping[str, Node]) -> bool:
    """True if one of the entry's kernels has an `arg_meta`."""
    if "kernels" not in fields:
        return False
    return any(_read_kernel_entry(node).arg_meta for node in _kernel_nodes(fields))


def _kernel_nodes(fields: Mapping[str, Node]) -> list[Node]:
    return as_list(fields["kernels"], "a list of entries with `arg_meta` and `kernel_name`")


def _read_kernel_entry(node: Node) -> _KernelEntry:
    fields = as_mapping(node, "an entry with `arg_meta` and `kernel_name`")
    if "kernel_name" not in fields:
        check_keys(fields, _KERNEL_KEYS)
        raise Fault(node, "this kernel has no 'kernel_name'", "if that is on the next line, remove the `-` before it")
    name = fields["kernel_name"]
    _, kernel = both(lambda: check_keys(fields, _KERNEL_KEYS), lambda: kernel_named(name, KERNEL_NAMESPACE))
    is_default = "arg_meta" not in fields or fields["arg_meta"].value is None
    return _KernelEntry(kernel, name, None if is_default else fields["arg_meta"])


def _warn_of_missing_tensors(arg_meta: Node, func: FunctionSchema, warn: Warn) -> None:
    """Warns if `arg_meta` leaves out a tensor. The key that a program looks up has every tensor of the call."""
    if absent := _missing_tensors(as_mapping(arg_meta, _ARG_META), func):
        message = f"`arg_meta` lacks {', '.join(absent)}, so it does not match the calls of '{func.name}'"
        warn(Fault(key_of(arg_meta), message, "give a line for each tensor argument"))


def _missing_tensors(lines: Mapping[str, Node], func: FunctionSchema) -> list[str]:
    """Returns the names of the plain `Tensor` arguments that have no line in `arg_meta`."""
    return [a.name for a in func.arguments if a.type.text == "Tensor" and a.name not in lines]


class _Aliases:
    """The values of an entry's `type_alias` and `dim_order_alias`. The constructor raises their faults."""

    def __init__(self, fields: Mapping[str, Node]) -> None:
        type_lines = {}
        if "type_alias" in fields:
            type_lines = as_mapping(fields["type_alias"], "lines such as `T0: [Float, Int]`")
        order_lines = {}
        if "dim_order_alias" in fields:
            order_lines = as_mapping(fields["dim_order_alias"], "lines such as `D0: [0, 1]`")
        self._dtypes, self._orders = both(
            lambda: _read_values(_dtypes, type_lines), lambda: _read_values(_dim_orders, order_lines)
        )

    def kernel_keys(self, arg_meta: Node, func: FunctionSchema) -> list[str]:
        """Returns the distinct kernel keys for every combination of the values of the aliases that `arg_meta` uses."""
        lines = as_mapping(arg_meta, _ARG_META)
        tensors = _read_values(self._read_tensor, lines)
        dtypes = {tensor.dtype: self._dtypes[tensor.dtype] for tensor in tensors.values()}
        orders = {tensor.dim_order: self._orders[tensor.dim_order] for tensor in tensors.values()}
        sizes = [len(values) for values in dtypes.values()] + [len(values) for values in orders.values()]
        count = math.prod(sizes)
        if not lines or not 0 < count <= _MOST_KEYS:
            raise Fault(key_of(arg_meta), f"`arg_meta` must give between 1 and {_MOST_KEYS} combinations")

        sequences = _tensor_sequences(lines, func)
        keys = []
        for dtype_of, order_of in itertools.product(_combinations(dtypes), _combinations(orders)):
            metas = {name: (dtype_of[tensor.dtype], order_of[tensor.dim_order]) for name, tensor in tensors.items()}
            for names in sequences:
                keys.append(kernel_key([metas[name] for name in names]))
        return list(dict.fromkeys(keys))

    def _read_tensor(self, line: Node) -> _TensorAliases:
        words = as_words(line)
        if len(words) != 2:
            raise expected(line, "a type alias and a dimension order alias, as in [T0, D0]")
        dtype, order = words
        both(lambda: dtype.among(self._dtypes, "type alias"), lambda: order.among(self._orders, "order alias"))
        return _TensorAliases(dtype.text, order.text)


def _read_values(read: Callable[[Node], T], lines: Mapping[str, Node]) -> dict[str, T]:
    """Returns the mapping with each value read, or raises the faults of all values together."""
    return dict(zip(lines, each(read, lines.values()), strict=True))


def _combinations(aliases: Mapping[str, list[T]]) -> list[dict[str, T]]:
    """Returns each way to give every alias one of its values."""
    return [dict(zip(aliases, values, strict=True)) for values in itertools.product(*aliases.values())]


def _tensor_sequences(lines: Mapping[str, Node], func: FunctionSchema) -> list[list[str]]:
    """Returns the sequences of tensor names from which kernel keys are made.

    The runtime's key has the tensors in the schema's order, without lists of tensors, and then a returned tensor again.
    In any other order, a key could be that of a call with other dtypes.
    """
    arguments = [a.name for a in func.arguments if a.type.is_tensor_like]
    if extra := [name for name in lines if name not in arguments]:
        if _missing_tensors(lines, func):
            message = f"'{func.name}' has no tensor argument named '{extra[0]}'"
            raise Fault(key_of(lines[extra[0]]), message, did_you_mean(extra[0], arguments))
        # `arg_meta` names every tensor argument and more, so it is taken to spell out the whole key, in order.
        return [list(lines)]

    named = [a.name for a in func.arguments if a.name in lines and not a.type.is_list]
    if len(func.returns) == 1 and func.returns[0].is_write:
        returned = func.mutations[0].name
        if returned in named:
            return [named, [*named, returned]]
    return [named]


def _dtypes(node: Node) -> list[str]:
    return all_among(as_words(node), DTYPE_CODES, "dtype")


def _dim_orders(node: Node) -> list[list[int]]:
    """Returns the values of an order alias. It has one order or, as in ExecuTorch's manual, a list of them."""
    items = node.value
    if isinstance(items, list) and items and all(isinstance(item.value, list) for item in items):
        return [_dim_order(item) for item in items]
    return [_dim_order(node)]


def _dim_order(node: Node) -> list[int]:
    dims = [word.text for word in as_words(node)]
    if set(dims) != {str(dim) for dim in range(len(dims))}:
        raise Fault(key_of(node), "a dimension order has each of 0, 1, 2 and so on once, as in [0, 2, 3, 1]")
    return [int(dim) for dim in dims]

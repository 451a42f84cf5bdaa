"""Reads `kernels`, with its `type_alias` and `dim_order_alias`."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from torchgen_lib.executorch.model import DEFAULT_KEY, DTYPE_CODES, kernel_key
from torchgen_lib.load.kernels import kernel_named
from torchgen_lib.load.yaml.document import Fault, Node, key_of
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


def check_kernels(fields: Mapping[str, Node]) -> None:
    """Raises the faults that do not depend on the operator's schema."""
    if "kernels" in fields:
        together(lambda: _Aliases(fields), lambda: each(_kernel_entry, _kernel_nodes(fields)))


def read_kernels(fields: Mapping[str, Node], func: FunctionSchema, warn: Warn) -> dict[str, BackendMetadata]:
    aliases = _Aliases(fields)
    kernels: dict[str, BackendMetadata] = {}

    def add(node: Node) -> None:
        entry, kernel = _kernel_entry(node)
        is_default = _is_default(entry)
        for key in dict.fromkeys([DEFAULT_KEY] if is_default else aliases.keys_of(entry["arg_meta"], func)):
            if key in kernels:
                what = "a default kernel" if is_default else f"a kernel for {key}"
                raise Fault(entry["kernel_name"], f"this operator has {what} already", f"it is '{kernels[key].kernel}'")
            kernels[key] = kernel
        if not is_default:
            _warn_if_partial(entry["arg_meta"], func, warn)

    each(add, _kernel_nodes(fields))
    return kernels


def has_specialised_kernel(fields: Mapping[str, Node]) -> bool:
    entries = [_kernel_entry(node)[0] for node in _kernel_nodes(fields)] if "kernels" in fields else []
    return not all(map(_is_default, entries))


def _is_default(entry: Mapping[str, Node]) -> bool:
    return "arg_meta" not in entry or entry["arg_meta"].value is None


def _kernel_nodes(fields: Mapping[str, Node]) -> list[Node]:
    return as_list(fields["kernels"], "a list of entries with `arg_meta` and `kernel_name`")


def _kernel_entry(node: Node) -> tuple[dict[str, Node], BackendMetadata]:
    entry = as_mapping(node, "an entry with `arg_meta` and `kernel_name`")
    if "kernel_name" not in entry:
        check_keys(entry, _KERNEL_KEYS)
        raise Fault(node, "this kernel has no 'kernel_name'", "if that is on the next line, remove the `-` before it")
    _, kernel = both(
        lambda: check_keys(entry, _KERNEL_KEYS), lambda: kernel_named(entry["kernel_name"], KERNEL_NAMESPACE)
    )
    return entry, kernel


def _warn_if_partial(arg_meta: Node, func: FunctionSchema, warn: Warn) -> None:
    """A program's key has every tensor of the call."""
    lines = as_mapping(arg_meta, _ARG_META)
    if absent := [a.name for a in func.arguments if a.type.text == "Tensor" and a.name not in lines]:
        message = f"`arg_meta` lacks {', '.join(absent)}, so it does not match the calls of '{func.name}'"
        warn(Fault(key_of(arg_meta), message, "give a line for each tensor argument"))


class _Aliases:
    def __init__(self, fields: Mapping[str, Node]) -> None:
        types, orders = (
            as_mapping(fields[key], "lines such as " + example) if key in fields else {}
            for key, example in (("type_alias", "`T0: [Float, Int]`"), ("dim_order_alias", "`D0: [0, 1]`"))
        )
        self._dtypes, self._orders = both(
            lambda: _read_values(lambda node: all_among(as_words(node), DTYPE_CODES, "dtype"), types),
            lambda: _read_values(_dim_orders, orders),
        )

    def keys_of(self, node: Node, func: FunctionSchema) -> Iterator[str]:
        lines = as_mapping(node, _ARG_META)
        tensors = _read_values(self._tensor, lines)
        types = {alias: self._dtypes[alias] for alias, _ in tensors.values()}
        orders = {alias: self._orders[alias] for _, alias in tensors.values()}
        count = math.prod(map(len, types.values())) * math.prod(map(len, orders.values()))
        if not lines or not 0 < count <= _MOST_KEYS:
            raise Fault(key_of(node), f"`arg_meta` must give between 1 and {_MOST_KEYS} combinations")
        sequences = _tensor_orders(lines, func)
        for dtype_of, order_of in itertools.product(_choices(types), _choices(orders)):
            metas = {name: (dtype_of[type], order_of[order]) for name, (type, order) in tensors.items()}
            yield from (kernel_key([metas[name] for name in names]) for names in sequences)

    def _tensor(self, line: Node) -> tuple[str, str]:
        words = as_words(line)
        if len(words) != 2:
            raise expected(line, "a type alias and a dimension order alias, as in [T0, D0]")
        return both(
            lambda: words[0].among(self._dtypes, "type alias"), lambda: words[1].among(self._orders, "order alias")
        )


def _read_values(read: Callable[[Node], T], lines: Mapping[str, Node]) -> dict[str, T]:
    return dict(zip(lines, each(read, lines.values()), strict=True))


def _choices(aliases: Mapping[str, list[T]]) -> list[dict[str, T]]:
    """Each way to give every alias one of its values."""
    return [dict(zip(aliases, values, strict=True)) for values in itertools.product(*aliases.values())]


def _tensor_orders(lines: Mapping[str, Node], func: FunctionSchema) -> list[list[str]]:
    """The runtime's key has the tensors in the schema's order, without lists of them, and then a returned one again.

    In any other order, a key could be that of a call with other dtypes. A file that names more than the arguments has
    spelt the key out itself.
    """
    arguments = [a.name for a in func.arguments if a.type.is_tensor_like]
    extra = [name for name in lines if name not in arguments]
    if extra and not all(a.name in lines for a in func.arguments if a.type.text == "Tensor"):
        message = f"'{func.name}' has no tensor argument named '{extra[0]}'"
        raise Fault(key_of(lines[extra[0]]), message, did_you_mean(extra[0], arguments))
    if extra:
        return [list(lines)]
    named = [a.name for a in func.arguments if a.name in lines and not a.type.is_list]
    returned = [func.mutations[0].name] if len(func.returns) == 1 and func.returns[0].is_write else []
    return [named, named + [name for name in returned if name in named]]


def _dim_orders(node: Node) -> list[list[int]]:
    """One order, or as ExecuTorch's manual writes it, a list of them."""
    items = node.value if isinstance(node.value, list) else []
    return list(map(_dim_order, items if items and all(isinstance(item.value, list) for item in items) else [node]))


def _dim_order(node: Node) -> list[int]:
    words = as_words(node)
    if sorted(word.text for word in words) != sorted(map(str, range(len(words)))):
        raise Fault(key_of(node), "a dimension order has each of 0, 1, 2 and so on once, as in [0, 2, 3, 1]")
    return [int(word.text) for word in words]

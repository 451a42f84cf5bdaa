"""Registers the generated kernels for Meta, autograd, vmap and autocast, for which a library may have its own."""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.emit.text import library_block
from torchgen_lib.model.operator import NativeFunction


def replaceable_block(namespace: str, key: str, callables: Mapping[NativeFunction, str]) -> str:
    """Returns the C++ that registers these generated kernels. The source must include `detail/replaceable.h`."""
    return library_block(namespace, key, callables)

"""Registers the generated kernels in whose place a library may have its own, such as those for Meta and autograd."""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.emit.text import function, impl_lines
from torchgen_lib.model.operator import NativeFunction


def replaceable_block(namespace: str, key: str, callables: Mapping[NativeFunction, str]) -> str:
    """Returns the C++ that registers these generated kernels. The source must include `detail/replaceable.h`."""
    if not callables:
        return ""
    return function(f"TORCHGEN_LIB_REPLACEABLE_IMPL({namespace}, {key}, m)", impl_lines(callables))

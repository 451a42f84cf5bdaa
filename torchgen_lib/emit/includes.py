"""The paths by which generated headers are included."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.model.dispatch import COMPOSITE_KEYS
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import StaticRoute

INCLUDE_PREFIX = "ATen/"


def operator_header(root: str, suffix: str = "") -> str:
    """Returns the path of a per-operator header: `ATen/ops/add_ops.h` for the root name `add` and the suffix `_ops`."""
    return f"{INCLUDE_PREFIX}ops/{root}{suffix}.h"


def direct_suffix(key: str) -> str:
    """Returns the suffix of the per-operator headers that declare a key's direct API: `_cpu_dispatch` for CPU."""
    return f"_{direct_namespace(key)}_dispatch"


def headers_of(functions: Iterable[NativeFunction], suffix: str) -> list[str]:
    """Returns these operators' per-operator headers with this suffix, each once, sorted by root name."""
    roots = {f.func.name.root for f in functions}
    return [operator_header(root, suffix) for root in sorted(roots)]


def static_includes(routes: Iterable[StaticRoute | None]) -> list[str]:
    """Returns the per-operator headers that declare what these routes call, sorted. A None is skipped."""
    headers = set()
    for route in routes:
        if route is None:
            continue
        for key in route.keys:
            headers.add(operator_header(route.function.root_name, direct_suffix(key)))
    return sorted(headers)


def static_umbrellas(backends: Sequence[str]) -> list[str]:
    """Returns the headers, such as `ATen/CPUFunctions.h`, that declare all that static dispatch can call.

    With no backends the build has no static dispatch, and needs none.
    """
    if not backends:
        return []
    return [f"{INCLUDE_PREFIX}{key}Functions.h" for key in (*backends, *COMPOSITE_KEYS)]


def for_rocm(header: str) -> str:
    """Returns a header's path in a ROCm build: `c10/hip/HIPGuard.h` for `c10/cuda/CUDAGuard.h`."""
    if "/cuda/" not in header:
        return header
    return header.replace("/cuda/", "/hip/").replace("CUDA", "HIP")

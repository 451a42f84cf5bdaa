"""The paths by which generated headers are included."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.model.dispatch import COMPOSITE_KEYS
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import StaticRoute

INCLUDE_PREFIX = "ATen/"


def operator_header(root: str, suffix: str = "") -> str:
    return f"{INCLUDE_PREFIX}ops/{root}{suffix}.h"


def direct_suffix(key: str) -> str:
    return f"_{direct_namespace(key)}_dispatch"


def headers_of(functions: Iterable[NativeFunction], suffix: str) -> list[str]:
    return [operator_header(root, suffix) for root in sorted({f.func.name.root for f in functions})]


def static_includes(routes: Iterable[StaticRoute | None]) -> list[str]:
    return sorted({operator_header(r.function.root_name, direct_suffix(key)) for r in routes if r for key in r.keys})


def static_umbrellas(backends: Sequence[str]) -> list[str]:
    return [f"{INCLUDE_PREFIX}{key}Functions.h" for key in (*backends, *COMPOSITE_KEYS)] if backends else []


def for_rocm(header: str) -> str:
    """PyTorch's ROCm build has a translated copy of each CUDA header."""
    return header.replace("/cuda/", "/hip/").replace("CUDA", "HIP") if "/cuda/" in header else header

"""Which sources exist, which operators each defines, and which headers it includes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from torchgen_lib.emit.backend_select import needs_backend_select
from torchgen_lib.emit.devices import ALLOCATORS, CUDA_HEADERS
from torchgen_lib.model.dispatch import DISPATCH_KEYS, EXPLICIT_NON_FUNCTIONAL
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.registration import Registration, derived_kernels
from torchgen_lib.plan.headers import direct_suffix, operator_header
from torchgen_lib.plan.layout import COMPOSITES, OPERATORS, SCHEMAS, Layout
from torchgen_lib.plan.operator_index import OperatorIndex, registration_root
from torchgen_lib.plan.task import Task
from torchgen_lib.support.sharding import split_into_shards

T = TypeVar("T")


def plan_sources(index: OperatorIndex, layout: Layout) -> Iterator[Task]:
    for key, registrations in index.registrations.items():
        for path, shard in _shards(layout, key, registrations, registration_root):
            yield Task(path, "registrations", shard, _registration_includes(key, shard), key)
        yield from _ufunc_sources(registrations)
    for path, functions in _shards(layout, OPERATORS, index.functions, _root):
        yield Task(path, "operators", functions, _headers_of(functions, "_ops"))
    # One shard holds the library's TORCH_LIBRARY block; the others add to it.
    for number, (path, functions) in enumerate(_shards(layout, SCHEMAS, index.functions, _root)):
        yield Task(path, "schema fragment" if number else "schemas", functions, label=ATEN)
    for path, kernels in _shards(layout, COMPOSITES, derived_kernels(index.operators), lambda k: _root(k.function)):
        yield Task(path, "composites", kernels, _headers_of([k.target for k in kernels], "_ops"))
    factories = [f for f in index.functions if needs_backend_select(f)]
    yield Task("RegisterBackendSelect.cpp", "backend select", factories, _headers_of(factories, "_ops"))
    yield Task("Functions.cpp", "Functions.cpp")
    yield Task("core/TensorMethods.cpp", "TensorMethods.cpp")


def _root(f: NativeFunction) -> str:
    return f.func.name.root


def _shards(layout: Layout, name: str, items: Iterable[T], root: Callable[[T], str]) -> Iterator[tuple[str, list[T]]]:
    return zip(layout.source_paths(name), split_into_shards(items, root, layout.count(name)), strict=True)


def _headers_of(functions: Iterable[NativeFunction], suffix: str) -> list[str]:
    return [operator_header(root, suffix) for root in sorted({_root(f) for f in functions})]


def _registration_includes(key: str, registrations: Sequence[Registration]) -> list[str]:
    structured = [r.function for r in registrations if r.group]
    includes = list(CUDA_HEADERS) if DISPATCH_KEYS[key].accelerator == "CUDA" else []
    if structured:
        includes += [*ALLOCATORS[key].headers, *_headers_of(structured, "_meta")]
    if key == EXPLICIT_NON_FUNCTIONAL:
        includes += _headers_of(structured, "_ops")
    if DISPATCH_KEYS[key].direct_api:
        includes += _headers_of([r.function for r in registrations], direct_suffix(key))
    return includes


def _ufunc_sources(registrations: Iterable[Registration]) -> Iterator[Task]:
    for registration in registrations:
        if not registration.function.ufunc_inner_loop:
            continue
        name = registration.function.func.name.name
        if registration.key == "CPU":
            yield Task(f"UfuncCPU_{name}.cpp", "ufunc CPU", [registration], label=name)
            yield Task(f"UfuncCPUKernel_{name}.cpp", "ufunc CPU loops", [registration], label=name)
        elif registration.key == "CUDA":
            yield Task(f"UfuncCUDA_{name}.cu", "ufunc CUDA", [registration], ["ATen/native/cuda/Loops.cuh"], name)

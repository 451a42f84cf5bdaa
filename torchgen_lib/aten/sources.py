"""Which sources exist, which operators each defines, and which headers it includes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from torchgen_lib.aten.layout import COMPOSITES, FUNCTIONALIZATION, OPERATORS, SCHEMAS
from torchgen_lib.aten.operator_index import OperatorIndex, function_root
from torchgen_lib.aten.options import Options
from torchgen_lib.emit import aot_stubs
from torchgen_lib.emit.backend_select import needs_backend_select
from torchgen_lib.emit.devices import ALLOCATORS, CUDA_HEADERS
from torchgen_lib.emit.functionalize.view_meta import PART_VIEWS
from torchgen_lib.emit.includes import (
    INCLUDE_PREFIX,
    direct_suffix,
    for_rocm,
    headers_of,
    operator_header,
    static_includes,
    static_umbrellas,
)
from torchgen_lib.emit.task import Task
from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.dispatch import DISPATCH_KEYS, EXPLICIT_NON_FUNCTIONAL
from torchgen_lib.model.functionalization import DecomposedView, functionalize_kernels
from torchgen_lib.model.operator import ATEN, NativeFunction, root_of
from torchgen_lib.model.registration import Registration, derived_kernels
from torchgen_lib.support.sharding import split_into_shards

T = TypeVar("T")


def plan_sources(index: OperatorIndex) -> list[Task]:
    families = (_registrations, _ufuncs, _operators, _schemas, _composites, _functionalization, _single_files)
    tasks = [task for family in families for task in family(index)]
    return [t._replace(includes=list(map(for_rocm, t.includes))) for t in tasks] if index.options.rocm else tasks


def _shards(options: Options, name: str, items: Iterable[T], root: Callable[[T], str]) -> Iterator[tuple[str, list[T]]]:
    layout = options.layout
    return zip(layout.source_paths(name), split_into_shards(items, root, layout.count(name)), strict=True)


def _registrations(index: OperatorIndex) -> Iterator[Task]:
    options = index.options
    for key, registrations in index.registrations.items():
        for path, shard in _shards(options, key, _as_asked_for(options, key, registrations), function_root):
            includes = _registration_includes(options, key, shard)
            stubs = _stubs_asked_by(shard, [stub for stub in index.aot_stubs if stub.key == key])
            includes += aot_stubs.HEADERS if stubs else ()
            yield Task(path, "registrations", [*shard, *stubs], includes, key)


def _stubs_asked_by(registrations: Sequence[Registration], stubs: Sequence[AotStub]) -> list[AotStub]:
    return [stub for stub in stubs if any(r.function in stub.served for r in registrations)]


def _as_asked_for(options: Options, key: str, registrations: Iterable[Registration]) -> Iterator[Registration]:
    direct = options.has_direct_api(key)
    for _, f, kernel, group, _, _ in registrations:
        selected = options.selection.has(f) and not options.skip_dispatcher_op_registration
        if selected or direct:
            yield Registration(key, f, kernel, group, selected, direct)


def _registration_includes(options: Options, key: str, registrations: Sequence[Registration]) -> list[str]:
    structured = [r.function for r in registrations if r.group]
    direct = [r.function for r in registrations if r.direct]
    includes = list(CUDA_HEADERS) if DISPATCH_KEYS[key].accelerator == "CUDA" else []
    includes += ALLOCATORS[key].headers if structured else ()
    if not options.per_operator_headers:
        umbrellas = ["Native", *[""] * (key == EXPLICIT_NON_FUNCTIONAL), *[key] * bool(direct)]
        hand_written = [header for header in includes if "/ops/" not in header]
        return hand_written + [f"{INCLUDE_PREFIX}{name}Functions.h" for name in umbrellas]
    includes += headers_of(structured, "_meta")
    includes += headers_of(structured, "_ops") if key == EXPLICIT_NON_FUNCTIONAL else ()
    return includes + headers_of(direct, direct_suffix(key))


def _ufuncs(index: OperatorIndex) -> Iterator[Task]:
    for key in ("CPU", "CUDA"):
        for registration in (r for r in index.registrations.get(key, ()) if r.function.ufunc_inner_loop):
            name = registration.function.func.name.name
            if key == "CPU":
                yield Task(f"UfuncCPU_{name}.cpp", "ufunc CPU", [registration], label=name)
                yield Task(f"UfuncCPUKernel_{name}.cpp", "ufunc CPU loops", [registration], label=name)
            else:
                yield Task(f"UfuncCUDA_{name}.cu", "ufunc CUDA", [registration], ["ATen/native/cuda/Loops.cuh"], name)


def _operators(index: OperatorIndex) -> Iterator[Task]:
    backends = index.options.static_dispatch_backends
    for path, functions in _shards(index.options, OPERATORS, index.functions, root_of):
        routes = [index.static_routes.get(f) for f in functions]
        static = static_includes(routes) if index.options.per_operator_headers else static_umbrellas(backends)
        calls = [route or f for route, f in zip(routes, functions, strict=True)]
        yield Task(path, "operators", calls, headers_of(functions, "_ops") + static)


def _schemas(index: OperatorIndex) -> Iterator[Task]:
    options = index.options
    defined = [f for f in index.functions if options.force_schema_registration or options.selection.has(f)]
    defined = list(map(_with_out_tag, defined)) if options.version.has_out_tag else defined
    shards = _shards(options, SCHEMAS, [] if options.skip_dispatcher_op_registration else defined, root_of)
    # One shard holds the library's TORCH_LIBRARY block; the others add to it.
    for number, (path, functions) in enumerate(shards):
        yield Task(path, "schema fragment" if number else "schemas", functions, label=ATEN)


def _with_out_tag(f: NativeFunction) -> NativeFunction:
    """A derived out= form has the tag even if this tags file does not: a backend compiles against PyTorch's."""
    return replace(f, tags=tuple(sorted((*f.tags, "out")))) if f.generated and f.func.out and "out" not in f.tags else f


def _composites(index: OperatorIndex) -> Iterator[Task]:
    for path, kernels in _shards(index.options, COMPOSITES, derived_kernels(index.operators), function_root):
        yield Task(path, "composites", kernels, headers_of([k.target for k in kernels], "_ops"))


def _functionalization(index: OperatorIndex) -> Iterator[Task]:
    """A selective build has none: a kernel would need forms of its operator that were not selected."""
    options = index.options
    wanted = options.selection.everything
    kernels = functionalize_kernels(index.operators) if wanted else ()
    for path, shard in _shards(options, FUNCTIONALIZATION, kernels, function_root):
        called = [f for kernel in shard if not isinstance(kernel, DecomposedView) for f in kernel]
        yield Task(path, "functionalization", shard, headers_of(called, "_ops"))
    views = index.views if wanted else []
    includes = {*headers_of([f for view in views for f in view], "_ops")}
    if options.version.replays_one_output:
        includes.update(operator_header(root, "_ops") for root in PART_VIEWS if root in index.by_root)
    yield Task("ViewMetaClasses.cpp", "ViewMetaClasses.cpp", views, sorted(includes))


def _single_files(index: OperatorIndex) -> Iterator[Task]:
    factories = [f for f in index.functions if needs_backend_select(f) and index.options.selection.has(f)]
    yield Task("RegisterBackendSelect.cpp", "backend select", factories, headers_of(factories, "_ops"))
    yield Task("Functions.cpp", "Functions.cpp")
    yield Task("core/TensorMethods.cpp", "TensorMethods.cpp")
    yield Task("core/ATenOpList.cpp", "ATenOpList.cpp", index.functions)
    if index.options.version.native_aot_stubs:
        yield Task("NativeAotStubs.cpp", "NativeAotStubs.cpp", index.aot_stubs)

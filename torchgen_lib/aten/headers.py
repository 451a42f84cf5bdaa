"""Which headers exist, and which operators each declares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from torchgen_lib.aten.operator_index import OperatorIndex, by_root, function_root
from torchgen_lib.emit.includes import INCLUDE_PREFIX, direct_suffix, operator_header, static_includes, static_umbrellas
from torchgen_lib.emit.task import Task
from torchgen_lib.emit.vmap import has_plumbing

TAG_ENUM = "core/enum_tag.h"


class HeaderPlan(NamedTuple):
    by_root: dict[str, list[Task]]
    """The headers under `ops/`."""
    core: list[Task]
    """The headers that come with `Tensor`."""
    umbrellas: list[Task]
    """The other headers that cover every operator."""

    @property
    def tasks(self) -> list[Task]:
        return [*(task for tasks in self.by_root.values() for task in tasks), *self.core, *self.umbrellas]


def plan_headers(index: OperatorIndex) -> HeaderPlan:
    methods = [f for f in index.functions if "method" in f.variants]
    if index.options.per_operator_headers:
        per_root, umbrellas = _per_operator(index)
        includes = [operator_header(root, "_ops") for root in dict.fromkeys(f.root_name for f in methods)]
        method_operators = _named("MethodOperators.h", (), includes)
    else:
        per_root, umbrellas = {}, list(_aggregated(index))
        method_operators = _named("MethodOperators.h", methods)
    core = [_named("core/TensorBody.h", methods), method_operators, _named(TAG_ENUM, index.operators.tags)]
    return HeaderPlan(per_root, core, [*umbrellas, *_listings(index)])


def _named(path: str, items: Sequence[Any] = (), includes: Sequence[str] = ()) -> Task:
    """A file of which there is one, so that its output has its name."""
    return Task(path, path.rpartition("/")[2], items, includes)


def _per_operator(index: OperatorIndex) -> tuple[dict[str, list[Task]], list[Task]]:
    per_root = {root: list(_root_headers(index, root)) for root in index.by_root}

    def every(suffix: str) -> list[str]:
        return [operator_header(root, suffix) for root in index.by_root]

    metas = [operator_header(root, "_meta") for root in index.structured_by_root]
    umbrellas = [
        _named("Functions.h", (), every("") + static_umbrellas(index.options.static_dispatch_backends)),
        _named("Operators.h", (), every("_ops")),
        _named("NativeFunctions.h", (), every("_native")),
        Task("NativeMetaFunctions.h", "meta umbrella", every("_meta"), metas),
    ]
    for key in filter(index.options.has_direct_api, index.registrations):
        suffix = direct_suffix(key)
        registered = by_root(index.registrations[key], function_root)
        for root, found in registered.items():
            per_root[root].append(Task(f"ops/{root}{suffix}.h", "direct", [r.function for r in found], label=key))
        umbrellas += _direct_umbrellas(key, (), [operator_header(root, suffix) for root in registered])
    return per_root, umbrellas


def _root_headers(index: OperatorIndex, root: str) -> Iterator[Task]:
    functions = index.by_root[root]
    structured = index.structured_by_root.get(root)
    static = static_includes(index.static_routes.get(f) for f in functions) if index.static_routes else []
    yield Task(f"ops/{root}_ops.h", "operator", functions)
    yield Task(f"ops/{root}.h", "function", functions, [*static, operator_header(root, "_ops")])
    if structured:
        yield Task(f"ops/{root}_meta.h", "meta", structured)
    includes = [operator_header(root, "_meta")] if structured else []
    yield Task(f"ops/{root}_native.h", "native", index.kernels_by_root.get(root, ()), includes)


def _aggregated(index: OperatorIndex) -> Iterator[Task]:
    others = [f for f in index.functions if "method" not in f.variants]
    kernels = [kernel for found in index.kernels_by_root.values() for kernel in found]
    yield _named(
        "Functions.h",
        index.functions,
        [f"{INCLUDE_PREFIX}Operators.h", *static_umbrellas(index.options.static_dispatch_backends)],
    )
    yield _named("Operators.h", others, [f"{INCLUDE_PREFIX}MethodOperators.h"])
    yield _named("NativeFunctions.h", kernels, [f"{INCLUDE_PREFIX}NativeMetaFunctions.h"])
    yield _named("NativeMetaFunctions.h", [group for found in index.structured_by_root.values() for group in found])
    for key in filter(index.options.has_direct_api, index.registrations):
        yield from _direct_umbrellas(key, [r.function for r in sorted(index.registrations[key], key=function_root)], ())


def _direct_umbrellas(key: str, functions: Sequence[Any], includes: Sequence[str]) -> list[Task]:
    body = Task(f"{key}Functions_inl.h", "direct umbrella body", functions, includes, key)
    return [Task(f"{key}Functions.h", "direct umbrella", (), [INCLUDE_PREFIX + body.path], key), body]


def _listings(index: OperatorIndex) -> Iterator[Task]:
    yield _named("RedispatchFunctions.h", index.functions)
    yield _named("RegistrationDeclarations.h", index.functions)
    yield _named("VmapGeneratedPlumbing.h", list(filter(has_plumbing, index.functions)))
    yield _named("core/aten_interned_strings.h", index.functions)
    yield _named("FunctionalInverses.h", index.views)
    yield _named("ViewMetaClasses.h", index.views if index.options.selection.everything else ())
    if index.options.version.native_aot_stubs:
        yield _named("NativeAotStubs.h", index.aot_stubs)

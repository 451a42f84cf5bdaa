"""Which headers exist, and which operators each declares."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.plan.operator_index import OperatorIndex, by_root, registration_root
from torchgen_lib.plan.task import Task

INCLUDE_PREFIX = "ATen/"
TAG_ENUM = "core/enum_tag.h"


class HeaderPlan(NamedTuple):
    by_root: dict[str, list[Task]]
    """The headers under `ops/`."""
    core: list[Task]
    """The headers that come with `Tensor`."""
    umbrellas: list[Task]

    @property
    def tasks(self) -> list[Task]:
        return [*(task for tasks in self.by_root.values() for task in tasks), *self.core, *self.umbrellas]


def operator_header(root: str, suffix: str = "") -> str:
    """As it is included."""
    return f"{INCLUDE_PREFIX}ops/{root}{suffix}.h"


def direct_suffix(key: str) -> str:
    return f"_{direct_namespace(key)}_dispatch"


def plan_headers(index: OperatorIndex) -> HeaderPlan:
    per_root = {root: list(_root_headers(index, root)) for root in index.by_root}
    umbrellas = list(_umbrellas(index))
    for key, registrations in index.registrations.items():
        if DISPATCH_KEYS[key].direct_api:
            registered = by_root(registrations, registration_root)
            for root, found in registered.items():
                path = f"ops/{root}{direct_suffix(key)}.h"
                per_root[root].append(Task(path, "direct", [r.function for r in found], label=key))
            umbrellas += _direct_umbrellas(key, [operator_header(root, direct_suffix(key)) for root in registered])
    return HeaderPlan(per_root, _core(index), umbrellas)


def _root_headers(index: OperatorIndex, root: str) -> Iterator[Task]:
    functions = index.by_root[root]
    structured = index.structured_by_root.get(root)
    yield Task(f"ops/{root}_ops.h", "operator", functions)
    yield Task(f"ops/{root}.h", "function", functions, [operator_header(root, "_ops")])
    if structured:
        yield Task(f"ops/{root}_meta.h", "meta", structured)
    includes = [operator_header(root, "_meta")] if structured else []
    yield Task(f"ops/{root}_native.h", "native", index.kernels_by_root.get(root, ()), includes)


def _umbrellas(index: OperatorIndex) -> Iterator[Task]:
    for name, suffix in (("Functions", ""), ("Operators", "_ops"), ("NativeFunctions", "_native")):
        yield Task(f"{name}.h", f"{name}.h", (), [operator_header(root, suffix) for root in index.by_root], name)
    named, existing = (
        [operator_header(root, "_meta") for root in roots] for roots in (index.by_root, index.structured_by_root)
    )
    yield Task("NativeMetaFunctions.h", "NativeMetaFunctions.h", named, existing)


def _direct_umbrellas(key: str, includes: list[str]) -> list[Task]:
    body = Task(f"{key}Functions_inl.h", "direct umbrella body", (), includes, key)
    return [Task(f"{key}Functions.h", "direct umbrella", (), [INCLUDE_PREFIX + body.path], key), body]


def _core(index: OperatorIndex) -> list[Task]:
    methods = [f for f in index.functions if "method" in f.variants]
    includes = [operator_header(root, "_ops") for root in dict.fromkeys(f.root_name for f in methods)]
    return [
        Task("core/TensorBody.h", "TensorBody.h", methods),
        Task("MethodOperators.h", "MethodOperators.h", (), includes, "MethodOperators"),
        Task(TAG_ENUM, "enum_tag.h", index.operators.tags),
    ]

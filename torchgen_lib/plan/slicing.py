"""Cuts a plan into the units that a build system generates, and compiles, one by one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from torchgen_lib.plan.aten import AtenPlan
from torchgen_lib.plan.headers import INCLUDE_PREFIX, TAG_ENUM, operator_header
from torchgen_lib.plan.layout import HEADERS, Layout
from torchgen_lib.plan.slice_format import Slice
from torchgen_lib.plan.task import Task
from torchgen_lib.support.sharding import split_into_shards

# ATen's templates, and the hand-written headers that they include, include these operators' headers.
_ALWAYS_INCLUDED = ("clone", "empty", "scalar_tensor")
# `ATen/core/enum_tag.h` is hand-written, and forwards to this.
_MOVED = {TAG_ENUM: "torch/headeronly/core/enum_tag.h"}


def cut_into_slices(plan: AtenPlan, layout: Layout) -> dict[str, Slice]:
    """By name. Headers have the paths by which they are included."""
    headers = {(placed := _placed(task)).path: placed for task in plan.headers.tasks}
    core = _closure([*map(_include_path, plan.headers.core), *map(operator_header, _ALWAYS_INCLUDED)], headers)
    slices = {
        "core_headers": Slice(None, list(core.values())),
        "umbrella_headers": Slice(None, list(map(_placed, plan.headers.umbrellas))),
    }
    for number, roots in enumerate(split_into_shards(plan.headers.by_root, str, layout.count(HEADERS))):
        paths = [_include_path(task) for root in roots for task in plan.headers.by_root[root]]
        slices[f"{HEADERS}_{number}"] = Slice(None, [headers[path] for path in paths if path not in core])
    for source in plan.sources:
        name = os.path.splitext(os.path.basename(source.path))[0]
        own = [task for path, task in _closure(source.includes, headers).items() if path not in core]
        slices[name] = Slice(source, own)
    return slices


def _include_path(header: Task) -> str:
    return _MOVED.get(header.path) or INCLUDE_PREFIX + header.path


def _placed(header: Task) -> Task:
    return Task(_include_path(header), *header[1:])


def _closure(includes: Iterable[str], headers: Mapping[str, Task]) -> dict[str, Task]:
    """The generated headers that these includes read, directly or not."""
    found: dict[str, Task] = {}
    pending = list(includes)
    while pending:
        path = pending.pop()
        if path in headers and path not in found:
            found[path] = headers[path]
            pending += headers[path].includes
    return dict(sorted(found.items()))

"""Cuts a plan into the units that a build system generates, and compiles, one by one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from torchgen_lib.aten.headers import TAG_ENUM
from torchgen_lib.aten.layout import HEADERS, Layout
from torchgen_lib.aten.plan import AtenPlan
from torchgen_lib.emit.includes import INCLUDE_PREFIX, operator_header
from torchgen_lib.emit.render import OUTPUTS, template_of
from torchgen_lib.emit.slices import Slice
from torchgen_lib.emit.task import Task
from torchgen_lib.support.sharding import split_into_shards

# The hand-written headers that ATen's templates include, include these operators' headers.
_ALWAYS_INCLUDED = ("empty", "scalar_tensor")
# `ATen/core/enum_tag.h` is hand-written, and forwards to this.
_MOVED = {TAG_ENUM: "torch/headeronly/core/enum_tag.h"}
_INCLUDE = re.compile(r"^#include <(.+)>", re.M)
_WITHOUT_PER_OPERATOR_HEADERS = re.compile(r"^#ifndef AT_PER_OPERATOR_HEADERS$.*?(?:^#e|\Z)", re.M | re.S)


def cut_into_slices(plan: AtenPlan, layout: Layout, template_dir: str) -> dict[str, Slice]:
    """By name. Headers have the paths by which they are included."""
    headers = {(placed := _placed(task)).path: placed for task in plan.headers.tasks}
    core = _closure([*map(_include_path, plan.headers.core), *map(operator_header, _ALWAYS_INCLUDED)], headers)
    slices = {
        "core_headers": Slice(None, list(core.values())),
        "umbrella_headers": Slice(None, list(map(_placed, plan.headers.umbrellas))),
        "Declarations": Slice(plan.declarations, ()),
        # A rule declares this source before it can know whether the version has it.
        "NativeAotStubs": Slice(None, ()),
    }
    for number, roots in enumerate(split_into_shards(plan.headers.by_root, str, layout.count(HEADERS))):
        paths = [_include_path(task) for root in roots for task in plan.headers.by_root[root]]
        tasks = [headers[path] for path in paths if path not in core]
        # Only `<op>_native.h` names kernels. With those apart, renaming one does not recompile `Functions.cpp`.
        slices[f"{HEADERS}_{number}"] = Slice(None, [task for task in tasks if task.output != "native"])
        slices[f"native_{HEADERS}_{number}"] = Slice(None, [task for task in tasks if task.output == "native"])
    in_template = {output: _includes_of(output, template_dir) for output in {task.output for task in plan.sources}}
    for source in plan.sources:
        name = os.path.splitext(os.path.basename(source.path))[0]
        # `Functions.cpp` reads an umbrella header, and is compiled against public header sets.
        read = {} if name == "Functions" else _closure([*source.includes, *in_template[source.output]], headers)
        slices[name] = Slice(source, [task for path, task in read.items() if path not in core])
    return slices


def _includes_of(output: str, template_dir: str) -> list[str]:
    template = template_of(OUTPUTS[output], template_dir).pattern
    return _INCLUDE.findall(_WITHOUT_PER_OPERATOR_HEADERS.sub("", template))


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

"""Declares the meta function of each structured operator: `ops/<root>_meta.h` and `NativeMetaFunctions.h`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.layout import HEADERS_PART
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit import (
    kernels,
    reads,
)
from torchgen_lib.emit.includes import (
    operator_header,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.model.operator import NativeFunctionsGroup

PARTS = (HEADERS_PART,)


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    if index.options.per_operator_headers:
        for root, groups in index.structured_by_root.items():
            yield Task(f"ops/{root}_meta.h", header_of_root, groups, root_name=root)
        includes = [operator_header(root, "_meta") for root in index.structured_by_root]
        yield Task("NativeMetaFunctions.h", umbrella_of_headers, list(index.by_root), includes)
    else:
        all_groups = []
        for groups in index.structured_by_root.values():
            all_groups += groups
        yield Task("NativeMetaFunctions.h", umbrella_of_declarations, all_groups)


@fills_template("NativeMetaFunction.h", reads.KERNELS)
def header_of_root(task: Task[Sequence[NativeFunctionsGroup]]) -> Placeholders:
    return {"meta_function_declarations": kernels.meta_classes(task.content)}


@fills_template("NativeMetaFunctions.h")
def umbrella_of_headers(task: Task[Sequence[str]]) -> Placeholders:
    """Includes the meta header of each root name, as torchgen does.

    Only structured operators have such a header, so the others are included under `__has_include`.
    """
    existing = set(task.includes)
    lines = []
    for root in task.content:
        header = operator_header(root, "_meta")
        if header in existing:
            lines.append(f"#include <{header}>")
        else:
            lines.append(f"#if __has_include(<{header}>)\n#include <{header}>\n#endif")
    return {"NativeMetaFunctions_includes": lines, "NativeMetaFunctions_declarations": ""}


@fills_template("NativeMetaFunctions.h", reads.KERNELS)
def umbrella_of_declarations(task: Task[Sequence[NativeFunctionsGroup]]) -> Placeholders:
    return {"NativeMetaFunctions_includes": "", "NativeMetaFunctions_declarations": kernels.meta_classes(task.content)}

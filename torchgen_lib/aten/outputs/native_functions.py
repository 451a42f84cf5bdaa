"""Declares the kernels that PyTorch's authors write: `ops/<root>_native.h` and `NativeFunctions.h`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchgen_lib.aten.layout import HEADERS_PART
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit import (
    kernels,
    reads,
)
from torchgen_lib.emit.includes import (
    INCLUDE_PREFIX,
    headers_of,
    operator_header,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import TorchVersion

PARTS = (HEADERS_PART,)


class Kernels(NamedTuple):
    """The kernels that one header declares."""

    registrations: Sequence[Registration]
    version: TorchVersion


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    version = index.options.version
    if index.options.per_operator_headers:
        for root in index.by_root:
            # A structured kernel's class derives from that of its meta function.
            includes = [operator_header(root, "_meta")] if root in index.structured_by_root else []
            content = Kernels(index.kernels_by_root.get(root, ()), version)
            yield Task(f"ops/{root}_native.h", header_of_root, content, includes, root)
        yield Task("NativeFunctions.h", umbrella, Kernels((), version), headers_of(index.functions, "_native"))
    else:
        all_kernels = []
        for registrations in index.kernels_by_root.values():
            all_kernels += registrations
        includes = [f"{INCLUDE_PREFIX}NativeMetaFunctions.h"]
        yield Task("NativeFunctions.h", umbrella, Kernels(all_kernels, version), includes)


@fills_template("NativeFunction.h", reads.KERNELS)
def header_of_root(task: Task[Kernels]) -> Placeholders:
    return {"extra_includes": include_lines(task.includes), "native_function_declarations": _declarations(task.content)}


@fills_template("NativeFunctions.h", reads.KERNELS)
def umbrella(task: Task[Kernels]) -> Placeholders:
    return {
        "NativeFunctions_includes": include_lines(task.includes),
        "NativeFunctions_declarations": _declarations(task.content),
    }


def _declarations(content: Kernels) -> str:
    return kernels.declarations(content.registrations, content.version, with_defaults=True)

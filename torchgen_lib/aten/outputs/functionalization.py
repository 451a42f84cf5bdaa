"""Generates `RegisterFunctionalization_N.cpp`, whose kernels replace writes and views with functional operators."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchgen_lib.aten.layout import (
    FUNCTIONALIZATION,
    SOURCES_PART,
)
from torchgen_lib.aten.operator_index import OperatorIndex, function_root
from torchgen_lib.aten.statements import without_last_semicolon
from torchgen_lib.emit import (
    reads,
)
from torchgen_lib.emit.functionalize import source as functionalize
from torchgen_lib.emit.includes import (
    headers_of,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines, paragraphs
from torchgen_lib.model.functionalization import DecomposedView, FunctionalizeKernel, ViewKernel, functionalize_kernels
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.versions import TorchVersion

PARTS = (SOURCES_PART,)


class FunctionalizationShard(NamedTuple):
    """The kernels of one source."""

    kernels: Sequence[FunctionalizeKernel]
    version: TorchVersion


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    options = index.options
    # A selective build gets empty shards, since a kernel would call forms of its operator that are not selected.
    all_kernels = functionalize_kernels(index.operators) if options.selection.everything else ()
    for path, shard in options.layout.shards(FUNCTIONALIZATION, all_kernels, function_root).items():
        called: list[NativeFunction] = []
        for kernel in shard:
            if isinstance(kernel, ViewKernel):
                called += [kernel.function, kernel.view, kernel.view_copy]
            elif not isinstance(kernel, DecomposedView):
                called += [kernel.function, kernel.functional]
        yield Task(path, source, FunctionalizationShard(shard, options.version), headers_of(called, "_ops"))


@fills_template("RegisterFunctionalization.cpp", reads.CPP_TYPES)
def source(task: Task[FunctionalizationShard]) -> Placeholders:
    shard = task.content
    includes = "\n".join(include_lines(task.includes))
    return {
        "ops_headers": paragraphs([includes, functionalize.native_declarations(shard.kernels, shard.version)]),
        "func_definitions": functionalize.definitions(shard.kernels),
        "func_registrations": without_last_semicolon(functionalize.registrations(shard.kernels)),
    }

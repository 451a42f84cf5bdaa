"""Generates `VmapGeneratedPlumbing.h`, which unwraps batched tensors for functorch's hand-written batch rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit import (
    reads,
    vmap,
)
from torchgen_lib.emit.output import AnyTask, Task, fill_own_template, writes_text
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.own_templates import shared_code


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    yield Task("VmapGeneratedPlumbing.h", header, [f for f in index.functions if vmap.has_plumbing(f)])


@writes_text(reads.CPP_TYPES)
def header(task: Task[Sequence[NativeFunction]]) -> str:
    return fill_own_template(
        "aten/VmapGeneratedPlumbing.h",
        batching_scope=shared_code("batching_scope"),
        plumbing=vmap.plumbing(task.content),
    )

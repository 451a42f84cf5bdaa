"""Generates `core/ATenOpList.cpp`, the list by which PyTorch tells its own operators from custom ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.model.operator import NativeFunction


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    yield Task("core/ATenOpList.cpp", source, index.functions)


@fills_template("ATenOpList.cpp")
def source(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    pairs = [f'{{"{f.namespace}::{f.func.name.name}", "{f.func.name.overload_name}"}},' for f in task.content]
    return {"aten_ops": pairs}

"""Generates `core/ATenOpList.cpp`, the list by which PyTorch tells its own operators from custom ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.model.operator import ATEN
from torchgen_lib.model.schema import OperatorName


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    # With only the names, the task is quick to decode from its slice, and stays the same if an argument changes.
    yield Task("core/ATenOpList.cpp", source, [f.func.name for f in index.functions])


@fills_template("ATenOpList.cpp")
def source(task: Task[Sequence[OperatorName]]) -> Placeholders:
    return {"aten_ops": [f'{{"{ATEN}::{name.name}", "{name.overload_name}"}},' for name in task.content]}

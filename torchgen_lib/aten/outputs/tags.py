"""Generates `core/enum_tag.h`, the enum `at::Tag`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.layout import (
    TAG_ENUM,
)
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    yield Task(TAG_ENUM, header, index.operators.tags)


@fills_template("enum_tag.h")
def header(task: Task[Sequence[str]]) -> Placeholders:
    return {"enum_of_valid_tags": ",\n".join(task.content)}

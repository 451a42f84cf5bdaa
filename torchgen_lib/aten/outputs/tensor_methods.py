"""Generates the class `Tensor` with its methods: `core/TensorBody.h` and `core/TensorMethods.cpp`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.layout import (
    TENSOR_BODY,
)
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit import (
    api,
    reads,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.model.operator import NativeFunction


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    yield Task(TENSOR_BODY, header, index.methods)
    yield Task("core/TensorMethods.cpp", source, None)


@fills_template("TensorBody.h", reads.API)
def header(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {
        "tensor_method_declarations": api.method_declarations(task.content),
        "tensor_method_definitions": api.method_definitions(task.content),
    }


@fills_template("TensorMethods.cpp")
def source(task: Task[None]) -> Placeholders:
    """Copies the template, which is all hand-written."""
    return {}

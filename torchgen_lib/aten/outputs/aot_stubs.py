"""Generates `NativeAotStubs.h` and its source, for the versions of PyTorch that have ahead-of-time kernels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit import (
    aot_stubs,
    reads,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.model.aot_stub import AotStub


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    if index.options.version.native_aot_stubs:
        yield Task("NativeAotStubs.h", header, index.aot_stubs)
        yield Task("NativeAotStubs.cpp", source, index.aot_stubs)


@fills_template("NativeAotStubs.h", reads.KERNELS)
def header(task: Task[Sequence[AotStub]]) -> Placeholders:
    return {"native_aot_stub_declarations": aot_stubs.declarations(task.content)}


@fills_template("NativeAotStubs.cpp")
def source(task: Task[Sequence[AotStub]]) -> Placeholders:
    return {"native_aot_stub_definitions": aot_stubs.definitions(task.content)}

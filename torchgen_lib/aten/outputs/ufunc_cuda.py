"""Generates `UfuncCUDA_<name>.cu`, the CUDA kernel of one of ATen's ufuncs."""

from __future__ import annotations

from collections.abc import Iterator

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.ufuncs import Ufunc, class_placeholders, ufuncs_of
from torchgen_lib.emit import (
    reads,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines
from torchgen_lib.emit.ufunc import cuda


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    for ufunc in ufuncs_of(index, "CUDA"):
        yield Task(f"UfuncCUDA_{ufunc.name}.cu", source, ufunc, ["ATen/native/cuda/Loops.cuh"])


@fills_template("UfuncCUDA.cu", reads.UFUNCS)
def source(task: Task[Ufunc]) -> Placeholders:
    ufunc = task.content
    return {
        **class_placeholders(ufunc),
        "cuda_headers": include_lines(task.includes),
        "native_definitions": cuda.kernels(ufunc.group, ufunc.kernel),
    }

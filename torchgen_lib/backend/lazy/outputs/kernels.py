"""Writes one shard of `<backend>NativeFunctions.cpp`: the kernels of the operators under `full_codegen`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema
from torchgen_lib.backend.lazy.kernel_generators import GenLazyNativeFuncDefinition
from torchgen_lib.backend.lazy.support_code import helpers, in_backend_namespace
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, in_namespace
from torchgen_lib.model.operator import NativeFunction


class KernelShard(NamedTuple):
    """The generated kernels of one source file."""

    cpp_namespace: str
    schemas: Mapping[NativeFunction, LazyIrSchema]
    """Each operator, with the node that its kernel builds."""
    generator: GenLazyNativeFuncDefinition
    own_includes: Sequence[str]
    """The backend's headers and the generated ones to include, with their quotes or brackets."""


@writes_text()
def kernels_source(task: Task[KernelShard]) -> str:
    """Returns the helpers that make meta tensors, then a kernel for each operator."""
    shard = task.content
    parts = [in_namespace("", helpers("meta"))]
    for f, schema in shard.schemas.items():
        parts.append(shard.generator(f, schema))
    return file_text(task.path, task.includes, shard.own_includes, in_backend_namespace(shard.cpp_namespace, parts))

"""Writes `Functions.h`, which has a function such as `torch::executor::aten::add_outf` for each selected operator."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, schema_comment
from torchgen_lib.emit.writer import Writer
from torchgen_lib.executorch.model import DEFAULT_KEY, EtOperator
from torchgen_lib.executorch.namespaces import namespace_blocks
from torchgen_lib.executorch.outputs.kernel_declarations import KERNELS_HEADER
from torchgen_lib.executorch.signatures import (
    EXECUTOR_NAMESPACE,
    api_name,
    kernel_call,
    kernel_signature,
    with_context,
)


class SelectedOperators(NamedTuple):
    """The operators that the library registers, each with only its selected kernels."""

    operators: Sequence[EtOperator]
    aten_mode: bool


@writes_text()
def functions_header(task: Task[SelectedOperators]) -> str:
    """Returns an inline function for each operator that has a default kernel. The function calls that kernel."""
    definitions: dict[str, list[str]] = {}
    for operator in task.content.operators:
        if DEFAULT_KEY in operator.kernels:
            namespace = f"{EXECUTOR_NAMESPACE}::{operator.function.namespace}"
            definitions.setdefault(namespace, []).append(_function(operator, task.content.aten_mode))
    return file_text(task.path, task.includes, [f'"{KERNELS_HEADER}"'], namespace_blocks(definitions, "\n\n"))


def _function(operator: EtOperator, aten_mode: bool) -> str:
    f = operator.function
    sig = with_context(kernel_signature(f, aten_mode=aten_mode))
    context = sig.names[0]
    out = Writer()
    out.line(schema_comment(f))
    with out.block(f"inline {sig.definition(api_name(f))}"):
        if aten_mode:
            out.line(f"(void){context};")
        out.line(f"return {kernel_call(operator, DEFAULT_KEY, aten_mode=aten_mode, context=context)};")
    return out.text()

"""Writes the headers with a class for each IR node: `LazyIr.h` for operators, and `LazyNonNativeIr.h` for the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema
from torchgen_lib.backend.lazy.node_generators import GenLazyIR, GenTSLazyIR
from torchgen_lib.backend.lazy.support_code import helpers, in_backend_namespace
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, paragraphs

_PREAMBLE = """\
using at::operator<<;

// Stands for an absent operand, so that its position counts in the node's hash.
static const torch::lazy::Value kNullValue = torch::lazy::Value();"""


class NodeClasses(NamedTuple):
    """The nodes of one header."""

    cpp_namespace: str
    schemas: Sequence[LazyIrSchema]
    generator: GenLazyIR
    own_includes: Sequence[str]
    """The backend's headers and the generated ones to include, with their quotes or brackets."""


@writes_text()
def operator_nodes_header(task: Task[NodeClasses]) -> str:
    """Returns `LazyIr.h`: the helpers that all nodes use, then the nodes of `full_codegen` and `ir_gen`."""
    nodes = task.content
    parts = [helpers("nodes")]
    if isinstance(nodes.generator, GenTSLazyIR):
        parts.append(helpers("torchscript"))
    classes = [nodes.generator.gen(schema) for schema in nodes.schemas]
    parts.append(in_backend_namespace(nodes.cpp_namespace, [_PREAMBLE, *classes]))
    return file_text(task.path, task.includes, nodes.own_includes, paragraphs(parts))


@writes_text()
def non_native_nodes_header(task: Task[NodeClasses]) -> str:
    """Returns `LazyNonNativeIr.h`, which has the nodes of `non_native`."""
    nodes = task.content
    classes = [nodes.generator.gen(schema) for schema in nodes.schemas]
    return file_text(task.path, task.includes, nodes.own_includes, in_backend_namespace(nodes.cpp_namespace, classes))

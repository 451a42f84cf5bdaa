"""Writes `RegisterSchema.cpp`, which defines the custom operators in PyTorch, so that a model can be exported."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit import schemas
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, function, paragraphs
from torchgen_lib.executorch.model import EtOperator
from torchgen_lib.executorch.namespaces import by_namespace


@writes_text()
def pytorch_schemas_source(task: Task[Sequence[EtOperator]]) -> str:
    """Returns a `TORCH_LIBRARY_FRAGMENT` block for each namespace."""
    blocks = []
    for namespace, operators in by_namespace(task.content).items():
        definitions = schemas.definitions([operator.function for operator in operators])
        blocks.append(function(f"TORCH_LIBRARY_FRAGMENT({namespace}, m)", definitions))
    return file_text(task.path, task.includes, [], paragraphs(blocks))

"""Generates `RegisterBackendSelect.cpp`, which picks a factory's backend from its dtype, layout and device."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.statements import without_last_semicolon
from torchgen_lib.emit import (
    backend_select,
    reads,
)
from torchgen_lib.emit.includes import (
    headers_of,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines
from torchgen_lib.model.operator import NativeFunction


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    selection = index.options.selection
    factories = [f for f in index.functions if backend_select.needs_backend_select(f) and selection.has(f)]
    yield Task("RegisterBackendSelect.cpp", source, factories, headers_of(factories, "_ops"))


@fills_template("RegisterBackendSelect.cpp", reads.CPP_TYPES)
def source(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {
        "ops_headers": include_lines(task.includes),
        "backend_select_method_definitions": backend_select.definitions(task.content),
        "backend_select_function_registrations": without_last_semicolon(backend_select.registrations(task.content)),
    }

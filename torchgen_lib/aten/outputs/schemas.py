"""Generates `RegisterSchema.cpp`, which tells the dispatcher the schema and the tags of each operator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from torchgen_lib.aten.layout import (
    SCHEMAS,
)
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.statements import without_last_semicolon
from torchgen_lib.emit import (
    schemas,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fill_own_template, fills_template, writes_text
from torchgen_lib.model.operator import ATEN, NativeFunction, root_of


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    options = index.options
    shards = options.layout.shards(SCHEMAS, _defined_functions(index), root_of)
    for number, (path, functions) in enumerate(shards.items()):
        # A namespace can have only one TORCH_LIBRARY block. The other shards add to it with fragments.
        if number == 0:
            yield Task(path, first_source, functions)
        else:
            yield Task(path, fragment_source, functions)


def _defined_functions(index: OperatorIndex) -> list[NativeFunction]:
    options = index.options
    if options.skip_dispatcher_op_registration:
        return []
    functions = [f for f in index.functions if options.force_schema_registration or options.selection.has(f)]
    if options.version.has_out_tag:
        functions = [_with_out_tag(f) for f in functions]
    return functions


def _with_out_tag(f: NativeFunction) -> NativeFunction:
    """Returns the operator with the tag `out` added, if it is a derived out= form.

    A backend's tags file may lack that tag, but PyTorch's C++ has it.
    """
    if f.generated and f.func.out and "out" not in f.tags:
        return replace(f, tags=tuple(sorted((*f.tags, "out"))))
    return f


@fills_template("RegisterSchema.cpp", {"tags"})
def first_source(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {
        "aten_schema_registrations": without_last_semicolon(schemas.definitions(task.content)),
        "schema_registrations": "",
    }


@writes_text({"tags"})
def fragment_source(task: Task[Sequence[NativeFunction]]) -> str:
    return fill_own_template(
        "aten/RegisterSchemaFragment.cpp", namespace=ATEN, definitions=schemas.definitions(task.content)
    )

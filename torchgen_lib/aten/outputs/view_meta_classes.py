"""Generates the classes with which functionalization replays a view or undoes it.

The files are `ViewMetaClasses.h`, `ViewMetaClasses.cpp` and `FunctionalInverses.h`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit import (
    reads,
)
from torchgen_lib.emit.functionalize import view_meta
from torchgen_lib.emit.includes import (
    operator_header,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines
from torchgen_lib.model.functionalization import ViewKernel
from torchgen_lib.model.versions import TorchVersion


class Views(NamedTuple):
    """The views that get a class."""

    views: Sequence[ViewKernel]
    version: TorchVersion


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    options = index.options
    # A selective build has no functionalization, but PyTorch's hand-written inverses still need their declarations.
    views = index.views if options.selection.everything else []
    yield Task("FunctionalInverses.h", inverses_header, index.views)
    yield Task("ViewMetaClasses.h", header, Views(views, options.version))
    yield Task("ViewMetaClasses.cpp", source, Views(views, options.version), _source_includes(index, views))


def _source_includes(index: OperatorIndex, views: Iterable[ViewKernel]) -> list[str]:
    roots: set[str] = set()
    for view in views:
        roots.update([view.function.root_name, view.view.root_name, view.view_copy.root_name])
    if index.options.version.replays_one_output:
        roots.update(root for root in view_meta.PART_VIEWS if root in index.by_root)
    return sorted(operator_header(root, "_ops") for root in roots)


@fills_template("FunctionalInverses.h", reads.CPP_TYPES)
def inverses_header(task: Task[Sequence[ViewKernel]]) -> Placeholders:
    return {"view_inverse_declarations": view_meta.inverse_declarations(task.content)}


@fills_template("ViewMetaClasses.h", reads.CPP_TYPES)
def header(task: Task[Views]) -> Placeholders:
    return {"view_meta_declarations": view_meta.declarations(task.content.views, task.content.version)}


@fills_template("ViewMetaClasses.cpp", reads.CPP_TYPES)
def source(task: Task[Views]) -> Placeholders:
    return {
        "op_headers": include_lines(task.includes),
        "view_meta_implementations": view_meta.definitions(task.content.views, task.content.version),
    }

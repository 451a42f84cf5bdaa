"""Finds the generated files of ATen that have an operator's code."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten.layout import DECLARATIONS, is_header
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.outputs import (
    backend_select,
    composites,
    direct_functions,
    functionalization,
    functions,
    meta_functions,
    native_functions,
    operator_structs,
    registrations,
    schemas,
    ufunc_cpu,
    ufunc_cuda,
    view_meta_classes,
)
from torchgen_lib.aten.plan import plan_tasks
from torchgen_lib.emit.output import AnyTask
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import OperatorName

# The report lists the files of these modules first, in this order.
_FIRST_MODULES = (
    registrations,
    ufunc_cpu,
    ufunc_cuda,
    operator_structs,
    functions,
    meta_functions,
    native_functions,
    direct_functions,
    schemas,
    composites,
    functionalization,
    view_meta_classes,
    backend_select,
)


def files_with_code_of(operators: Sequence[NativeFunction], index: OperatorIndex) -> list[str]:
    """Returns the operators' own headers, then the sources that have their code. Umbrella headers are left out."""
    headers = []
    sources = []
    for task in sorted(plan_tasks(index), key=_place_in_report):
        if not _holds(task.content, operators):
            continue
        if task.root_name:
            headers.append(task.path)
        elif not is_header(task.path) and task.path != DECLARATIONS:
            sources.append(task.path)
    return headers + sources


def _place_in_report(task: AnyTask) -> int:
    for place, module in enumerate(_FIRST_MODULES):
        if task.output.emit.__module__ == module.__name__:
            return place
    return len(_FIRST_MODULES)


def _holds(content: object, operators: Sequence[NativeFunction]) -> bool:
    """True if one of the operators, or its name, is anywhere in a task's content."""
    if isinstance(content, OperatorName):
        return any(content is f.func.name for f in operators)
    if isinstance(content, (list, tuple)):
        return any(_holds(item, operators) for item in content)
    return any(content is f for f in operators)

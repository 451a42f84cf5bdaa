"""Finds the generated files of ATen that have an operator's code."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten import outputs
from torchgen_lib.aten.layout import DECLARATIONS, is_header
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.plan import plan_tasks
from torchgen_lib.emit.output import AnyTask
from torchgen_lib.model.operator import NativeFunction

# The report lists the files of these modules first, in this order.
_FIRST_MODULES = [
    f"{outputs.__name__}.{name}"
    for name in (
        "registrations",
        "ufunc_cpu",
        "ufunc_cuda",
        "operator_structs",
        "functions",
        "meta_functions",
        "native_functions",
        "direct_functions",
        "schemas",
        "composites",
        "functionalization",
        "view_meta_classes",
        "backend_select",
    )
]


def files_with_code_of(functions: Sequence[NativeFunction], index: OperatorIndex) -> list[str]:
    """Returns the operators' own headers, then the sources that have their code. Umbrella headers are left out."""
    headers = []
    sources = []
    for task in sorted(plan_tasks(index), key=_place_in_report):
        if not _holds(task.content, functions):
            continue
        if task.root_name:
            headers.append(task.path)
        elif not is_header(task.path) and task.path != DECLARATIONS:
            sources.append(task.path)
    return headers + sources


def _place_in_report(task: AnyTask) -> int:
    module = task.output.emit.__module__
    return _FIRST_MODULES.index(module) if module in _FIRST_MODULES else len(_FIRST_MODULES)


def _holds(content: object, functions: Sequence[NativeFunction]) -> bool:
    """True if one of the operators is anywhere in a task's content."""
    if isinstance(content, (list, tuple)):
        return any(_holds(item, functions) for item in content)
    return any(content is f for f in functions)

"""Narrows autograd's own headers, such as `Functions.h`, to the nodes, views and factories that one source names.

A class that is kept has the same text as in the whole header, so the sources and all other code agree on it.
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.aten_autograd.layout import FACTORIES_HEADER, NODES_HEADER, VIEW_FUNCS_HEADER
from torchgen_lib.aten_autograd.plan import factories_task, view_funcs_header_task
from torchgen_lib.aten_autograd.view_state import view_func_class
from torchgen_lib.cpp.used_names import UsedNames
from torchgen_lib.emit.output import AnyTask, Task


def narrow_headers(headers: Iterable[AnyTask], used: UsedNames) -> list[AnyTask]:
    """Returns the tasks of these headers, with only what a source with these names needs."""
    narrowed: list[AnyTask] = []
    for header in headers:
        if header.path == NODES_HEADER:
            nodes = [node for node in header.content if node.node in used.words]
            # Sorted, so that moving an entry of derivatives.yaml changes nothing.
            narrowed.append(Task(header.path, header.output, sorted(nodes, key=lambda node: node.node)))
        elif header.path == VIEW_FUNCS_HEADER:
            narrowed.append(view_funcs_header_task([f for f in header.content if view_func_class(f) in used.words]))
        elif header.path == FACTORIES_HEADER:
            # The sources are inside the namespace `torch`, so a call with no scope finds a factory too.
            names = used.functions.get("torch", set()) | used.functions.get("", set())
            names = {name.removesuffix("_symint") for name in names}
            narrowed.append(factories_task([f for f in header.content if f.func.name.cpp_name in names]))
        else:
            narrowed.append(header)
    return narrowed

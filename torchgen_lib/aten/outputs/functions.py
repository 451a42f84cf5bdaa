"""Generates the functions that C++ users call, such as `at::add`.

The files are `ops/<root>.h`, `Functions.h`, `Functions.cpp` and `RedispatchFunctions.h`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit import (
    api,
    reads,
)
from torchgen_lib.emit.includes import (
    INCLUDE_PREFIX,
    headers_of,
    operator_header,
    static_includes,
    static_umbrellas,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines
from torchgen_lib.model.operator import NativeFunction


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    backend_umbrellas = static_umbrellas(index.options.static_dispatch_backends)
    if index.options.per_operator_headers:
        for root, functions in index.by_root.items():
            includes = []
            if index.static_routes:
                includes += static_includes(index.static_routes.get(f) for f in functions)
            includes.append(operator_header(root, "_ops"))
            yield Task(f"ops/{root}.h", header_of_root, functions, includes, root)
        yield Task("Functions.h", umbrella, (), headers_of(index.functions, "") + backend_umbrellas)
    else:
        yield Task("Functions.h", umbrella, index.functions, [f"{INCLUDE_PREFIX}Operators.h", *backend_umbrellas])
    yield Task("Functions.cpp", source, None)
    yield Task("RedispatchFunctions.h", redispatch_header, index.functions)


@fills_template("Function.h", reads.API)
def header_of_root(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {
        "static_dispatch_ops_headers": "",
        "operator_includes": include_lines(task.includes),
        "function_definitions": api.functions(task.content),
    }


@fills_template("Functions.h", reads.API)
def umbrella(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {"Functions_includes": include_lines(task.includes), "Functions_declarations": api.functions(task.content)}


@fills_template("Functions.cpp")
def source(task: Task[None]) -> Placeholders:
    """Copies the template, which is all hand-written."""
    return {}


@fills_template("RedispatchFunctions.h", reads.API)
def redispatch_header(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {"function_redispatch_definitions": api.redispatch_functions(task.content)}

"""Generates the `at::_ops` structs, through which every call enters the dispatcher.

The headers are `ops/<root>_ops.h`, `Operators.h` and `MethodOperators.h`. The sources are `Operators_N.cpp`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.layout import (
    METHOD_OPERATORS,
    OPERATORS,
)
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit import (
    operators,
    reads,
)
from torchgen_lib.emit.includes import (
    INCLUDE_PREFIX,
    headers_of,
    static_includes,
    static_umbrellas,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines
from torchgen_lib.model.operator import NativeFunction, root_of
from torchgen_lib.model.registration import StaticRoute


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    if index.options.per_operator_headers:
        yield from _plan_per_operator_headers(index)
    else:
        functions_only = [f for f in index.functions if "method" not in f.variants]
        yield Task("Operators.h", umbrella, functions_only, [INCLUDE_PREFIX + METHOD_OPERATORS])
        yield Task(METHOD_OPERATORS, method_umbrella, index.methods)
    yield from _plan_sources(index)


def _plan_per_operator_headers(index: OperatorIndex) -> Iterator[AnyTask]:
    for root, functions in index.by_root.items():
        yield Task(f"ops/{root}_ops.h", header_of_root, functions, root_name=root)
    yield Task("Operators.h", umbrella, (), headers_of(index.functions, "_ops"))
    yield Task(METHOD_OPERATORS, method_umbrella, (), headers_of(index.methods, "_ops"))


def _plan_sources(index: OperatorIndex) -> Iterator[AnyTask]:
    options = index.options
    for path, functions in options.layout.shards(OPERATORS, index.functions, root_of).items():
        routes = index.static_routes
        includes = headers_of(functions, "_ops")
        if options.per_operator_headers:
            includes += static_includes(routes.get(f) for f in functions)
        else:
            includes += static_umbrellas(options.static_dispatch_backends)
        calls: list[NativeFunction | StaticRoute] = [routes.get(f, f) for f in functions]
        yield Task(path, source, calls, includes)


@fills_template("Operator.h", reads.CPP_TYPES)
def header_of_root(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {"declarations": operators.declarations(task.content)}


@fills_template("Operators.h", reads.CPP_TYPES)
def umbrella(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {
        "Operators_includes": include_lines(task.includes),
        "Operators_declarations": operators.declarations(task.content),
    }


@fills_template("MethodOperators.h", reads.CPP_TYPES)
def method_umbrella(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {
        "MethodOperators_includes": include_lines(task.includes),
        "MethodOperators_declarations": operators.declarations(task.content),
    }


@fills_template("Operators.cpp", reads.DIRECT_API)
def source(task: Task[Sequence[NativeFunction | StaticRoute]]) -> Placeholders:
    """Defines each struct's `call` and `redispatch`. An operator with a `StaticRoute` bypasses the dispatcher."""
    # The template includes `operator_headers` only under AT_PER_OPERATOR_HEADERS, so the two lists are kept apart.
    own_headers = [header for header in task.includes if header.endswith("_ops.h")]
    backend_headers = [header for header in task.includes if not header.endswith("_ops.h")]
    return {
        "operator_headers": include_lines(own_headers),
        "static_dispatch_extra_headers": include_lines(backend_headers),
        "definitions": operators.definitions(task.content),
    }

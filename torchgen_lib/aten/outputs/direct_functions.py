"""Declares the functions that call one key's kernel without the dispatcher, such as `at::cpu::add`.

For the key CPU, the files are `ops/<root>_cpu_dispatch.h`, `CPUFunctions.h` and `CPUFunctions_inl.h`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchgen_lib.aten.layout import HEADERS_PART
from torchgen_lib.aten.operator_index import OperatorIndex, group_by_root
from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.emit import (
    dispatch,
    reads,
)
from torchgen_lib.emit.includes import (
    INCLUDE_PREFIX,
    direct_suffix,
    headers_of,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import in_namespace, include_lines
from torchgen_lib.model.operator import NativeFunction, root_of
from torchgen_lib.model.versions import TorchVersion

PARTS = (HEADERS_PART,)


class DirectFunctions(NamedTuple):
    """The functions that one header declares for one dispatch key."""

    key: str
    functions: Sequence[NativeFunction]
    version: TorchVersion


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    for key in index.registrations:
        if index.options.has_direct_api(key):
            yield from _plan_key(index, key)


def _plan_key(index: OperatorIndex, key: str) -> Iterator[AnyTask]:
    version = index.options.version
    functions = sorted([registration.function for registration in index.registrations[key]], key=root_of)
    no_functions = DirectFunctions(key, (), version)
    body_path = f"{key}Functions_inl.h"
    yield Task(f"{key}Functions.h", umbrella, no_functions, [INCLUDE_PREFIX + body_path])
    if index.options.per_operator_headers:
        suffix = direct_suffix(key)
        for root, of_root in group_by_root(functions, root_of).items():
            yield Task(f"ops/{root}{suffix}.h", header_of_root, DirectFunctions(key, of_root, version), root_name=root)
        yield Task(body_path, umbrella_body, no_functions, headers_of(functions, suffix))
    else:
        yield Task(body_path, umbrella_body, DirectFunctions(key, functions, version))


@fills_template("DispatchKeyFunction.h", reads.DIRECT_API)
def header_of_root(task: Task[DirectFunctions]) -> Placeholders:
    key, functions, version = task.content
    return {
        "dispatch_namespace": direct_namespace(key),
        "dispatch_namespaced_declarations": dispatch.direct_declarations(key, functions, version),
    }


@fills_template("DispatchKeyFunctions.h")
def umbrella(task: Task[DirectFunctions]) -> Placeholders:
    return {"dispatch_key": task.content.key, "inline_headers": include_lines(task.includes)}


@fills_template("DispatchKeyFunctions_inl.h", reads.DIRECT_API)
def umbrella_body(task: Task[DirectFunctions]) -> Placeholders:
    key, functions, version = task.content
    namespace = direct_namespace(key)
    declarations = "\n".join(dispatch.direct_declarations(key, functions, version))
    if declarations:
        declarations = in_namespace(f"{functions[0].cpp_namespace}::{namespace}", declarations)
    return {
        "dispatch_namespace": namespace,
        "DispatchKeyFunctions_inl_includes": include_lines(task.includes),
        "dispatch_namespaced_declarations": declarations,
    }

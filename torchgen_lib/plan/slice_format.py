"""Slices as JSON: what one shard's text depends on, and nothing else.

The same content gives the same bytes, with no line numbers, comments or paths of inputs. A slice is read
by the generator that wrote it, in the same build, so the format is free to change.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.functionalization import DecomposedView, MutationKernel, ViewKernel
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup, Precomputed
from torchgen_lib.model.registration import DerivedKernel, Registration, StaticRoute
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.schema_parser import parse_argument, parse_schema
from torchgen_lib.model.ufunc import UfuncInnerLoop
from torchgen_lib.model.versions import VERSIONS, TorchVersion
from torchgen_lib.plan.render import OUTPUTS
from torchgen_lib.plan.task import Task

_RECORDS = {
    record.__name__: record
    for record in (
        *(BackendMetadata, NativeFunctionsGroup, Precomputed, UfuncInnerLoop),
        *(DecomposedView, DerivedKernel, MutationKernel, Registration, StaticRoute, ViewKernel),
    )
}


class Slice(NamedTuple):
    source: Task | None
    headers: Sequence[Task]
    """The source's own header set, or a part of the public headers."""


def encode_slice(piece: Slice, version: TorchVersion) -> str:
    source = _encode_tasks([piece.source] if piece.source else [])
    content = {"version": version.name, "source": source, "headers": _encode_tasks(piece.headers)}
    return json.dumps(content, separators=(",", ":"))


def decode_slice(data: bytes, part: str) -> tuple[list[Task], TorchVersion]:
    """The tasks of the slice's `source` or `headers`."""
    content = json.loads(data)
    functions = [_decode_function(*fields) for fields in content[part]["functions"]]
    tasks = [
        Task(path, output, _decode(items, functions), includes, label)
        for path, output, items, includes, label in content[part]["tasks"]
    ]
    return tasks, VERSIONS[content["version"]]


def _encode_tasks(tasks: Sequence[Task]) -> dict[str, object]:
    numbers: dict[tuple[NativeFunction, frozenset[str]], int] = {}
    encoded = []
    for task in tasks:
        reads = OUTPUTS[task.output].reads
        encoded.append((task.path, task.output, _encode(task.items, reads, numbers), task.includes, task.label))
    return {"functions": [_encode_function(*key) for key in numbers], "tasks": encoded}


@cache
def _encode_function(f: NativeFunction, reads: frozenset[str]) -> tuple[str, str, dict[str, object]]:
    values = ((name, getattr(f, name)) for name in _in_order(reads))
    return f.namespace, str(f.func), {n: _encode(v, reads, {}) for n, v in values if v != getattr(NativeFunction, n)}


@cache
def _in_order(names: frozenset[str]) -> list[str]:
    return sorted(names)


def _encode(value: Any, reads: frozenset[str], numbers: dict[tuple[NativeFunction, frozenset[str]], int]) -> object:
    """An operator becomes its number in `numbers`, and a record an object whose one key is its class."""
    kind = type(value)
    if kind is NativeFunction:
        return {"": numbers.setdefault((value, reads), len(numbers))}
    if not isinstance(value, (tuple, list)):
        return value
    if kind is Argument:
        return {"Argument": str(value)}
    items = [_encode(item, reads, numbers) for item in value]
    return items if kind in (tuple, list) else {kind.__name__: items}


def _decode_function(namespace: str, schema: str, fields: dict[str, Any]) -> NativeFunction:
    return NativeFunction(namespace, parse_schema(schema), **{name: _decode(v, ()) for name, v in fields.items()})


def _decode(value: Any, functions: Sequence[NativeFunction]) -> Any:
    if isinstance(value, list):
        return tuple([_decode(item, functions) for item in value])
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if not kind:
        return functions[content]
    return parse_argument(content) if kind == "Argument" else _RECORDS[kind](*_decode(content, functions))

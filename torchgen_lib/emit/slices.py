"""Slices as JSON: what one shard's text depends on, and nothing else.

The same content gives the same bytes, with no line numbers, comments or paths of inputs. A slice is read
by the generator that wrote it, in the same build, so the format is free to change.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from torchgen_lib.emit.render import OUTPUTS
from torchgen_lib.emit.task import Task
from torchgen_lib.library.model import BatchKernel, PointwiseShape, WrittenShape
from torchgen_lib.library.outputs.operators import OperatorSource
from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.derivative import AutogradKernel, DifferentiabilityInfo, Gradient, Tangent
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.functionalization import DecomposedView, MutationKernel, ViewKernel
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup, Precomputed
from torchgen_lib.model.registration import DerivedKernel, Registration, StaticRoute
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.schema_parser import parse_argument, parse_schema
from torchgen_lib.model.ufunc import UfuncInnerLoop
from torchgen_lib.model.versions import VERSIONS, TorchVersion

_RECORDS = {
    record.__name__: record
    for record in (
        *(AotStub, BackendMetadata, NativeFunctionsGroup, Precomputed, UfuncInnerLoop),
        *(DecomposedView, DerivedKernel, MutationKernel, Registration, StaticRoute, ViewKernel),
        *(AutogradKernel, DifferentiabilityInfo, Gradient, Tangent),
        *(BatchKernel, OperatorSource, PointwiseShape, WrittenShape),
    )
}
_SCALARS = frozenset((str, bool, int, type(None)))
_DEFAULTS = {name: getattr(NativeFunction, name) for name in sorted({n for o in OUTPUTS.values() for n in o.reads})}
# The slices of one batch share most of their operators.
_parse_schema = cache(parse_schema)


class Slice(NamedTuple):
    source: Task | None
    headers: Sequence[Task]
    """The source's own header set, or a part of the public headers."""


def encode_slice(piece: Slice, version: TorchVersion) -> str:
    source = _encode_tasks([piece.source] if piece.source else [])
    content = {"version": version.name, "source": source, "headers": _encode_tasks(piece.headers)}
    return json.dumps(content, separators=(",", ":"), check_circular=False)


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
    """Each operator is written once, with the fields that any of its tasks reads."""
    numbers: dict[NativeFunction, int] = {}
    fields: list[frozenset[str]] = []

    def number(f: NativeFunction) -> int:
        found = numbers.setdefault(f, len(fields))
        if found == len(fields):
            fields.append(reads)
        elif not reads <= fields[found]:
            fields[found] |= reads
        return found

    encoded = []
    for task in tasks:
        reads = OUTPUTS[task.output].reads
        encoded.append((task.path, task.output, _encode(task.items, number), task.includes, task.label))
    return {"functions": list(map(_encode_function, numbers, fields)), "tasks": encoded}


@cache
def _encode_function(f: NativeFunction, reads: frozenset[str]) -> tuple[str, str, dict[str, object]]:
    schema, fields = _encode_whole(f)
    return f.namespace, schema, {name: value for name, value in fields if name in reads}


@cache
def _encode_whole(f: NativeFunction) -> tuple[str, list[tuple[str, object]]]:
    """The schema, and the few fields that some output reads and that differ from their defaults."""
    values = ((name, value) for name, default in _DEFAULTS.items() if (value := getattr(f, name)) != default)
    return str(f.func), [(name, _encode(value, _no_operator)) for name, value in values]


def _no_operator(f: NativeFunction) -> int:
    raise TypeError(f"a field of an operator holds another, {f.func.name}")


def _encode(value: Any, number: Callable[[NativeFunction], int]) -> object:
    """An operator becomes its `number`, and a record an object whose one key is its class."""
    kind = type(value)
    if kind is NativeFunction:
        return {"": number(value)}
    if not isinstance(value, (tuple, list)):
        return value
    if kind is Argument:
        return {"Argument": str(value)}
    items = [item if type(item) in _SCALARS else _encode(item, number) for item in value]
    return items if kind in (tuple, list) else {kind.__name__: items}


def _decode_function(namespace: str, schema: str, fields: dict[str, Any]) -> NativeFunction:
    return NativeFunction(namespace, _parse_schema(schema), **{name: _decode(v, ()) for name, v in fields.items()})


def _decode(value: Any, functions: Sequence[NativeFunction]) -> Any:
    if isinstance(value, list):
        return tuple([_decode(item, functions) for item in value])
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if not kind:
        return functions[content]
    return parse_argument(content) if kind == "Argument" else _RECORDS[kind](*_decode(content, functions))

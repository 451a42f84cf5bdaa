"""Slices: the tasks of one build action, written as JSON.

The plan step writes a slice for each shard, and a later action turns that slice into C++. A slice has no line numbers,
comments or input paths, and of each operator only the fields that its outputs declare in `reads`. So an edit that
cannot change a shard leaves the bytes of its slice the same, and the build system does not run the action again.

Only the generator that wrote a slice reads it, in the same build, so the format is free to change.
"""

from __future__ import annotations

import dataclasses
import importlib
import json
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, NoReturn, TypeVar

from torchgen_lib.emit.output import AnyTask, Task
from torchgen_lib.model.operator import ATEN, FIELD_DEFAULTS, NativeFunction
from torchgen_lib.model.schema import Argument, FunctionSchema
from torchgen_lib.model.schema_parser import parse_argument, parse_aten_schema, parse_schema
from torchgen_lib.model.versions import VERSIONS, TorchVersion

Key = TypeVar("Key", bound=Hashable)

_JSON_SCALARS = frozenset((str, bool, int, type(None)))


class Slice(NamedTuple):
    """The files that the build system generates together."""

    source: AnyTask | None
    headers: Sequence[AnyTask]
    """The generated headers that the source includes. If there is no source, they are some of the public headers."""


class UndeclaredRead(RuntimeError):
    """An output has read a field of an operator that is not in its `reads`. That is a bug in the output."""


def encode_slice(piece: Slice) -> str:
    """Returns the slice as JSON. Equal slices give equal text."""
    sources = [piece.source] if piece.source else []
    parts = {"source": _Encoder().encode_tasks(sources), "headers": _Encoder().encode_tasks(piece.headers)}
    return json.dumps(parts, separators=(",", ":"), check_circular=False)


def decode_slice(data: bytes | str, part: Literal["source", "headers"]) -> list[AnyTask]:
    """Returns the tasks of one part of a slice. Their operators raise `UndeclaredRead` for a field that it lacks."""
    encoded = json.loads(data)[part]
    decoder = _Decoder(encoded)
    tasks: list[AnyTask] = []
    for path, output, content, includes in encoded["tasks"]:
        tasks.append(Task(path, decoder.definitions[output], decoder.decode(content), includes))
    return tasks


def _number_in(table: dict[Key, int], key: Key) -> int:
    """Returns the position of `key` in `table`, and adds it if it is new."""
    return table.setdefault(key, len(table))


class _Encoder:
    """Turns tasks into JSON values. Operators, outputs and record classes are listed once, and used by number.

    | Value              | JSON                            |
    |--------------------|---------------------------------|
    | a tuple or a list  | `[...]`                         |
    | an operator        | `{"f": 3}`                      |
    | a `NamedTuple`     | `{"1": [...]}`, by its class    |
    | an argument        | `{"argument": ["int n", "n"]}`  |
    | a version of torch | `{"version": "2.13"}`           |
    """

    def __init__(self) -> None:
        self._definitions: dict[Any, int] = {}
        """The emitters and the record classes, which the decoder imports by name."""
        self._functions: dict[NativeFunction, int] = {}
        self._fields_read: dict[NativeFunction, frozenset[str]] = {}
        self._current_reads: frozenset[str] = frozenset()

    def encode_tasks(self, tasks: Sequence[AnyTask]) -> dict[str, object]:
        encoded_tasks = []
        for task in tasks:
            self._current_reads = task.output.reads
            output = _number_in(self._definitions, task.output.emit)
            encoded_tasks.append((task.path, output, self._encode(task.content), task.includes))
        field_sets: dict[frozenset[str], int] = {}
        functions = []
        for f, reads in self._fields_read.items():
            schema, changed_fields = _schema_and_changed_fields(f)
            values = {name: self._encode(value) for name, value in changed_fields if name in reads}
            functions.append((f.namespace, schema, _number_in(field_sets, reads), values))
        return {
            "definitions": [(each.__module__, each.__name__) for each in self._definitions],
            "field_sets": [sorted(names) for names in field_sets],
            "functions": functions,
            "tasks": encoded_tasks,
        }

    def _encode(self, value: Any) -> object:
        kind = type(value)
        if kind is NativeFunction:
            return {"f": self._add_function(value)}
        if kind in _JSON_SCALARS:
            return value
        if kind is Argument:
            return {"argument": (str(value), value.name)}
        if kind is TorchVersion:
            return {"version": value.name}
        if not isinstance(value, (tuple, list)):
            raise TypeError(f"a slice cannot hold a {kind.__name__}: use a NamedTuple, a tuple or a list")
        # Most items are scalars, and the test is cheaper than a call.
        items = [item if type(item) in _JSON_SCALARS else self._encode(item) for item in value]
        if kind is tuple or kind is list:
            return items
        return {_number_in(self._definitions, kind): items}

    def _add_function(self, f: NativeFunction) -> int:
        """Returns the operator's number, and records that the current task reads it."""
        fields = self._fields_read.setdefault(f, self._current_reads)
        if fields is not self._current_reads:
            self._fields_read[f] = fields | self._current_reads
        return self._functions.setdefault(f, len(self._functions))


@cache
def _schema_and_changed_fields(f: NativeFunction) -> tuple[object, list[tuple[str, object]]]:
    """Returns the schema as JSON, and the fields that differ from their defaults.

    The result is cached, because one operator appears in many slices.
    """
    changed = [(name, value) for name, default in FIELD_DEFAULTS.items() if (value := getattr(f, name)) != default]
    func = f.func
    if f.namespace == ATEN:
        return func.text, changed
    # A library's operator and its arguments may have other names in C++.
    renamed = {a.schema_name: a.name for a in func.arguments if a.renamed_from}
    return (func.text, func.name.cpp_name, func.name.identifier, renamed), changed


def _decode_schema(encoded: Any) -> FunctionSchema:
    if isinstance(encoded, str):
        return _parse_aten_schema(encoded)
    text, cpp_name, identifier, renamed = encoded
    func = parse_schema(text).with_cpp_names(renamed)
    return dataclasses.replace(func, name=func.name._replace(cpp_name=cpp_name, identifier=identifier))


class _Decoder:
    """Turns the JSON values of an `_Encoder` back into the model. Every list comes back as a tuple."""

    def __init__(self, encoded: dict[str, Any]) -> None:
        self.definitions = [getattr(importlib.import_module(module), name) for module, name in encoded["definitions"]]
        defaults = [{name: FIELD_DEFAULTS[name] for name in names} for names in encoded["field_sets"]]
        self._functions: list[NativeFunction] = []
        for namespace, schema, field_set, values in encoded["functions"]:
            fields = {"namespace": namespace, "func": _decode_schema(schema), **defaults[field_set]}
            for name, value in values.items():
                fields[name] = self.decode(value)
            self._functions.append(_SlicedFunction(fields))

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple([self.decode(item) for item in value])
        if not isinstance(value, dict):
            return value
        [(kind, content)] = value.items()
        if kind == "f":
            return self._functions[content]
        if kind == "argument":
            text, cpp_name = content
            return parse_argument(text).with_cpp_name(cpp_name)
        if kind == "version":
            return VERSIONS[content]
        record_class = self.definitions[int(kind)]
        return record_class(*self.decode(content))


# One action decodes a batch of slices, which share most of their operators.
_parse_aten_schema = cache(parse_aten_schema)


class _SlicedFunction(NativeFunction):
    """An operator that has only the fields of its slice."""

    def __init__(self, fields: dict[str, object]) -> None:
        vars(self).update(fields)

    def __repr__(self) -> str:
        return f"<{self.qualified_name} from a slice>"


class _MissingField:
    """A descriptor that raises `UndeclaredRead`. Python uses it only for a field that the sliced operator lacks."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, f: NativeFunction, owner: type) -> NoReturn:
        raise UndeclaredRead(f"an output reads `{self._name}` of {f.qualified_name}: add that to the output's `reads`")


for _name in FIELD_DEFAULTS:
    setattr(_SlicedFunction, _name, _MissingField(_name))

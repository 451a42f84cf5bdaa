"""Reads all the files of an operator library."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from torchgen_lib.load.derivatives import DerivativesReader
from torchgen_lib.load.library_entries import library_dialect
from torchgen_lib.load.operators import read_operators
from torchgen_lib.load.schema_checks import CPP_KEYWORDS
from torchgen_lib.load.tags import parse_tags_yaml
from torchgen_lib.load.values import IDENTIFIER
from torchgen_lib.load.yaml_nodes import Document
from torchgen_lib.model.library import Library
from torchgen_lib.model.operator import ATEN, NativeFunction, OperatorSet, fault_at
from torchgen_lib.support.diagnostics import Diagnostic, InputError

T = TypeVar("T")

_PYTORCH_NAMESPACES = (ATEN, "at", "c10", "prim", "prims", "std", "torch", "torchgen_lib", "_")


def namespace_problem(namespace: str) -> str | None:
    if not IDENTIFIER.fullmatch(namespace) or namespace in CPP_KEYWORDS:
        return f"'{namespace}' cannot name a C++ namespace"
    if namespace in _PYTORCH_NAMESPACES:
        return f"the namespace '{namespace}' is taken by PyTorch, C++ or this generator"
    return None


def load_library(namespace: str, ops: Mapping[str, str], derivatives: Sequence[str], tags_path: str) -> Library:
    """`ops` has each operator file's path by its stem. Raises `InputError` with the faults of every file."""
    tags = parse_tags_yaml(tags_path)
    dialect = library_dialect(namespace)
    sets = _from_each(ops.values(), lambda document: read_operators(document, namespace, tags, dialect))
    if duplicates := list(_duplicates(sets)):
        raise InputError(*duplicates)
    reader = DerivativesReader(forms for operators in sets for forms in operators.families)
    _from_each(derivatives, reader.read)
    return Library(namespace, dict(zip(ops, sets, strict=True)), reader.infos)


def _from_each(paths: Iterable[str], read: Callable[[Document], T]) -> list[T]:
    results = []
    faults: list[Diagnostic] = []
    for path in paths:
        try:
            document = Document(path)
            results.append(read(document))
            document.raise_if_faulty()
        except InputError as error:
            faults += error.diagnostics
    if faults:
        raise InputError(*faults)
    return results


def _duplicates(sets: Sequence[OperatorSet]) -> Iterator[Diagnostic]:
    """Also finds the forms and overloads of one name in two files, since they share C++ and Python functions."""
    owners: dict[str, tuple[OperatorSet, NativeFunction]] = {}
    for operators in sets:
        for f in operators.native_functions:
            for name in (f.func.name.identifier, f"{f.root_name}."):
                file, first = owners.setdefault(name, (operators, f))
                if file is not operators:
                    message = f"'{f.func.name}' is declared twice"
                    if f.func.name != first.func.name:
                        message = f"'{f.func.name}' shares its name with '{first.func.name}', so they go in one file"
                    yield fault_at(f, message, f"the first is at {first.location}")
                    break

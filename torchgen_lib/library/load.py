"""Reads all the files of an operator library."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from torchgen_lib.library.entries import library_dialect
from torchgen_lib.library.model import Library
from torchgen_lib.library.stable.abi import usable_tags
from torchgen_lib.load.derivatives import DerivativesReader
from torchgen_lib.load.failed_operators import FailedOperators, field_of
from torchgen_lib.load.operators import read_operators
from torchgen_lib.load.registrable import SCHEMA_KEYWORDS
from torchgen_lib.load.reserved import why_reserved
from torchgen_lib.load.tags import read_tags
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.values import IDENTIFIER
from torchgen_lib.model.operator import ATEN, NativeFunction, OperatorSet, fault_at
from torchgen_lib.support.diagnostics import Diagnostic, InputError, collecting

_PYTORCH_NAMESPACES = (ATEN, "at", "c10", "prim", "prims", "std", "torch", "torchgen_lib", "_")


def namespace_problem(namespace: str) -> str | None:
    """Returns why a library cannot have this namespace, or None if it can."""
    if not IDENTIFIER.fullmatch(namespace) or why_reserved(namespace) or namespace in SCHEMA_KEYWORDS:
        return f"'{namespace}' cannot name a C++ namespace"
    if namespace in _PYTORCH_NAMESPACES:
        return f"the namespace '{namespace}' is taken by PyTorch, C++ or this generator"
    return None


def load_library(namespace: str, ops: Mapping[str, str], derivatives: Sequence[str], tags_path: str) -> Library:
    """Returns the library, or raises `InputError` with the faults of every file.

    `ops` has the path of each operator file, by the stem that its generated files get.
    """
    library, faults = read_library(namespace, ops, derivatives, tags_path)
    if faults:
        raise InputError(*faults)
    return library


def read_library(
    namespace: str, ops: Mapping[str, str], derivatives: Sequence[str], tags_path: str, stable_abi: str | None = None
) -> tuple[Library, list[Diagnostic]]:
    """Returns the part of the library that has no fault, and the faults of the rest. See `load_library`."""
    tags = read_tags(tags_path)
    if stable_abi:
        tags = usable_tags(tags, stable_abi)
    dialect = library_dialect(namespace)
    failed = FailedOperators()
    faults: list[Diagnostic] = []
    files: dict[str, OperatorSet] = {}
    for stem, path in ops.items():
        with collecting(faults):
            document = Document(path)
            files[stem], failed_in_file = read_operators(document, namespace, tags, dialect)
            failed.update(failed_in_file)
            document.raise_if_faulty()
        if stem not in files:  # The file could not be read at all.
            failed.add_all()

    duplicates = list(_names_in_two_files(list(files.values())))
    if duplicates:
        files = {}
        failed.add_all()

    reader = DerivativesReader(forms for operators in files.values() for forms in operators.families)
    for path in derivatives:
        with collecting(faults):
            document = Document(path)
            _drop_entries_of_failed_operators(document, failed)
            reader.read(document)
            document.raise_if_faulty()
    return Library(namespace, files, reader.infos), faults + duplicates


def _drop_entries_of_failed_operators(derivatives: Document, failed: FailedOperators) -> None:
    """Removes the entries that would only be reported as naming an unknown operator."""
    entries = derivatives.root.value
    if isinstance(entries, list):
        derivatives.root.value = [entry for entry in entries if field_of(entry, "name") not in failed]


def _names_in_two_files(files: Sequence[OperatorSet]) -> Iterator[Diagnostic]:
    """Yields a fault for each operator whose C++ name or root name is also in another file.

    The forms and overloads of one name share their C++ and Python functions, so they must be in one file.
    """
    by_identifier: dict[str, NativeFunction] = {}
    by_root_name: dict[str, NativeFunction] = {}
    file_of: dict[NativeFunction, OperatorSet] = {}
    for file in files:
        for f in file.native_functions:
            file_of[f] = file
            first = by_identifier.setdefault(f.func.name.identifier, f)
            if file_of[first] is file:
                first = by_root_name.setdefault(f.root_name, f)
            if file_of[first] is file:
                continue
            if f.func.name == first.func.name:
                message = f"'{f.func.name}' is declared twice"
            else:
                message = f"'{f.func.name}' shares its name with '{first.func.name}', so they go in one file"
            yield fault_at(f, message, f"the first is at {first.location}")

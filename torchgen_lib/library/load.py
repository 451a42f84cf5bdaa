"""Reads all the files of an operator library."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from torchgen_lib.library.entries import library_dialect
from torchgen_lib.library.model import Library
from torchgen_lib.load.derivatives import DerivativesReader
from torchgen_lib.load.operators import read_operators
from torchgen_lib.load.registrable import SCHEMA_KEYWORDS
from torchgen_lib.load.reserved import why_reserved
from torchgen_lib.load.soundness import Soundness, field_of
from torchgen_lib.load.tags import parse_tags_yaml
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.values import IDENTIFIER
from torchgen_lib.model.operator import ATEN, NativeFunction, OperatorSet, fault_at
from torchgen_lib.support.diagnostics import Diagnostic, InputError, collecting

_PYTORCH_NAMESPACES = (ATEN, "at", "c10", "prim", "prims", "std", "torch", "torchgen_lib", "_")


def namespace_problem(namespace: str) -> str | None:
    if not IDENTIFIER.fullmatch(namespace) or why_reserved(namespace) or namespace in SCHEMA_KEYWORDS:
        return f"'{namespace}' cannot name a C++ namespace"
    if namespace in _PYTORCH_NAMESPACES:
        return f"the namespace '{namespace}' is taken by PyTorch, C++ or this generator"
    return None


def load_library(namespace: str, ops: Mapping[str, str], derivatives: Sequence[str], tags_path: str) -> Library:
    """`ops` has each operator file's path by its stem. Raises `InputError` with the faults of every file."""
    library, faults = read_library(namespace, ops, derivatives, tags_path)
    if faults:
        raise InputError(*faults)
    return library


def read_library(
    namespace: str, ops: Mapping[str, str], derivatives: Sequence[str], tags_path: str
) -> tuple[Library, list[Diagnostic]]:
    """The part of the library that is sound, and the faults of the rest."""
    tags = parse_tags_yaml(tags_path)
    dialect = library_dialect(namespace)
    soundness = Soundness()
    faults: list[Diagnostic] = []
    files: dict[str, OperatorSet] = {}
    for stem, path in ops.items():
        with collecting(faults):
            document = Document(path)
            files[stem], own = read_operators(document, namespace, tags, dialect)
            soundness.include(own)
            document.raise_if_faulty()
        if stem not in files:
            soundness.spoil(None)
    duplicates = list(_duplicates(list(files.values())))
    if duplicates:
        files = {}
        soundness.spoil(None)
    reader = DerivativesReader(forms for operators in files.values() for forms in operators.families)
    for path in derivatives:
        with collecting(faults):
            document = Document(path)
            if isinstance(entries := document.root.value, list):
                document.root.value = [node for node in entries if soundness.is_sound(field_of(node, "name"))]
            reader.read(document)
            document.raise_if_faulty()
    return Library(namespace, files, reader.infos), faults + duplicates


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

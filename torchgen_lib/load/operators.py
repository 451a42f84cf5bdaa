"""Reads a file in the dialect of `native_functions.yaml`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Sequence

from torchgen_lib.load.dialect import NATIVE_FUNCTIONS, Dialect
from torchgen_lib.load.entry import Entry, EntryFault
from torchgen_lib.load.entry_reader import EntryReader
from torchgen_lib.load.families import Family, find_families, group_of, structured_family_faults
from torchgen_lib.load.soundness import Soundness, field_of
from torchgen_lib.load.tags import parse_tags_yaml
from torchgen_lib.load.views import find_view_groups
from torchgen_lib.load.yaml.document import Document, Fault
from torchgen_lib.load.yaml.values import entries_of
from torchgen_lib.model.dispatch import DISPATCH_KEYS, BackendIndex, BackendMetadata
from torchgen_lib.model.operator import ATEN, OperatorSet
from torchgen_lib.model.schema import OperatorName
from torchgen_lib.support.diagnostics import Diagnostic, InputError

_Report = Callable[[Fault], None]


def parse_native_yaml(
    path: str | os.PathLike[str],
    tags_yaml_path: str | os.PathLike[str] | None = None,
    *,
    namespace: str = ATEN,
    ignore_keys: Collection[str] = (),
) -> OperatorSet:
    """Loads an operator file. Raises `InputError` with the faults in it.

    Operators whose schema names no namespace are in `namespace`. Kernels for `ignore_keys` are dropped.
    Without a tags file, no tag is known.
    """
    operators, faults = read_native_yaml(path, tags_yaml_path, namespace, ignore_keys)
    if faults:
        raise InputError(*faults)
    return operators


def read_native_yaml(
    path: str | os.PathLike[str],
    tags_yaml_path: str | os.PathLike[str] | None,
    namespace: str = ATEN,
    ignore_keys: Collection[str] = (),
) -> tuple[OperatorSet, list[Diagnostic]]:
    """The sound operators, and the faults of the others."""
    tags = parse_tags_yaml(tags_yaml_path) if tags_yaml_path is not None else ()
    document = Document(os.fspath(path))
    return read_operators(document, namespace, tags, NATIVE_FUNCTIONS, ignore_keys)[0], document.diagnostics


def read_operators(
    document: Document, namespace: str, tags: tuple[str, ...], dialect: Dialect, ignore_keys: Collection[str] = ()
) -> tuple[OperatorSet, Soundness]:
    """Reports the faults to the document, and leaves out the operators that they concern."""
    reader = EntryReader(document, namespace, tags, ignore_keys, dialect)
    soundness = Soundness()
    entries: list[Entry] = []
    for node in entries_of(document, "a list of operators, each starting with `- func:`"):
        entries += (forms := reader.read(node))
        if not forms:
            soundness.spoil(field_of(node, "func"))
    if not document.is_whole or not isinstance(document.root.value, list):
        soundness.spoil(None)

    faults: list[Fault] = []

    def report(fault: Fault) -> None:
        faults.append(fault)
        document.report(fault)
        soundness.spoil(fault.entry.name if isinstance(fault, EntryFault) else None)

    _report_duplicates(entries, report)
    while True:
        faults.clear()
        if document.diagnostics:
            entries = _sound(entries, soundness)
        operators = _related(entries, tags, dialect, report)
        if not faults:
            return operators, soundness


def _sound(entries: Sequence[Entry], soundness: Soundness) -> list[Entry]:
    for entry in entries:
        if (delegate := entry.function.structured_delegate) and not soundness.is_sound(delegate):
            soundness.spoil(entry.name)
    return [entry for entry in entries if soundness.is_sound(entry.name)]


def _related(declared: Sequence[Entry], tags: tuple[str, ...], dialect: Dialect, report: _Report) -> OperatorSet:
    """Derives forms, groups them, and checks what entries must satisfy together."""
    by_name = {(entry.function.namespace, entry.name): entry for entry in declared}
    entries = list(declared)
    families = find_families(entries, report)
    for family in families.values():
        entries += _complete(family, dialect, tags, report)
        for fault in structured_family_faults(family, by_name):
            report(fault)
    _report_duplicates(entries, report)
    _report_shared_structured_kernels(entries, report)
    view_groups = find_view_groups(families, tags, report)

    groups = [group for family in families.values() if (group := group_of(family))]
    functions = tuple([entry.function for entry in entries])
    forms = tuple([{kind: entry.function for kind, entry in family.items()} for family in families.values()])
    return OperatorSet(functions, _backend_indices(entries), tuple(groups), tuple(view_groups), tags, forms)


def _report_duplicates(entries: Iterable[Entry], report: _Report) -> None:
    """Of operators that share a name, in the schema or in C++."""
    by_identifier: dict[str, Entry] = {}
    for entry in entries:
        first = by_identifier.setdefault(entry.function.func.name.identifier, entry)
        if first is not entry:
            report(_duplicate(entry, first))


def _duplicate(entry: Entry, first: Entry) -> Fault:
    key = "autogen" if entry.function.generated else "func"
    if entry.function.namespace != first.function.namespace:
        message = f"one file cannot declare '{entry.name}' in two namespaces"
        return entry.fault(key, message, f"the first is at {first.function.location}")
    if entry.name == first.name:
        help = f"the first is at {first.function.location}; give each overload a name of its own, as in `name.Tensor`"
        return entry.fault(key, f"'{entry.name}' is declared twice", help)
    message = f"'{entry.name}' and '{first.name}' are both '{first.function.func.name.identifier}' in C++"
    return entry.fault(key, message, f"the first is at {first.function.location}")


def _report_shared_structured_kernels(entries: Iterable[Entry], report: _Report) -> None:
    """A structured kernel is a class derived from one operator's meta class."""
    owners: dict[BackendMetadata, Entry] = {}
    for entry in entries:
        for kernel in entry.kernels.values():
            if kernel.structured and (first := owners.setdefault(kernel, entry)) is not entry:
                message = f"the structured kernel '{kernel.kernel}' already serves '{first.name}'"
                report(entry.fault("dispatch", message, f"that is at {first.function.location}"))


def _complete(family: Family, dialect: Dialect, tags: Collection[str], report: _Report) -> list[Entry]:
    """Adds the derived forms to a family, and returns them."""
    try:
        derived = dialect.derive(family, tags)
    except Fault as fault:
        report(fault)
        return []
    family.update({entry.function.func.kind: entry for entry in derived})
    return derived


def _backend_indices(entries: Iterable[Entry]) -> dict[str, BackendIndex]:
    kernels: dict[str, dict[OperatorName, BackendMetadata]] = {key: {} for key in DISPATCH_KEYS}
    for entry in entries:
        for key, kernel in entry.kernels.items():
            kernels[key][entry.function.func.name] = kernel
    return {key: BackendIndex(key, index) for key, index in kernels.items() if index}

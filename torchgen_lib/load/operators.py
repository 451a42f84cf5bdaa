"""Reads a whole operator file: ATen's `native_functions.yaml`, or a library's."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from operator import attrgetter

from torchgen_lib.load.dialect import NATIVE_FUNCTIONS, Dialect
from torchgen_lib.load.entry import Entry, EntryFault
from torchgen_lib.load.entry_reader import EntryReader
from torchgen_lib.load.failed_operators import FailedOperators, field_of
from torchgen_lib.load.families import Family, group_of, structured_family_faults
from torchgen_lib.load.tags import parse_tags_yaml
from torchgen_lib.load.views import find_view_groups
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.layouts import entries_of
from torchgen_lib.load.yaml.node import Fault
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
    """Returns the operators that have no fault, and the faults of the others. See `parse_native_yaml`."""
    tags = parse_tags_yaml(tags_yaml_path) if tags_yaml_path is not None else ()
    document = Document(os.fspath(path))
    operators, _ = read_operators(document, namespace, tags, NATIVE_FUNCTIONS, ignore_keys)
    return operators, document.diagnostics


def read_operators(
    document: Document, namespace: str, tags: tuple[str, ...], dialect: Dialect, ignore_keys: Collection[str] = ()
) -> tuple[OperatorSet, FailedOperators]:
    """Returns the operators that have no fault, and the names of the others. Reports the faults to the document."""
    reader = EntryReader(document, namespace, tags, ignore_keys, dialect)
    failed = FailedOperators()
    entries: list[Entry] = []
    for node in entries_of(document, "operators", "func"):
        forms = reader.read(node)
        entries += forms
        if not forms:
            failed.add(field_of(node, "func"))
    if not document.is_whole or not isinstance(document.root.value, list):
        failed.add_all()

    new_faults: list[Fault] = []

    def report(fault: Fault) -> None:
        new_faults.append(fault)
        document.report(fault)
        if isinstance(fault, EntryFault):
            failed.add(fault.entry.name)
        else:
            failed.add_all()

    _report_duplicates(entries, report, attrgetter("function.func.name.name", "function.func.name.overload_name"))
    # Each round leaves out the operators that have failed so far, until the remaining ones fit together.
    while True:
        new_faults.clear()
        if document.diagnostics:
            entries = _without_failed(entries, failed)
        operators = _operator_set(entries, tags, dialect, report)
        if not new_faults:
            return operators, failed


def _without_failed(entries: Sequence[Entry], failed: FailedOperators) -> list[Entry]:
    """Returns the entries that have not failed. One whose structured delegate has failed fails too."""
    for entry in entries:
        delegate = entry.function.structured_delegate
        if delegate and delegate in failed:
            failed.add(entry.name)
    return [entry for entry in entries if entry.name not in failed]


def _operator_set(declared: Sequence[Entry], tags: tuple[str, ...], dialect: Dialect, report: _Report) -> OperatorSet:
    """Derives forms, groups them, and checks the rules between entries."""
    entries = list(declared)
    families = dialect.find_families(entries, report)
    for family in families.values():
        entries += _add_derived_forms(family, dialect, tags, report)
        for fault in structured_family_faults(family, declared):
            report(fault)
    for revise in dialect.revisions:
        revised = revise(list(families.values()))
        entries = [revised.get(entry.function, entry) for entry in entries]
        for family in families.values():
            family.update({kind: revised.get(entry.function, entry) for kind, entry in family.items()})
    _report_duplicates(entries, report, attrgetter("function.func.name.identifier"))
    _report_shared_structured_kernels(entries, report)
    view_groups = find_view_groups(families, tags, report) if dialect.groups_views else []

    groups = []
    forms = []
    for family in families.values():
        forms.append({kind: entry.function for kind, entry in family.items()})
        if group := group_of(forms[-1]):
            groups.append(group)
    return OperatorSet(
        native_functions=tuple([entry.function for entry in entries]),
        backend_indices=_backend_indices(entries),
        groups=tuple(groups),
        view_groups=tuple(view_groups),
        tags=tags,
        families=tuple(forms),
    )


def _report_duplicates(entries: Iterable[Entry], report: _Report, key: Callable[[Entry], Hashable]) -> None:
    """Reports operators that share a name. `key` gives the name in the schema, or that in C++."""
    by_key: dict[Hashable, Entry] = {}
    for entry in entries:
        first = by_key.setdefault(key(entry), entry)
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
    """Reports a structured kernel that two operators name. It is a class derived from one operator's meta class."""
    owners: dict[BackendMetadata, Entry] = {}
    for entry in entries:
        for kernel in entry.kernels.values():
            if not kernel.structured:
                continue
            first = owners.setdefault(kernel, entry)
            if first is not entry:
                message = f"the structured kernel '{kernel.kernel}' already serves '{first.name}'"
                report(entry.fault("dispatch", message, f"that is at {first.function.location}"))


def _add_derived_forms(family: Family, dialect: Dialect, tags: Collection[str], report: _Report) -> list[Entry]:
    """Adds the derived forms to a family, and returns them."""
    try:
        derived = dialect.derive(family, tags)
    except Fault as fault:
        report(fault)
        return []
    for entry in derived:
        family[entry.function.func.kind] = entry
    return derived


def _backend_indices(entries: Iterable[Entry]) -> dict[str, BackendIndex]:
    """Returns the kernels of each dispatch key that has any, with the keys in the order of `DISPATCH_KEYS`."""
    kernels: dict[str, dict[OperatorName, BackendMetadata]] = {key: {} for key in DISPATCH_KEYS}
    for entry in entries:
        for key, kernel in entry.kernels.items():
            kernels[key][entry.function.func.name] = kernel
    return {key: BackendIndex(key, index) for key, index in kernels.items() if index}

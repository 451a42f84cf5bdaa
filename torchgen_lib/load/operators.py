"""Reads a file in the dialect of `native_functions.yaml`."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable

from torchgen_lib.load.dialect import NATIVE_FUNCTIONS, Dialect
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.entry_reader import EntryReader
from torchgen_lib.load.families import Family, find_families, group_of, structured_family_faults
from torchgen_lib.load.tags import parse_tags_yaml
from torchgen_lib.load.values import entries_of
from torchgen_lib.load.views import find_view_groups
from torchgen_lib.load.yaml_nodes import Document, Fault
from torchgen_lib.model.dispatch import DISPATCH_KEYS, BackendIndex, BackendMetadata
from torchgen_lib.model.operator import ATEN, OperatorSet
from torchgen_lib.model.schema import OperatorName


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
    tags = parse_tags_yaml(tags_yaml_path) if tags_yaml_path is not None else ()
    return read_operators(Document(os.fspath(path)), namespace, tags, NATIVE_FUNCTIONS, ignore_keys)


def read_operators(
    document: Document, namespace: str, tags: tuple[str, ...], dialect: Dialect, ignore_keys: Collection[str] = ()
) -> OperatorSet:
    reader = EntryReader(document, namespace, tags, ignore_keys, dialect)
    nodes = entries_of(document, "a list of operators, each starting with `- func:`")
    entries = [entry for node in nodes for entry in reader.read(node)]
    declared = _by_name(entries, document)
    # With an entry missing, checks between entries would report faults that are not there.
    document.raise_if_faulty()

    families = find_families(entries, document)
    for family in families.values():
        entries += _complete(family, dialect, tags, document)
        for fault in structured_family_faults(family, declared):
            document.report(fault)
    _by_name(entries, document)
    _report_shared_structured_kernels(entries, document)
    view_groups = find_view_groups(families, tags, document)
    document.raise_if_faulty()

    groups = [group for family in families.values() if (group := group_of(family))]
    functions = tuple([entry.function for entry in entries])
    forms = tuple([{kind: entry.function for kind, entry in family.items()} for family in families.values()])
    return OperatorSet(functions, _backend_indices(entries), tuple(groups), tuple(view_groups), tags, forms)


def _by_name(entries: Iterable[Entry], document: Document) -> dict[tuple[str, str], Entry]:
    """Also reports operators that share a name, in the schema or in C++."""
    by_identifier: dict[str, Entry] = {}
    for entry in entries:
        first = by_identifier.setdefault(entry.function.func.name.identifier, entry)
        if first is not entry:
            document.report(_duplicate(entry, first))
    return {(entry.function.namespace, entry.name): entry for entry in by_identifier.values()}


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


def _report_shared_structured_kernels(entries: Iterable[Entry], document: Document) -> None:
    """A structured kernel is a class derived from one operator's meta class."""
    owners: dict[BackendMetadata, Entry] = {}
    for entry in entries:
        for kernel in entry.kernels.values():
            if kernel.structured and (first := owners.setdefault(kernel, entry)) is not entry:
                message = f"the structured kernel '{kernel.kernel}' already serves '{first.name}'"
                document.report(entry.fault("dispatch", message, f"that is at {first.function.location}"))


def _complete(family: Family, dialect: Dialect, tags: Collection[str], document: Document) -> list[Entry]:
    """Adds the derived forms to a family, and returns them."""
    try:
        derived = dialect.derive(family, tags)
    except Fault as fault:
        document.report(fault)
        return []
    family.update({entry.function.func.kind: entry for entry in derived})
    return derived


def _backend_indices(entries: Iterable[Entry]) -> dict[str, BackendIndex]:
    kernels: dict[str, dict[OperatorName, BackendMetadata]] = {key: {} for key in DISPATCH_KEYS}
    for entry in entries:
        for key, kernel in entry.kernels.items():
            kernels[key][entry.function.func.name] = kernel
    return {key: BackendIndex(key, index) for key, index in kernels.items() if index}

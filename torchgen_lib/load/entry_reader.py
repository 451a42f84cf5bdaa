"""Reads one `- func:` entry. `keys.py` says which keys it can have, and how each value is read."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection
from typing import Any

from torchgen_lib.load import kernels
from torchgen_lib.load.dialect import Dialect
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.entry_checks import entry_faults
from torchgen_lib.load.keys import KEYS, keys_with_tags
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import Fault, Node, key_of, raise_together
from torchgen_lib.load.yaml.values import as_mapping
from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.model.dispatch import DISPATCH_KEYS, IMPLICIT, IMPLICIT_NESTED, BackendMetadata
from torchgen_lib.model.operator import ATEN, NativeFunction, cpp_namespace_of
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.ufunc import LOOP_KINDS
from torchgen_lib.model.versions import SUPPORTED_VERSIONS
from torchgen_lib.support.diagnostics import did_you_mean

_IMPLICIT_KEYS = frozenset((IMPLICIT, IMPLICIT_NESTED))

# The value of each key, by its name. Each has the type of the `NativeFunction` field of that name.
_Values = dict[str, Any]


class EntryReader:
    """Reads the entries of one operator file, and reports their faults to its document."""

    def __init__(
        self,
        document: Document,
        namespace: str,
        tags: Collection[str],
        ignored_dispatch_keys: Collection[str],
        dialect: Dialect,
    ) -> None:
        self._dialect = dialect
        self._document = document
        self._namespace = namespace
        self._tags = frozenset(tags)
        self._ignored_dispatch_keys = ignored_dispatch_keys
        self._readers = {name: key.kind.read for name, key in keys_with_tags(tags).items()}
        self._readers["func"] = dialect.read_schema

    def read(self, node: Node) -> list[Entry]:
        """Returns the forms that the entry declares. If it has faults, reports them and returns an empty list."""
        try:
            return self._read_forms(node)
        except Fault as fault:
            self._document.report(fault)
            return []

    def _read_forms(self, node: Node) -> list[Entry]:
        fields = as_mapping(node, "an entry that starts with `- func:`")
        values = self._read_values(fields)
        if "func" not in fields:
            raise Fault(node, "this entry has no 'func'", "if it continues the entry above, remove its `-`")
        forms = self._dialect.expand(self._entry(fields, values), self._tags)
        faults: list[Fault] = []
        for form in forms:
            faults += entry_faults(form, self._tags)
        if faults:
            raise_together(faults)
        return forms

    def _read_values(self, fields: dict[str, Node]) -> _Values:
        """Returns the value of every key but `dispatch`, which depends on the others. Raises all faults together."""
        values = {}
        faults = []
        for key, node in fields.items():
            if key not in KEYS:
                faults.append(unknown_key(key, node))
            elif key != "dispatch":
                try:
                    values[key] = self._readers[key](node)
                except Fault as fault:
                    faults.append(fault)
        if faults:
            raise_together(faults + self._dispatch_faults(fields))
        return values

    def _dispatch_faults(self, fields: dict[str, Node]) -> list[Fault]:
        """Returns the faults in `dispatch`, for an entry that will be read no further."""
        # If the lines of `dispatch` lack their indentation, they have been reported already, as unknown keys.
        if "dispatch" not in fields or any(_starts_with_dispatch_key(key) for key in fields):
            return []
        try:
            self._readers["dispatch"](fields["dispatch"])
        except Fault as fault:
            return [fault]
        return []

    def _entry(self, fields: dict[str, Node], values: _Values) -> Entry:
        func: FunctionSchema = values["func"]
        namespace = values["namespace"] = func.namespace or self._namespace
        if func.namespace:
            func = values["func"] = dataclasses.replace(func, namespace=None)
        table = self._kernels(fields, values, func, cpp_namespace_of(namespace))
        tags = implied_tags(namespace, func) & self._tags
        tags.update(values.get("tags", ()))
        values["tags"] = tuple(sorted(tags))
        always_decomposes = bool(table) and "structured_delegate" not in values and _IMPLICIT_KEYS.issuperset(table)
        values["dispatch_keys"] = tuple(sorted(table))
        values["abstract"] = not always_decomposes
        values["location"] = self._document.location(fields["func"])
        return Entry(NativeFunction.with_fields(values), table, fields)

    def _kernels(
        self, fields: dict[str, Node], values: _Values, func: FunctionSchema, cpp_namespace: str
    ) -> dict[str, BackendMetadata]:
        """Returns the kernel of each dispatch key: those that the entry names, and those that it implies."""
        structured = values.get("structured", False)
        if "dispatch" in fields:
            table = kernels.read_dispatch(fields["dispatch"], cpp_namespace, structured, self._ignored_dispatch_keys)
        elif structured or "structured_delegate" in values:
            table = {}
        else:
            table = kernels.implicit_kernel(func, cpp_namespace)

        if "ufunc_inner_loop" in values:
            for key, kernel in kernels.ufunc_kernels(func, cpp_namespace).items():
                if key in table:
                    message = f"`ufunc_inner_loop` supplies the {key} kernel"
                    raise Fault(key_of(fields["dispatch"]), message, f"remove {key} from `dispatch`")
                table[key] = kernel
        return table


def implied_tags(namespace: str, func: FunctionSchema) -> set[str]:
    """Returns the tags that an operator has without naming them, provided that the tags file defines them."""
    tags = set()
    if namespace == ATEN:
        tags.add("pt2_compliant_tag")
    if func.out:
        tags.add("out")
    if func.name.inplace:
        tags.add("inplace")
    return tags


def unknown_key(key: str, node: Node) -> Fault:
    """Returns the fault for a key that is not in the table, with a guess at what was meant."""
    if _starts_with_dispatch_key(key):
        help = "indent it further, under `dispatch:`"
    elif key in LOOP_KINDS:
        help = "indent it further, under `ufunc_inner_loop:`"
    elif key in ("name", "op"):
        help = "did you mean 'func'?"
    else:
        help = did_you_mean(key, KEYS) or f"if a newer PyTorch has this key: {SUPPORTED_VERSIONS}"
    return Fault(key_of(node), f"unknown key '{key}'", help)


def _starts_with_dispatch_key(key: str) -> bool:
    """True for `CPU` and for `CPU, CUDA`."""
    first = key.split(",")[0].strip()
    return first in DISPATCH_KEYS or first in BACKEND_KEYS

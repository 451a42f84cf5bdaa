"""Reads one `- func:` entry."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection
from typing import Any

from torchgen_lib.backend.model import BACKEND_KEYS
from torchgen_lib.load import kernels
from torchgen_lib.load.dialect import Dialect
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.entry_checks import entry_faults
from torchgen_lib.load.schema_checks import read_schema
from torchgen_lib.load.structured_keys import read_inner_loops, read_precomputed
from torchgen_lib.load.yaml.document import Document, Fault, Node, key_of
from torchgen_lib.load.yaml.values import (
    all_among,
    as_bool,
    as_cpp_name,
    as_identifier,
    as_mapping,
    as_text,
    as_word,
    as_words,
)
from torchgen_lib.model.dispatch import DISPATCH_KEYS, IMPLICIT, IMPLICIT_NESTED, BackendMetadata
from torchgen_lib.model.operator import ATEN, NativeFunction, cpp_namespace_of
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.ufunc import LOOP_KINDS
from torchgen_lib.model.versions import SUPPORTED_VERSIONS
from torchgen_lib.support.diagnostics import did_you_mean

VARIANTS = ("function", "method")
DEVICE_CHECKS = ("ExactSame", "NoCheck")


def _names(node: Node) -> tuple[str, ...]:
    return tuple(sorted({word.text for word in as_words(node)}))


def _variants(node: Node) -> tuple[str, ...]:
    if node.value == []:
        raise Fault(node, "an operator needs a variant", "write `function`, or remove the line")
    return tuple(sorted(set(all_among(as_words(node), VARIANTS, "variant"))))


def _device_check(node: Node) -> bool:
    return as_word(node).among(DEVICE_CHECKS, "device check") == "ExactSame"


# The reader of each key that fills the `NativeFunction` field of the same name and needs no context.
READERS: dict[str, Callable[[Node], object]] = {
    "autogen": _names,
    "category_override": as_identifier,
    "cpp_no_default_args": _names,
    "device_check": _device_check,
    "device_guard": as_bool,
    "doc": lambda node: as_text(node).strip(),
    "functionalize": as_bool,
    "manual_cpp_binding": as_bool,
    "manual_kernel_registration": as_bool,
    "precomputed": read_precomputed,
    "python_module": as_identifier,
    "structured": as_bool,
    "structured_delegate": lambda node: as_word(node).text,
    "structured_inherits": as_cpp_name,
    "ufunc_inner_loop": read_inner_loops,
    "use_const_ref_for_mutable_tensors": as_bool,
    "variants": _variants,
    "vmap": as_cpp_name,
}
_IMPLICIT_KEYS = frozenset((IMPLICIT, IMPLICIT_NESTED))
KEYS = frozenset((*READERS, "func", "dispatch", "tags"))


class EntryReader:
    def __init__(
        self, document: Document, namespace: str, tags: Collection[str], ignored_keys: Collection[str], dialect: Dialect
    ) -> None:
        self._dialect = dialect
        self._document = document
        self._namespace = namespace
        self._tags = frozenset(tags)
        self._ignored_keys = ignored_keys
        self._readers = {**READERS, "func": read_schema, "tags": self._read_tags}

    def read(self, node: Node) -> list[Entry]:
        """The forms that the entry declares; none once its faults are reported."""
        try:
            fields = as_mapping(node, "an entry that starts with `- func:`")
            values, faults = self._read_fields(fields)
            if "func" not in fields and not faults:
                raise Fault(node, "this entry has no 'func'", "if it continues the entry above, remove its `-`")
            if not faults:
                entries = self._dialect.expand(self._entry(fields, values), self._tags)
                faults = [fault for entry in entries for fault in entry_faults(entry, self._tags)]
                if not faults:
                    return entries
        except Fault as fault:
            faults = [fault]
        for found in faults:
            self._document.report(found)
        return []

    def _read_fields(self, fields: dict[str, Node]) -> tuple[dict[str, Any], list[Fault]]:
        values = {}
        faults = []
        for key, node in fields.items():
            try:
                if key not in KEYS:
                    raise unknown_key(key, node)
                if key != "dispatch":
                    values[key] = self._readers[key](node)
            except Fault as fault:
                faults.append(fault)
        if faults and "dispatch" in fields and not any(_is_key_list(key) for key in fields):
            try:
                kernels.read_dispatch(fields["dispatch"], self._namespace, False, ())
            except Fault as fault:
                faults.append(fault)
        return values, faults

    def _read_tags(self, node: Node) -> list[str]:
        return all_among(as_words(node), self._tags, "tag")

    def _entry(self, fields: dict[str, Node], values: dict[str, Any]) -> Entry:
        func: FunctionSchema = values.pop("func")
        namespace = func.namespace or self._namespace
        if func.namespace:
            func = dataclasses.replace(func, namespace=None)
        table = self._kernels(fields, values, func, cpp_namespace_of(namespace))
        values["tags"] = tuple(sorted({*values.get("tags", ()), *self._tags & implied_tags(namespace, func)}))
        values["dispatch_keys"] = tuple(sorted(table))
        values["abstract"] = not table or "structured_delegate" in values or not _IMPLICIT_KEYS.issuperset(table)
        location = self._document.location(fields["func"])
        return Entry(NativeFunction(namespace, func, location=location, **values), table, fields)

    def _kernels(
        self, fields: dict[str, Node], values: dict[str, Any], func: FunctionSchema, cpp_namespace: str
    ) -> dict[str, BackendMetadata]:
        structured = values.get("structured", False)
        table = {}
        if "dispatch" in fields:
            table = kernels.read_dispatch(fields["dispatch"], cpp_namespace, structured, self._ignored_keys)
        elif not structured and "structured_delegate" not in values:
            table = kernels.implicit_kernel(func, cpp_namespace)
        for key, kernel in kernels.ufunc_kernels(func, cpp_namespace).items() if values.get("ufunc_inner_loop") else ():
            if table.setdefault(key, kernel) is not kernel:
                message = f"`ufunc_inner_loop` supplies the {key} kernel"
                raise Fault(key_of(fields["dispatch"]), message, f"remove {key} from `dispatch`")
        return table


def implied_tags(namespace: str, func: FunctionSchema) -> set[str]:
    """The tags that an operator has without naming them, if the tags file defines them."""
    tags = {"pt2_compliant_tag"} if namespace == ATEN else set()
    if func.out:
        tags.add("out")
    if func.name.inplace:
        tags.add("inplace")
    return tags


def _is_key_list(key: str) -> bool:
    first = key.split(",")[0].strip()
    return first in DISPATCH_KEYS or first in BACKEND_KEYS


def unknown_key(key: str, node: Node) -> Fault:
    if _is_key_list(key):
        return Fault(key_of(node), f"unknown key '{key}'", "indent it further, under `dispatch:`")
    if key in LOOP_KINDS:
        return Fault(key_of(node), f"unknown key '{key}'", "indent it further, under `ufunc_inner_loop:`")
    help = did_you_mean(key, KEYS) or f"if a newer PyTorch has this key: {SUPPORTED_VERSIONS}"
    return Fault(key_of(node), f"unknown key '{key}'", "did you mean 'func'?" if key in ("name", "op") else help)

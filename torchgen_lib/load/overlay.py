"""Reads an overlay: entries as in `native_functions.yaml` that give ATen's operators a backend's kernels."""

from __future__ import annotations

from collections.abc import Iterator

from torchgen_lib.load.aten_names import AtenNames
from torchgen_lib.load.entry_reader import KEYS
from torchgen_lib.load.kernels import dispatch_lines
from torchgen_lib.load.values import as_bool, as_mapping, as_word, entries_of
from torchgen_lib.load.yaml_nodes import Document, Fault, Node, key_of
from torchgen_lib.model.backend import BACKEND_KEYS, BackendKernel
from torchgen_lib.model.registration import Registration


def read_overlay(document: Document, names: AtenNames) -> list[BackendKernel]:
    kernels: list[BackendKernel] = []
    for node in entries_of(document, "a list of operators, each starting with `- func:`"):
        try:
            kernels += _kernels(node, document, names)
        except Fault as fault:
            document.report(fault)
    return kernels


def _kernels(node: Node, document: Document, names: AtenNames) -> Iterator[BackendKernel]:
    """The other keys of an entry describe the operator, and ATen's own entry has said what that is."""
    fields = as_mapping(node, "an entry that starts with `- func:`")
    for field in fields.values():
        as_word(key_of(field)).among(KEYS, "key")
    if "func" not in fields:
        raise Fault(node, "this entry has no 'func'")
    f = names.find(fields["func"], document)
    if f is None or "dispatch" not in fields:
        return
    is_structured = "structured" in fields and as_bool(fields["structured"])
    if is_structured and not f.structured:
        help = "remove `structured`, and write a plain kernel"
        raise Fault(fields["structured"], f"'{f.func.name}' is not a structured out= operator in this torch", help)
    for word, kernel in dispatch_lines(fields["dispatch"], f.cpp_namespace):
        key = word.among(BACKEND_KEYS, "dispatch key")
        group = names.groups[f] if is_structured and BACKEND_KEYS[key] == key else None
        for form in group.functions if group else [f]:
            registration = Registration(key, form, kernel._replace(structured=bool(group)), group)
            yield BackendKernel(registration, document.location(word.node))

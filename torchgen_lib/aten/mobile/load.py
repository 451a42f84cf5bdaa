"""Reads what a mobile build keeps: its operators, and if it was traced, its dtypes, classes and features."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from torchgen_lib.load.operator_list import parse_operator_list
from torchgen_lib.load.selection import KEYS
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.node import Node
from torchgen_lib.load.yaml.values import as_bool, as_identifier, as_list, as_mapping, as_word, each
from torchgen_lib.model.selection import SelectedName, Selection
from torchgen_lib.support.diagnostics import Diagnostic, InputError, collecting

# These names stand in a macro, which the preprocessor must be able to turn into a string.
_NAME_IN_A_MACRO = re.compile(r"[\w.:]+", re.A)


class Traced(NamedTuple):
    """What the models were seen to use, besides operators."""

    dtypes_by_kernel: Mapping[str, set[str]]
    custom_classes: set[str]
    build_features: set[str]


class Kept(NamedTuple):
    """What a build keeps. A field is None if nothing of its kind is left out."""

    root_operators: set[str] | None
    traced: Traced | None


def load_operator_list(path: str) -> Kept:
    """Returns what a build keeps that selects only operators."""
    return Kept(_root_operators([parse_operator_list(path)]), None)


def load_models(paths: Iterable[str], allows_all_overloads: bool) -> Kept:
    """Returns all that any of the traced models needs. Raises `InputError` with the faults of every file."""
    selections = []
    traces = []
    faults: list[Diagnostic] = []
    for path in paths:
        with collecting(faults):
            selection = parse_operator_list(path)
            traces.append(_read_trace(path))
            selections.append(selection)
            if not allows_all_overloads:
                faults += [_all_overloads_fault(name) for name in selection.written if name.text in selection.names]
    if faults:
        raise InputError(*faults)
    operators = _root_operators(selections)
    return Kept(operators, None if operators is None else _union(traces))


def _root_operators(selections: Iterable[Selection]) -> set[str] | None:
    names: set[str] = set()
    for selection in selections:
        if selection.everything:
            return None
        names |= selection.overloads - selection.only_called_by_others
    return names


def _all_overloads_fault(name: SelectedName) -> Diagnostic:
    help = "give it `include_all_overloads: false`, or pass --allow-include-all-overloads"
    return Diagnostic(name.place, f"'{name.text}' selects all its overloads, which a traced model does not", help)


def _read_trace(path: str) -> Traced | None:
    """Returns the file's dtypes, classes and features, or None if it asks for all of them."""
    document = Document(path)
    fields = Fields(document, document.root, "a mapping with the key `operators`", KEYS)
    keeps_all = fields.get("include_all_non_op_selectives", as_bool, False)
    traced = Traced(
        fields.get("kernel_metadata", _read_dtypes, {}),
        fields.get("custom_classes", _read_names, set()),
        fields.get("build_features", _read_names, set()),
    )
    document.raise_if_faulty()
    return None if keeps_all else traced


def _read_dtypes(node: Node) -> dict[str, set[str]]:
    def read_list(dtypes: Node) -> set[str]:
        return set(each(as_identifier, as_list(dtypes, "a list of dtypes, such as `[Float, Long]`")))

    if node.value is None:
        return {}
    kernels = as_mapping(node, "a list of dtypes for each kernel")
    return dict(zip(kernels, each(read_list, kernels.values()), strict=True))


def _read_names(node: Node) -> set[str]:
    def read_name(item: Node) -> str:
        word = as_word(item)
        if not _NAME_IN_A_MACRO.fullmatch(word.text):
            raise word.fault(f"'{word.text}' is not a name", "a name has letters, digits, '_', '.' and ':'")
        return word.text

    if node.value is None:
        return set()
    return set(each(read_name, as_list(node, "a list of names")))


def _union(traces: Iterable[Traced | None]) -> Traced | None:
    dtypes: dict[str, set[str]] = {}
    union = Traced(dtypes, set(), set())
    for trace in traces:
        if trace is None:
            return None
        for kernel, names in trace.dtypes_by_kernel.items():
            dtypes.setdefault(kernel, set()).update(names)
        union.custom_classes.update(trace.custom_classes)
        union.build_features.update(trace.build_features)
    return union

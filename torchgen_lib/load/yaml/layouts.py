"""Refuses a file that has another layout altogether with one fault, where each of its entries would give its own."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NoReturn

from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import as_list
from torchgen_lib.support.diagnostics import InputError, did_you_mean

# Fewer parts than this that do not fit are mistakes, and each gets a fault of its own.
_SEVERAL = 3
# The key that tells most about each kind of file.
_KINDS = {
    "func": "an operator file",
    "op": "a file of ExecuTorch's kernels",
    "name": "a file of derivatives",
    "tag": "a file of tags",
    "backend": "a backend's file",
    "operators": "a selection",
}
_ROOT_KEYS = ("backend", "operators")


def are_most(count: int, total: int) -> bool:
    """True if so many parts of a file do not fit that it must have been written for another reader."""
    return count >= _SEVERAL and 2 * count > total


def entries_of(document: Document, what: str, *first_keys: str) -> list[Node]:
    """Returns the entries of a file that is a list of `what`, each with one of `first_keys`.

    If the file is no list, reports that and returns none. Raises `InputError` if it is a list of something else.
    """
    starts = " or ".join(f"`- {key}:`" for key in first_keys)
    layout = f"a list of {what}, each starting with {starts}"
    entries = document.attempt(lambda root: as_list(root, layout), document.root, [])
    wanted = set(first_keys)
    others = [entry for entry in entries if wanted.isdisjoint(_keys_of(entry))]
    if not others:
        return entries
    keys = _keys_of(others[0])
    if len(others) == len(entries) and (root_keys := [key for key in keys if key in _ROOT_KEYS]):
        help = f"{_KINDS[root_keys[0]]} is not a list: remove the `-` before its keys"
        _refuse(document, Fault(others[0], f"expected {layout}", help))
    if are_most(len(others), len(entries)):
        message = f"expected {layout}, but {len(others)} of the {len(entries)} entries here do not"
        _refuse(document, Fault(others[0], message, _help(keys, first_keys)))
    return entries


def check_root_keys(document: Document, what: str, known: Collection[str]) -> None:
    """Raises `InputError` if the file is a mapping that is clearly not `what`, which has the keys `known`."""
    keys = _keys_of(document.root)
    unknown = [key for key in keys if key not in known]
    if keys and (unknown == keys or are_most(len(unknown), len(keys))):
        message = f"expected {what}, but {len(unknown)} of the {len(keys)} keys here are unknown"
        _refuse(document, Fault(document.root, message, _help(unknown, known)))


def _keys_of(node: Node) -> list[str]:
    return list(node.value) if isinstance(node.value, dict) else []


def _help(found: Sequence[str], wanted: Collection[str]) -> str | None:
    for key in found:
        if key in _KINDS:
            return f"with its key '{key}', this looks like {_KINDS[key]}"
    return did_you_mean(found[0], wanted) if found else None


def _refuse(document: Document, fault: Fault) -> NoReturn:
    raise InputError(*document.diagnostics, document.diagnose(fault))

"""Reads the operator list of a selective build."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from torchgen_lib.load.selection_names import MOST_SEARCHES
from torchgen_lib.load.yaml.document import Document, Fault, Node, key_of
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.values import as_bool, as_list, as_mapping, as_text, as_word, both, each
from torchgen_lib.model.selection import SelectedName, Selection
from torchgen_lib.support.diagnostics import Location, did_you_mean

T = TypeVar("T")

OPERATOR_NAME = re.compile(r"\w+::\w+(\.\w+)?", re.A)
_KERNEL_KEY = re.compile(r"default|v1/(\d+;[\d,]*(\|\d+;[\d,]*)*)?", re.A)
# PyTorch's other generators read the keys that are not used here.
KEYS = (
    "operators",
    "external_ops",
    "include_all_operators",
    "include_all_non_op_selectives",
    "build_features",
    "custom_classes",
    "debug_info",
    "et_kernel_metadata",
    "kernel_metadata",
)
_OPERATOR_KEYS = ("include_all_overloads", "is_root_operator", "is_used_for_training", "name", "debug_info")


def parse_selection_yaml(path: str) -> Selection:
    """Raises `InputError` with every fault in the file."""
    document = Document(path)
    fields = Fields(document, document.root, "a mapping with the key `operators`", KEYS)
    everything = fields.get("include_all_operators", as_bool, False)
    operators = fields.get("operators", _operators, None) or {}
    keys = fields.get("et_kernel_metadata", _kernel_keys, None) or {}
    with_all_overloads = [name for name, flags in operators.items() if flags.get("include_all_overloads", True)]
    called_by_others = [name for name, flags in operators.items() if not flags.get("is_root_operator", True)]
    external = fields.get("external_ops", _external_names, frozenset[str]())
    document.raise_if_faulty()
    if not everything:
        _check_kernel_keys_are_used(keys, operators, fields, document)
    nodes = _name_nodes(fields, "operators") if operators else {}
    written = [
        SelectedName(name, flags.get("include_all_overloads", "." not in name), _place(nodes[name], document))
        for name, flags in operators.items()
    ]
    nodes = _name_nodes(fields, "et_kernel_metadata") if keys else {}
    only_with_keys = [
        SelectedName(name, False, _place(nodes[name], document)) for name in keys if name not in operators
    ]
    return Selection(
        everything,
        _overloads(operators),
        frozenset(with_all_overloads),
        _overloads(called_by_others),
        {name.removesuffix(".default"): its_keys for name, its_keys in keys.items()},
        tuple(written),
        external,
        tuple(only_with_keys),
    )


def selection_of_names(names: Collection[str], place: Location) -> Selection:
    """`aten::add` selects every overload, and `aten::add.Tensor` one."""
    written = tuple(SelectedName(name, "." not in name, place) for name in dict.fromkeys(names))
    return Selection(False, _overloads(names), frozenset(names), written=written)


def _name_nodes(fields: Fields, key: str) -> dict[str, Node]:
    return {name: key_of(node) for name, node in as_mapping(fields.nodes[key], "a mapping").items()}


def _place(node: Node, document: Document) -> Location:
    """Returns where the name starts, which in JSON is after a quote."""
    return document.diagnose(Fault(node, "")).location


def _check_kernel_keys_are_used(
    keys: Collection[str], operators: Collection[str], fields: Fields, document: Document
) -> None:
    selected = _overloads(operators)
    nodes = _name_nodes(fields, "et_kernel_metadata") if keys else {}
    for name in keys:
        if name.removesuffix(".default") not in selected and name.partition(".")[0] not in selected:
            message = f"'{name}' is not under `operators`, so its kernel keys have no effect"
            nearest = did_you_mean(name, operators, cutoff=0.8) if len(document.diagnostics) < MOST_SEARCHES else None
            document.report(Fault(nodes[name], message, nearest or "list it there too"))
    document.raise_if_faulty()


def _external_names(node: Node) -> frozenset[str]:
    return frozenset(each(_full_name, [] if node.value is None else as_list(node, "a list of operators")))


def _overloads(names: Iterable[str]) -> frozenset[str]:
    """As in `torch.ops`, `.default` is the overload with no name."""
    return frozenset(name.removesuffix(".default") for name in names)


def _by_operator(node: Node, what: str, read: Callable[[Node], T]) -> dict[str, T]:
    entries = as_mapping(node, what).values()
    return dict(each(lambda entry: both(lambda: _full_name(key_of(entry)), lambda: read(entry)), entries))


def _full_name(key: Node) -> str:
    if not OPERATOR_NAME.fullmatch(name := as_text(key)):
        help = "indent it under an operator" if name in _OPERATOR_KEYS else "write it as in `aten::add.Tensor`"
        raise Fault(key, f"'{name}' is not an operator's full name", help)
    return name


def _operators(node: Node) -> dict[str, dict[str, bool]]:
    return _by_operator(node, "lines such as `aten::add.Tensor: {}`", _flags)


def _kernel_keys(node: Node) -> dict[str, tuple[str, ...]]:
    def read(keys: Node) -> tuple[str, ...]:
        return tuple(each(_kernel_key, as_list(keys, "a list")))

    return _by_operator(node, "a list of kernel keys for each operator", read) if node.value is not None else {}


def _kernel_key(node: Node) -> str:
    word = as_word(node)
    if not _KERNEL_KEY.fullmatch(word.text):
        help = "write `default`, or each tensor's dtype code and dimension order, as in `v1/6;0,1|6;0,1`"
        raise word.fault(f"'{word.text}' is not a kernel key", help)
    return word.text


def _flags(node: Node) -> dict[str, bool]:
    def read(field: Node) -> tuple[str, bool]:
        key, name = as_word(key_of(field)).among(_OPERATOR_KEYS, "key"), as_text(key_of(node))
        if key == "name" and as_text(field) != name:
            raise Fault(field, f"this entry is listed as '{name}'")
        return key, key.startswith(("is_", "include_")) and as_bool(field)

    is_flag = key_of(node).value in _OPERATOR_KEYS
    return {} if node.value is None or is_flag else dict(each(read, as_mapping(node, "options, or `{}`").values()))

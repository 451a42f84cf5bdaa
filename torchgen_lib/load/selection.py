"""Reads the operator list of a selective build."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from torchgen_lib.load.selection_names import MOST_SEARCHES
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.layouts import check_root_keys
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_bool, as_list, as_mapping, as_text, as_word, both, each
from torchgen_lib.model.selection import SelectedName, Selection
from torchgen_lib.support.diagnostics import Location, did_you_mean

T = TypeVar("T")

OPERATOR_NAME = re.compile(r"\w+::\w+(\.\w+)?", re.A)
_KERNEL_KEY = re.compile(r"default|v1/(\d+;[\d,]*(\|\d+;[\d,]*)*)?", re.A)
# The keys of a selection file. Those that are not read here are for PyTorch's other generators.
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
_OPERATOR_FLAGS = ("include_all_overloads", "is_root_operator", "is_used_for_training")
_OPERATOR_KEYS = (*_OPERATOR_FLAGS, "name", "debug_info")


def parse_selection_yaml(path: str) -> Selection:
    """Returns the selection in a file. Raises `InputError` with every fault in it."""
    document = Document(path)
    check_root_keys(document, "a selection, with keys such as `operators`", KEYS)
    fields = Fields(document, document.root, "a mapping with the key `operators`", KEYS)
    everything = fields.get("include_all_operators", as_bool, False)
    operators = fields.get("operators", _read_operators, None) or {}
    kernel_keys = fields.get("et_kernel_metadata", _read_kernel_keys, None) or {}
    external = fields.get("external_ops", _read_external_names, frozenset[str]())
    document.raise_if_faulty()

    kernel_key_nodes = _name_nodes(fields, "et_kernel_metadata")
    if not everything:
        _check_kernel_keys_are_used(kernel_key_nodes, operators, document)
    only_with_kernel_keys = []
    for name, node in kernel_key_nodes.items():
        if name not in operators:
            only_with_kernel_keys.append(SelectedName(name, False, _place(node, document)))
    written = []
    for name, node in _name_nodes(fields, "operators").items():
        has_all_overloads = operators[name].get("include_all_overloads", "." not in name)
        written.append(SelectedName(name, has_all_overloads, _place(node, document)))

    with_all_overloads = [name for name, flags in operators.items() if flags.get("include_all_overloads", True)]
    called_by_others = [name for name, flags in operators.items() if not flags.get("is_root_operator", True)]
    not_for_training = [name for name, flags in operators.items() if not flags.get("is_used_for_training", True)]
    return Selection(
        everything=everything,
        overloads=_overloads(operators),
        names=frozenset(with_all_overloads),
        only_called_by_others=_overloads(called_by_others),
        kernel_keys={name.removesuffix(".default"): keys for name, keys in kernel_keys.items()},
        written=tuple(written),
        external=external,
        only_with_kernel_keys=tuple(only_with_kernel_keys),
        not_for_training=_overloads(not_for_training),
    )


def selection_of_names(names: Collection[str], place: Location) -> Selection:
    """Returns the selection of these names: `aten::add` selects every overload, and `aten::add.Tensor` one."""
    written = tuple(SelectedName(name, "." not in name, place) for name in dict.fromkeys(names))
    return Selection(overloads=_overloads(names), names=frozenset(names), written=written)


def _name_nodes(fields: Fields, key: str) -> dict[str, Node]:
    """Returns the node of each operator's name under a key, which may be absent or empty."""
    section = fields.nodes.get(key)
    if section is None or not isinstance(section.value, dict):
        return {}
    return {name: key_of(node) for name, node in section.value.items()}


def _place(node: Node, document: Document) -> Location:
    """Returns where the name starts, which in JSON is after a quote."""
    return document.diagnose(Fault(node, "")).location


def _check_kernel_keys_are_used(name_nodes: dict[str, Node], operators: Collection[str], document: Document) -> None:
    """Raises `InputError` if an operator has kernel keys but is not selected."""
    selected = _overloads(operators)
    for name, node in name_nodes.items():
        if name.removesuffix(".default") in selected or name.partition(".")[0] in selected:
            continue
        nearest = None
        if len(document.diagnostics) < MOST_SEARCHES:
            nearest = did_you_mean(name, operators, cutoff=0.8)
        message = f"'{name}' is not under `operators`, so its kernel keys have no effect"
        document.report(Fault(node, message, nearest or "list it there too"))
    document.raise_if_faulty()


def _read_external_names(node: Node) -> frozenset[str]:
    if node.value is None:
        return frozenset()
    return frozenset(each(_full_name, as_list(node, "a list of operators")))


def _overloads(names: Iterable[str]) -> frozenset[str]:
    """Returns the names without `.default`, which, as in `torch.ops`, stands for the overload with no name."""
    return frozenset(name.removesuffix(".default") for name in names)


def _by_operator(node: Node, what: str, read: Callable[[Node], T]) -> dict[str, T]:
    """Returns a mapping whose keys are operators' names, with each value read. Raises all faults together."""

    def read_line(line: Node) -> tuple[str, T]:
        return both(lambda: _full_name(key_of(line)), lambda: read(line))

    return dict(each(read_line, as_mapping(node, what).values()))


def _full_name(key: Node) -> str:
    name = as_text(key)
    if not OPERATOR_NAME.fullmatch(name):
        help = "indent it under an operator" if name in _OPERATOR_KEYS else "write it as in `aten::add.Tensor`"
        raise Fault(key, f"'{name}' is not an operator's full name", help)
    return name


def _read_operators(node: Node) -> dict[str, dict[str, bool]]:
    """Returns the flags of each operator under `operators`."""
    return _by_operator(node, "lines such as `aten::add.Tensor: {}`", _read_flags)


def _read_kernel_keys(node: Node) -> dict[str, tuple[str, ...]]:
    """Returns the kernel keys of each operator under `et_kernel_metadata`."""
    if node.value is None:
        return {}

    def read_list(keys: Node) -> tuple[str, ...]:
        return tuple(each(_kernel_key, as_list(keys, "a list")))

    return _by_operator(node, "a list of kernel keys for each operator", read_list)


def _kernel_key(node: Node) -> str:
    word = as_word(node)
    if not _KERNEL_KEY.fullmatch(word.text):
        help = "write `default`, or each tensor's dtype code and dimension order, as in `v1/6;0,1|6;0,1`"
        raise word.fault(f"'{word.text}' is not a kernel key", help)
    return word.text


def _read_flags(operator: Node) -> dict[str, bool]:
    """Returns the flags that stand under one operator's name, and checks its other keys."""
    # A flag that lacks its indentation stands in place of an operator. `_full_name` reports that.
    if operator.value is None or key_of(operator).value in _OPERATOR_KEYS:
        return {}
    flags = {}

    def read_field(field: Node) -> None:
        key = as_word(key_of(field)).among(_OPERATOR_KEYS, "key")
        name = as_text(key_of(operator))
        if key == "name" and as_text(field) != name:
            raise Fault(field, f"this entry is listed as '{name}'")
        if key in _OPERATOR_FLAGS:
            flags[key] = as_bool(field)

    each(read_field, as_mapping(operator, "options, or `{}`").values())
    return flags

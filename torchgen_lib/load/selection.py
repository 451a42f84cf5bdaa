"""Reads the operator list of a selective build."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from torchgen_lib.load.values import as_bool, as_list, as_mapping, as_text, as_word
from torchgen_lib.load.yaml_nodes import Document, Fault, Node, key_of
from torchgen_lib.model.selection import Selection

OPERATOR_NAME = re.compile(r"\w+::\w+(\.\w+)?", re.A)
# PyTorch's other generators read the keys that are not used here.
KEYS = (
    "operators",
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
    fields: dict[str, Node] = {}
    operators: dict[str, Node] = {}
    keys: dict[str, tuple[str, ...]] = {}
    everything = False
    try:
        fields = _known_fields(document.root, KEYS, "a mapping with the key `operators`")
        everything = "include_all_operators" in fields and as_bool(fields["include_all_operators"])
        operators = as_mapping(fields["operators"], "a mapping by operator name") if "operators" in fields else {}
        keys = _kernel_keys(fields["et_kernel_metadata"]) if "et_kernel_metadata" in fields else {}
    except Fault as fault:
        document.report(fault)
    with_all_overloads, called_by_others = [], []
    for name, node in operators.items():
        try:
            flags = _flags(name, node)
            with_all_overloads += [name] * flags.get("include_all_overloads", True)
            called_by_others += [name] * (not flags.get("is_root_operator", True))
        except Fault as fault:
            document.report(fault)
    document.raise_if_faulty()
    return Selection(
        everything, _overloads(operators), frozenset(with_all_overloads), _overloads(called_by_others), keys
    )


def selection_of_names(names: Collection[str]) -> Selection:
    """`aten::add` selects every overload, and `aten::add.Tensor` one."""
    return Selection(False, _overloads(names), frozenset(names))


def _overloads(names: Iterable[str]) -> frozenset[str]:
    """As in `torch.ops`, `.default` is the overload with no name."""
    return frozenset(name.removesuffix(".default") for name in names)


def _known_fields(node: Node, keys: tuple[str, ...], what: str) -> dict[str, Node]:
    fields = as_mapping(node, what)
    for field in fields.values():
        as_word(key_of(field)).among(keys, "key")
    return fields


def _kernel_keys(node: Node) -> dict[str, tuple[str, ...]]:
    by_name = as_mapping(node, "a list of kernel keys for each operator") if node.value is not None else {}
    return {name: tuple([as_word(key).text for key in as_list(keys, "a list")]) for name, keys in by_name.items()}


def _flags(name: str, node: Node) -> dict[str, bool]:
    if not OPERATOR_NAME.fullmatch(name):
        raise Fault(key_of(node), f"'{name}' is not an operator's full name", "write it as in `aten::add.Tensor`")
    fields = _known_fields(node, _OPERATOR_KEYS, "a mapping of options") if node.value is not None else {}
    if "name" in fields and as_text(fields["name"]) != name:
        raise Fault(fields["name"], f"this entry is listed as '{name}'")
    return {key: as_bool(field) for key, field in fields.items() if key.startswith(("is_", "include_"))}

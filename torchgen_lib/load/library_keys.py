"""Reads the keys `autocast`, `results` and `checks` as far as that needs no schema.

Only a library has these keys, so `library/described/` reads the expressions and checks the names of arguments.
"""

from __future__ import annotations

from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import (
    as_identifier,
    as_list,
    as_mapping,
    as_text,
    as_word,
    as_words,
    check_keys,
    each,
)
from torchgen_lib.model.autocast import POLICIES, Autocast
from torchgen_lib.model.results import BOOL, Check, Result, constant

AUTOCAST_KEYS = ("inputs", "keep", "results_like")
RESULT_KEYS = {
    "like": "The tensor argument whose shape, dtype and device the result has.",
    "shape": "A Python expression, such as [x.size(0), 2 * n] or [dynamic()].",
    "dtype": "A dtype such as int64, or an expression such as x.dtype.",
    "device": "A device such as cpu, or an expression such as x.device.",
    "memory_format": "contiguous_format (the default), channels_last, channels_last_3d or preserve_format.",
    "strides": "A Python expression, such as [1, x.size(0)].",
    "when": "A condition. If it is false, the result is None, or is left out of its list.",
    "for": "Repeats the description for each tensor of a list, as in `x in parts` or `i in range(n)`.",
    "value": "The value of a result that is an integer or a bool.",
}
"""What each key of an entry under `results` means."""


def read_autocast(node: Node) -> Autocast:
    """Reads a policy, or a mapping that has it under `inputs`."""
    if not isinstance(node.value, dict):
        return Autocast(_read_policy(node))
    fields = node.value
    check_keys(fields, AUTOCAST_KEYS)
    if "inputs" not in fields:
        raise Fault(key_of(node), "`autocast` does not say what the inputs are cast to", "add `inputs: float32`")
    keep = sorted({word.text for word in as_words(fields["keep"])}) if "keep" in fields else []
    results_like = as_identifier(fields["results_like"]) if "results_like" in fields else None
    return Autocast(_read_policy(fields["inputs"]), tuple(keep), results_like)


def _read_policy(node: Node) -> str:
    return as_word(node).among(POLICIES, "autocast policy")


def outline_of_results(node: Node) -> tuple[Result, ...]:
    """Returns an empty `Result` for each entry, once the entries' keys are known to be right."""
    entries = as_list(node, "a list with one entry for each result")
    each(descriptions_in, entries)
    return tuple(Result() for _ in entries)


def descriptions_in(entry: Node) -> list[dict[str, Node]]:
    """Returns the mappings in one result's entry. The entry of a list of tensors may have several."""
    return each(_description, entry.value if isinstance(entry.value, list) else [entry])


def _description(node: Node) -> dict[str, Node]:
    fields = as_mapping(node, "a mapping such as `{like: x}`")
    for key, value in fields.items():
        if value.value is None and key not in RESULT_KEYS:
            # In `{shape: x.size(0), 3}`, YAML takes `3` for a key.
            raise Fault(key_of(value), f"unknown key '{key}'", "put quotes around an expression that has a comma")
    check_keys(fields, RESULT_KEYS)
    return fields


def check_nodes(node: Node) -> list[Node]:
    """Returns the conditions under `checks`, which is one condition or a list of them."""
    return node.value if isinstance(node.value, list) else [node]


def outline_of_checks(node: Node) -> tuple[Check, ...]:
    """Returns a `Check` for each condition, with its text but as yet without its expression."""
    return tuple(Check(text, constant(BOOL, True)) for text in each(as_text, check_nodes(node)))

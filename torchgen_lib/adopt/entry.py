"""Writes one operator's entry: its schema, tags and kernels, with comments on what else the library has for it."""

from __future__ import annotations

import os
import re
import textwrap

from torchgen_lib.adopt.model import BuiltKernel, BuiltOperator
from torchgen_lib.model.dispatch import AUTOGRAD_DISPATCH_KEYS, DISPATCH_KEYS, IMPLICIT, META

PLACEHOLDER = "::TODO::"
_WIDTH = 120
# `m.def("name", function)` gives the arguments the names `_0`, `_1` and so on.
_INFERRED = re.compile(r" _0[,)].*->")
_NOT_PLAIN_YAML = re.compile(r": | #")
# What to do with a kernel that `dispatch` does not name, by the start of its key.
_ADVICE = {
    META: "Keep it, or replace it with the key `results`.",
    "Autograd": "Keep it, or replace it with formulas in a derivatives file.",
    "Autocast": "Keep it, or replace it with the key `autocast`.",
    "FuncTorchBatched": "Keep it, or replace it with the key `vmap`.",
    "Functionalize": "Remove it, and add `functionalize: True` if the operator writes an argument.",
    "ADInplaceOrView": "Remove it, since the generated code bumps the versions of written tensors.",
    "BackendSelect": "Remove it, since a `Device` argument chooses the kernel.",
}


def entry_lines(operator: BuiltOperator, root: str) -> list[str]:
    """Returns the lines of the operator's entry. Places in the folder `root` are given relative to it."""
    lines = comment(f"Defined at {_relative(operator.place, root)}.")
    for note in _notes(operator):
        lines += comment(note)

    named = []
    for kernel in sorted(operator.kernels, key=_order):
        if _is_named_in_dispatch(kernel):
            named.append(kernel)
        else:
            lines += comment(f"{kernel.key}: {_origin(kernel, root)}. {_advice(kernel)}")

    lines.append(f"- func: {_scalar(operator.schema)}")
    if operator.tags:
        lines.append(f"  tags: [{', '.join(operator.tags)}]")
    if not named:
        lines.append("  manual_kernel_registration: True  # It has no kernel to name. Or write `dispatch` instead.")
        return lines
    lines.append("  dispatch:")
    function = operator.name.partition("::")[2].replace(".", "_")
    for kernel in named:
        if kernel.key == IMPLICIT:
            lines += comment("If it reads the tensors' data, use the key CompositeExplicitAutograd instead.", "    ")
        if kernel.key == META:
            lines += comment("The key `results` can take the place of this kernel.", "    ")
        hint = _printable(_origin(kernel, root))
        lines.append(f"    {kernel.key}: {PLACEHOLDER}{function}_{kernel.key}  # {hint}")
    return lines


def comment(text: str, indent: str = "") -> list[str]:
    """Returns the text as lines of comment. No word is broken, so a path can be searched for."""
    lines = textwrap.wrap(_printable(text), _WIDTH - len(indent) - 2, break_long_words=False, break_on_hyphens=False)
    return [f"{indent}# {line}" for line in lines]


def _notes(operator: BuiltOperator) -> list[str]:
    notes = []
    if operator.is_custom_op:
        notes.append(
            "Remove its `custom_op`. In place of a method such as `register_fake`, call the function of that name in "
            "`torch.library`."
        )
    if _INFERRED.search(operator.schema):
        notes.append("PyTorch inferred this schema from C++, so it marks no write. Put `!` after each written Tensor.")
    if "__torch__." in operator.schema:
        notes.append("Keep the `torch::class_` of each custom class, in a TORCH_LIBRARY_FRAGMENT block.")
    if operator.missing_module:
        notes.append(f"More is registered by the module {operator.missing_module}. Adopt that too, to see it here.")
    return notes


def _order(kernel: BuiltKernel) -> tuple[int, str]:
    keys = list(DISPATCH_KEYS)
    return keys.index(kernel.key) if kernel.key in DISPATCH_KEYS else len(keys), kernel.key


def _is_named_in_dispatch(kernel: BuiltKernel) -> bool:
    if kernel.falls_through or _is_fake(kernel):
        return False
    return kernel.key in DISPATCH_KEYS and kernel.key not in AUTOGRAD_DISPATCH_KEYS


def _is_fake(kernel: BuiltKernel) -> bool:
    return kernel.key == META and kernel.in_python


def _origin(kernel: BuiltKernel, root: str) -> str:
    if kernel.falls_through:
        what = "a fallthrough"
    elif kernel.in_python:
        what = "in Python"
    else:
        what = "in C++"
    return f"{what}, at {_relative(kernel.place, root)}"


def _advice(kernel: BuiltKernel) -> str:
    if kernel.falls_through and kernel.key.startswith("Autograd"):
        return "Keep it, or replace it with `output_differentiability` in a derivatives file."
    if kernel.falls_through and kernel.key.startswith("Autocast"):
        return "Remove it. Without the key `autocast`, no input is cast."
    for start, advice in _ADVICE.items():
        if kernel.key.startswith(start):
            return advice
    return "Keep it, since nothing is generated for this key."


def _relative(place: str, root: str) -> str:
    """Returns a place without the folder `root`, or without the folder of installed packages."""
    if root and place.startswith(root + os.sep):
        return place.removeprefix(root + os.sep)
    return place.rpartition("site-packages" + os.sep)[2]


def _scalar(schema: str) -> str:
    """Returns the schema as YAML, in quotes if one of its strings would end a plain value."""
    if _NOT_PLAIN_YAML.search(schema):
        return "'" + schema.replace("'", "''") + "'"
    return schema


def _printable(text: str) -> str:
    """Returns the text with escapes for what would end a comment, or what YAML refuses."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)

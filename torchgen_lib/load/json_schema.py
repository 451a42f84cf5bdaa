"""The JSON Schema of an operator file. It judges each value alone; what lies between values is left to the loader.

It is of draft 7, which every editor reads, and its patterns mean the same in JavaScript and in Python.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterable
from typing import Any

from torchgen_lib.load.entry_reader import DEVICE_CHECKS, KEYS, VARIANTS
from torchgen_lib.load.kernels import KERNEL
from torchgen_lib.load.yaml.values import BOOLEANS, IDENTIFIER
from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.types import BASE_TYPES
from torchgen_lib.model.ufunc import DTYPE_CLASSES, DTYPES, LOOP_KINDS

Json = dict[str, Any]

_DESCRIPTIONS = {
    "autogen": "Forms to derive from this one, such as foo.out and foo_.",
    "category_override": "The category in PyTorch's Python bindings. Only for ATen.",
    "cpp_no_default_args": "Arguments whose defaults the C++ functions leave out.",
    "device_check": "NoCheck lets an accelerator's kernel take tensors on several devices.",
    "device_guard": "Whether the first tensor's device is made current for an accelerator's kernel.",
    "dispatch": "The kernel of each dispatch key. Default: a CompositeImplicitAutograd kernel named like the operator.",
    "doc": "The Python function's docstring.",
    "func": "The schema: name.overload(arguments) -> returns.",
    "functionalize": "Asks for a Functionalize kernel, for an operator that writes its arguments.",
    "manual_cpp_binding": "The C++ function is written by hand. Only for ATen.",
    "manual_kernel_registration": "Registers the schema alone; you register every kernel.",
    "precomputed": "Values that the meta function hands to the kernel: lines of `dim -> int dim`, or `int size`.",
    "python_module": "The submodule of torch that has the Python function. Only for ATen.",
    "structured": "Marks the out= form of a structured operator.",
    "structured_delegate": "The name of the structured out= form that serves this one.",
    "structured_inherits": "The meta class's parent, such as TensorIteratorBase.",
    "tags": "Tags of PyTorch's tags.yaml.",
    "ufunc_inner_loop": "Makes the operator pointwise, from one scalar function: `softclip (Floating)`.",
    "use_const_ref_for_mutable_tensors": "Passes a written tensor as const at::Tensor&.",
    "variants": "Whether it is a function, a method of Tensor, or both. Only ATen can have methods.",
    "vmap": "The name of the batch rule.",
}
_NAME = IDENTIFIER.pattern
_OPERATOR = rf"{_NAME}(?:\.{_NAME})?"
_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""


def operator_file_schema(tags: Collection[str]) -> Json:
    own = _shapes(tags)
    properties = {key: {"description": _DESCRIPTIONS[key], **(own.get(key) or _of_field(key))} for key in sorted(KEYS)}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "PyTorch operators",
        "description": "An operator file of rules_torchgen, or ATen's native_functions.yaml.",
        "type": "array",
        "items": {**_mapping(properties), "required": ["func"]},
        "definitions": {
            "kernel": _text(KERNEL.pattern, "the name of one C++ function", padded=True),
            "loop": _loop(),
            "switch": _switch(),
        },
    }


def _shapes(tags: Collection[str]) -> dict[str, Json]:
    """Of the keys whose field's type does not tell."""
    kernel, loop = _defined("kernel"), _defined("loop")
    dispatch = _mapping(dict.fromkeys(DISPATCH_KEYS, kernel))
    return {
        "autogen": _words(_OPERATOR, "operator names, such as foo.out"),
        "device_check": {"enum": list(DEVICE_CHECKS)},
        "dispatch": {**dispatch, "patternProperties": {f"^(?=.*,){_listed(_one_of(DISPATCH_KEYS))}$": kernel}},
        "doc": {"type": "string"},
        "func": _text(_function(), f"name(Type argument, ...) -> Type, with the types {', '.join(BASE_TYPES)}"),
        "precomputed": {"type": "array", "items": _precomputed()},
        "structured_delegate": _text(_OPERATOR, "an operator's name, such as foo.out"),
        "tags": _choices(tags),
        "ufunc_inner_loop": {"anyOf": [loop, _mapping(dict.fromkeys(LOOP_KINDS, loop))]},
        "variants": _choices(VARIANTS),
    }


def _of_field(key: str) -> Json:
    field = next(field for field in dataclasses.fields(NativeFunction) if field.name == key)
    return {
        "bool": {"allOf": [_defined("switch")], "default": field.default},
        "str | None": _text(_NAME, "a name of letters, digits and '_'"),
        "tuple[str, ...]": _words(_NAME, "names"),
    }[str(field.type)]


def _defined(name: str) -> Json:
    return {"$ref": f"#/definitions/{name}"}


def _mapping(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _text(pattern: str, expected: str, *, padded: bool = False) -> Json:
    whole = f"^{pattern}$" if padded else rf"^\s*{pattern}\s*$"
    # The message is an extension, which the YAML language server shows in place of the pattern.
    return {"type": "string", "pattern": whole, "patternErrorMessage": f"Expected {expected}."}


def _one_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(words)})"


def _listed(pattern: str) -> str:
    return rf"{pattern}(?:\s*,\s*{pattern})*"


def _words(pattern: str, expected: str, **extra: Any) -> Json:
    """`a, b` or `[a, b]`."""
    text = {**_text(_listed(pattern), expected), **extra}
    return {**text, "type": ["string", "array"], "items": text}


def _choices(words: Collection[str]) -> Json:
    """An editor offers the examples."""
    return _words(_one_of(words), f"some of {', '.join(words)}", examples=list(words))


def _switch() -> Json:
    """An editor's YAML reads `yes` and `off` as text."""
    spellings = ("".join(f"[{letter}{letter.upper()}]" for letter in word) for word in BOOLEANS)
    return {**_text(_one_of(spellings), "True or False"), "type": ["boolean", "string"]}


def _loop() -> Json:
    dtypes = (*DTYPE_CLASSES, *DTYPES)
    pattern = rf"{_NAME}\s*\(\s*{_listed(_one_of(dtypes))}\s*\)"
    return _text(pattern, f"a function and its dtypes, as in `add (Floating, Half)`, of {', '.join(dtypes)}")


def _typed() -> str:
    """A type and what follows it, up to a comma or a parenthesis that is not nested or quoted."""
    rest = rf"""[^,()\[\]"']|\([^()]*\)|\[(?:[^\[\]"']|{_STRING})*\]|{_STRING}"""
    return rf"\s*{_one_of(BASE_TYPES)}\b(?:{rest})*"


def _function() -> str:
    item = rf"(?:\s*\*\s*|{_typed()})"
    parentheses = rf"\((?:{item}(?:,|(?=\))))*\s*\)"
    return rf"(?:{_NAME}\s*::\s*)?{_OPERATOR}\s*{parentheses}\s*->(?:\s*{parentheses}|{_typed()})"


def _precomputed() -> Json:
    return _text(rf"(?:{_NAME}\s*->)?{_typed()}(?:,{_typed()})*", "`dim -> int dim`, or `int size`")

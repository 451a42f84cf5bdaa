"""The kinds of value that a key of an operator file can have. `keys.py` gives each key one of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from torchgen_lib.load import json_shapes as shapes
from torchgen_lib.load.kernels import KERNEL, read_dispatch
from torchgen_lib.load.library_keys import RESULT_KEYS, outline_of_checks, outline_of_results, read_autocast
from torchgen_lib.load.schema_checks import read_schema
from torchgen_lib.load.structured_keys import read_inner_loops, read_precomputed
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import (
    BOOLEANS,
    all_among,
    as_bool,
    as_cpp_name,
    as_identifier,
    as_text,
    as_word,
    as_words,
)
from torchgen_lib.model.autocast import POLICIES
from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.model.types import BASE_TYPES
from torchgen_lib.model.ufunc import DTYPE_CLASSES, DTYPES, LOOP_KINDS


class ValueKind(NamedTuple):
    """A kind of value, as the loader reads it and as an editor checks it."""

    read: Callable[[Node], object]
    """Returns the value for the key's field of `NativeFunction`, or raises a `Fault`."""
    shape: shapes.Shape
    """The value's JSON Schema."""


def one_of(what: str, choices: Mapping[str, object]) -> ValueKind:
    """Returns the kind for one word out of `choices`, which maps each word to the value that the field gets.

    `what` names such a word in messages, as in "unknown device check 'Same'".
    """

    def read(node: Node) -> object:
        return choices[as_word(node).among(choices, what)]

    return ValueKind(read, {"enum": list(choices)})


def some_of(what: str, choices: Collection[str]) -> ValueKind:
    """Returns the kind for `a, b` or `[a, b]` out of `choices`. The field gets a sorted tuple."""
    known = frozenset(choices)

    by_text: dict[str, tuple[str, ...]] = {}

    def read(node: Node) -> tuple[str, ...]:
        if isinstance(node.value, str) and node.value in by_text:  # Most entries repeat one of a few texts.
            return by_text[node.value]
        chosen = tuple(sorted(set(all_among(as_words(node), known, what))))
        if isinstance(node.value, str):
            by_text[node.value] = chosen
        return chosen

    return ValueKind(read, shapes.words(shapes.any_of(choices), f"some of {', '.join(choices)}", examples=choices))


def _read_names(node: Node) -> tuple[str, ...]:
    return tuple(sorted({word.text for word in as_words(node)}))


_NAME_SHAPE = shapes.text(shapes.NAME, "a name of letters, digits and '_'")

# Kinds that any key can have.

SWITCH = ValueKind(as_bool, {"allOf": [shapes.reference("switch")]})
TEXT = ValueKind(lambda node: as_text(node).strip(), {"type": "string"})
NAME = ValueKind(as_identifier, _NAME_SHAPE)
CPP_NAME = ValueKind(as_cpp_name, _NAME_SHAPE)
"""A name that generated code will use, so it cannot be a C++ keyword or a macro."""
NAMES = ValueKind(_read_names, shapes.words(shapes.NAME, "names"))
OPERATOR_NAME = ValueKind(
    lambda node: as_word(node).text, shapes.text(shapes.OPERATOR_NAME, "an operator's name, such as foo.out")
)
OPERATOR_NAMES = ValueKind(_read_names, shapes.words(shapes.OPERATOR_NAME, "operator names, such as foo.out"))

# Kinds with a syntax of their own, each for one key.

SCHEMA = ValueKind(
    read_schema,
    shapes.text(shapes.FUNCTION_SCHEMA, f"name(Type argument, ...) -> Type, with the types {', '.join(BASE_TYPES)}"),
)

_SEVERAL_DISPATCH_KEYS = f"^(?=.*,){shapes.comma_separated(shapes.any_of(DISPATCH_KEYS))}$"
DISPATCH_TABLE = ValueKind(
    lambda node: read_dispatch(node, "at", structured=False, ignored_keys=()),
    {
        **shapes.mapping(dict.fromkeys(DISPATCH_KEYS, shapes.reference("kernel"))),
        "patternProperties": {_SEVERAL_DISPATCH_KEYS: shapes.reference("kernel")},
    },
)
"""The kind of `dispatch`. Its reader only finds faults: the real kernels depend on the entry's other keys."""

_PRECOMPUTED_LINE = rf"(?:{shapes.NAME}\s*->)?{shapes.ARGUMENT}(?:,{shapes.ARGUMENT})*"
PRECOMPUTED = ValueKind(
    read_precomputed, {"type": "array", "items": shapes.text(_PRECOMPUTED_LINE, "`dim -> int dim`, or `int size`")}
)

INNER_LOOPS = ValueKind(
    read_inner_loops,
    {"anyOf": [shapes.reference("loop"), shapes.mapping(dict.fromkeys(LOOP_KINDS, shapes.reference("loop")))]},
)

_POLICY: shapes.Shape = {"enum": list(POLICIES)}
_LONG_AUTOCAST = shapes.mapping({"inputs": _POLICY, "keep": NAMES.shape, "results_like": _NAME_SHAPE})
AUTOCAST = ValueKind(read_autocast, {"anyOf": [_POLICY, {**_LONG_AUTOCAST, "required": ["inputs"]}]})

_RESULT = shapes.reference("result")
RESULTS = ValueKind(
    outline_of_results, {"type": "array", "items": {"anyOf": [_RESULT, {"type": "array", "items": _RESULT}]}}
)
CHECKS = ValueKind(outline_of_checks, {"type": ["string", "array"], "items": {"type": "string"}})

_SOME_VARIANTS = some_of("variant", ("function", "method"))


def _read_variants(node: Node) -> object:
    if node.value == []:
        raise Fault(node, "an operator needs a variant", "write `function`, or remove the line")
    return _SOME_VARIANTS.read(node)


VARIANTS = ValueKind(_read_variants, _SOME_VARIANTS.shape)


def shared_shapes() -> dict[str, shapes.Shape]:
    """Returns the JSON Schema's `definitions`, to which the shapes above refer."""
    dtypes = (*DTYPE_CLASSES, *DTYPES)
    loop = shapes.text(
        rf"{shapes.NAME}\s*\(\s*{shapes.comma_separated(shapes.any_of(dtypes))}\s*\)",
        f"a function and its dtypes, as in `add (Floating, Half)`, of {', '.join(dtypes)}",
    )
    # An editor's YAML reads `yes` and `off` as text, so a switch can be a string too.
    switch = shapes.text(shapes.any_of(_in_any_case(word) for word in BOOLEANS), "True or False")
    return {
        "kernel": shapes.exact_text(KERNEL.pattern, "the name of one C++ function"),
        "loop": loop,
        "result": shapes.mapping({key: _shape_in_a_result(key) for key in RESULT_KEYS}),
        "switch": {**switch, "type": ["boolean", "string"]},
    }


def _shape_in_a_result(key: str) -> shapes.Shape:
    # An editor's YAML reads the expressions `3` and `True` as a number and a boolean.
    scalars = ["string", "integer", "boolean"]
    if key in ("shape", "strides"):
        return {"description": RESULT_KEYS[key], "type": ["string", "array"], "items": {"type": scalars}}
    return {"description": RESULT_KEYS[key], "type": scalars}


def _in_any_case(word: str) -> str:
    """Returns a pattern for the word in any mix of cases: `on` gives `[oO][nN]`."""
    return "".join(f"[{letter}{letter.upper()}]" for letter in word)

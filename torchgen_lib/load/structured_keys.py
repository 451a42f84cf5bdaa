"""Reads the keys of a structured operator that have a syntax of their own."""

from __future__ import annotations

import re

from torchgen_lib.load.reserved import why_reserved
from torchgen_lib.load.yaml.document import Fault, Node, key_of
from torchgen_lib.load.yaml.values import (
    Word,
    all_among,
    as_list,
    as_mapping,
    as_text,
    as_word,
    check_cpp_name,
    each,
    expected,
    split_words,
)
from torchgen_lib.model.operator import Precomputed
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.schema_parser import SchemaError, parse_argument
from torchgen_lib.model.ufunc import DTYPE_CLASSES, DTYPES, LOOP_KINDS, UfuncInnerLoop

LOOP = re.compile(r"\s*([A-Za-z_]\w*)\s*\((.*)\)\s*", re.A | re.S)


def read_precomputed(node: Node) -> tuple[Precomputed, ...]:
    items = []
    for line in as_list(node, "a list of lines such as `- dim -> int dim`"):
        text = as_text(line)
        replaced, arrow, values = text.rpartition("->")
        words = split_words(line, values, len(text) - len(values))
        items.append(Precomputed(replaced.strip() if arrow else None, tuple(each(_precomputed_value, words))))
    return tuple(sorted(items, key=lambda item: item.replaces is None))


def _precomputed_value(word: Word) -> Argument:
    try:
        value = parse_argument(word.text)
    except SchemaError as error:
        raise Fault(word.node, error.message, error.help, word.offset + error.offset, error.width) from None
    for name in (value.name, value.name.upper()):
        if why := why_reserved(name):
            raise word.fault(f"{why}, and a precomputed value needs its name in capitals too", "rename it")
    if value.name == value.name.upper():
        help = "the name in capitals is taken by the template parameter that says whether the value is set"
        raise word.fault(f"the precomputed value '{value.name}' needs a lower-case letter", help)
    if value.default is not None or value.annotation is not None:
        raise word.fault("a precomputed value has a type and a name only")
    return value


def read_inner_loops(node: Node) -> tuple[UfuncInnerLoop, ...]:
    if isinstance(node.value, str):
        return (_inner_loop("Generic", node),)
    lines = as_mapping(node, "lines such as `Generic: add (Floating, Half)`").values()
    if not lines:
        raise Fault(node, "a ufunc needs a loop", "write one, as in `add (Floating, Half)`, or remove the line")
    return tuple(
        sorted(each(lambda line: _inner_loop(as_word(key_of(line)).among(LOOP_KINDS, "kind of loop"), line), lines))
    )


def _inner_loop(kind: str, node: Node) -> UfuncInnerLoop:
    loop = LOOP.fullmatch(as_text(node))
    if loop is None:
        raise expected(node, "a function and its dtypes, as in `add (Floating, Half)`")
    check_cpp_name(node, loop[1])
    names = all_among(split_words(node, loop[2], loop.start(2)), (*DTYPES, *DTYPE_CLASSES), "dtype")
    dtypes = {dtype for name in names for dtype in DTYPE_CLASSES.get(name, (name,))}
    return UfuncInnerLoop(kind, loop[1], tuple(dtype for dtype in DTYPES if dtype in dtypes))

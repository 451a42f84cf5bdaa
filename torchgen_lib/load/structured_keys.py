"""Reads `precomputed` and `ufunc_inner_loop`, whose values have a syntax of their own."""

from __future__ import annotations

import re

from torchgen_lib.load.reserved import why_reserved
from torchgen_lib.load.yaml.node import Fault, Node, key_of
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

_LOOP = re.compile(r"\s*([A-Za-z_]\w*)\s*\((.*)\)\s*", re.A | re.S)


def read_precomputed(node: Node) -> tuple[Precomputed, ...]:
    """Returns the lines of `precomputed`: first those that replace an argument, then those that add values."""
    replacing = []
    adding = []
    for line in as_list(node, "a list of lines such as `- dim -> int dim`"):
        text = as_text(line)
        replaced, arrow, declarations = text.rpartition("->")
        words = split_words(line, declarations, len(text) - len(declarations))
        values = tuple(each(_precomputed_value, words))
        if arrow:
            replacing.append(Precomputed(replaced.strip(), values))
        else:
            adding.append(Precomputed(None, values))
    return (*replacing, *adding)


def _precomputed_value(word: Word) -> Argument:
    try:
        value = parse_argument(word.text, in_aten=True)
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
    """Returns the loops of `ufunc_inner_loop`, sorted by kind. A bare `add (Floating)` is the `Generic` loop."""
    if isinstance(node.value, str):
        return (_inner_loop("Generic", node),)
    lines = as_mapping(node, "lines such as `Generic: add (Floating, Half)`").values()
    if not lines:
        raise Fault(node, "a ufunc needs a loop", "write one, as in `add (Floating, Half)`, or remove the line")
    return tuple(sorted(each(_labelled_loop, lines)))


def _labelled_loop(line: Node) -> UfuncInnerLoop:
    kind = as_word(key_of(line)).among(LOOP_KINDS, "kind of loop")
    return _inner_loop(kind, line)


def _inner_loop(kind: str, node: Node) -> UfuncInnerLoop:
    match = _LOOP.fullmatch(as_text(node))
    if match is None:
        raise expected(node, "a function and its dtypes, as in `add (Floating, Half)`")
    function, dtype_list = match.groups()
    check_cpp_name(node, function)
    dtypes: set[str] = set()
    for name in all_among(split_words(node, dtype_list, match.start(2)), (*DTYPES, *DTYPE_CLASSES), "dtype"):
        dtypes.update(DTYPE_CLASSES.get(name, [name]))
    return UfuncInnerLoop(kind, function, tuple(dtype for dtype in DTYPES if dtype in dtypes))

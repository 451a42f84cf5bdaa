"""Reads the keys of a derivatives entry, which say what input or output each formula is for."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from torchgen_lib.load.yaml.node import Fault, Node, key_of, raise_together
from torchgen_lib.load.yaml.values import Word, as_words, expected
from torchgen_lib.model.derivative import FORMULA_TYPES_HELP, DifferentiabilityInfo, Gradient, fits_formulas, outputs_of
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.support.diagnostics import did_you_mean

DIFFERENTIABILITY = "output_differentiability"
NON_DIFFERENTIABLE = "non_differentiable"
_ENTRY_KEYS = ("name", "dispatch", DIFFERENTIABILITY)


class Lines(NamedTuple):
    """The formulas of an entry, split into backward and forward ones."""

    backward: dict[tuple[str, ...], Node]
    """The formulas for gradients, by the names of their inputs."""
    forward: dict[tuple[int, ...], Node]
    """The formulas for tangents, by the positions of their outputs."""


def formula_of(node: Node) -> str:
    """Returns the text after a line's colon."""
    if not isinstance(node.value, str) or not node.value.strip():
        fault = expected(node, "a C++ expression")
        fault.help = "put a formula that starts with '{' or '[', or has ': ' in it, in quotes"
        raise fault
    return node.value.strip()


def sort_lines(f: NativeFunction, lines: Sequence[Node]) -> Lines:
    """Splits the lines by the names before their colons: inputs mean a backward formula, and outputs a forward one."""
    inputs = _inputs_by_key(f)
    output_positions = _outputs_by_key(f, taken=inputs)

    targets = {node: _targets(node, f, inputs) for node in lines}
    known = [*inputs, *output_positions]
    unknown = []
    for words in targets.values():
        unknown += [_unknown_name(word, f, known) for word in words if word.text not in known]
    raise_together(unknown)

    sorted_lines = Lines({}, {})
    seen: set[str | int] = set()
    for node, words in targets.items():
        if not words:
            continue
        is_backward = words[0].text in inputs
        for word in words:
            if (word.text in inputs) != is_backward:
                raise word.fault("a formula is either for inputs or for outputs", "give each a line of its own")
            # An input or an output may have several keys, so its key does not identify it.
            target = inputs[word.text].name if is_backward else output_positions[word.text]
            if target in seen:
                raise word.fault(f"'{word.text}' has two formulas")
            seen.add(target)
            type = inputs[word.text].type if is_backward else outputs_of(f)[output_positions[word.text]].type
            if not fits_formulas(type) and formula_of(node) != NON_DIFFERENTIABLE:
                raise word.fault(f"'{word.text}' is a `{type}`, which cannot have a formula", FORMULA_TYPES_HELP)
        if is_backward:
            sorted_lines.backward[tuple([inputs[word.text].name for word in words])] = node
        else:
            sorted_lines.forward[tuple([output_positions[word.text] for word in words])] = node
    return sorted_lines


def read_gradients(f: NativeFunction, key: str, lines: dict[str, Node]) -> DifferentiabilityInfo:
    """Returns only the gradient formulas of an entry of ATen's, as they are written. It checks none of their C++."""
    inputs = [a.name for a in f.func.tensors]
    backward: dict[tuple[str, ...], Node]
    if lines.keys() <= {*inputs, "result", DIFFERENTIABILITY}:  # Most entries have only these keys.
        backward = {(name,): lines[name] for name in inputs if name in lines and name != DIFFERENTIABILITY}
    else:
        backward = sort_lines(f, [node for name, node in lines.items() if name != DIFFERENTIABILITY]).backward
    gradients = [Gradient(names, formula_of(node)) for names, node in backward.items()]
    return DifferentiabilityInfo(f, key, (), (), tuple([g for g in gradients if g.formula != NON_DIFFERENTIABLE]))


def key_of_input(f: NativeFunction, name: str) -> str:
    """Returns the key for an input's formula. If an entry uses the name itself as a key, that gets a trailing `_`."""
    if name in _ENTRY_KEYS:
        return _free_name(name, [a.name for a in f.func.inputs])
    return name


def _inputs_by_key(f: NativeFunction) -> dict[str, Argument]:
    """Returns the inputs that hold tensors, by each key that can name them."""
    inputs = {}
    for argument in f.func.tensor_holders:
        inputs[argument.schema_name] = argument
        inputs[key_of_input(f, argument.name)] = argument
    return inputs


def _outputs_by_key(f: NativeFunction, taken: Collection[str]) -> dict[str, int]:
    """Returns the positions of the outputs that hold tensors, by each key that can name them."""
    positions: dict[str, int] = {}
    for position, output in enumerate(outputs_of(f)):
        if output.type.holds_tensors:
            for name in output.names:
                positions[_free_name(name, [*taken, *_ENTRY_KEYS, *positions])] = position
    return positions


def _free_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _targets(line: Node, f: NativeFunction, tensor_inputs: Collection[str]) -> list[Word]:
    """Returns the names before a line's colon. It drops a non-tensor input that is marked `non_differentiable`."""
    words = []
    for word in as_words(key_of(line)):
        is_other_input = word.text not in tensor_inputs and word.text in [a.schema_name for a in f.func.inputs]
        if not (is_other_input and formula_of(line) == NON_DIFFERENTIABLE):
            words.append(word)
    return words


def _unknown_name(word: Word, f: NativeFunction, known: Sequence[str]) -> Fault:
    for argument in f.func.inputs:
        if argument.schema_name == word.text:
            return word.fault(f"`{argument.type} {word.text}` is not a tensor, so it has no gradient")
    help = did_you_mean(word.text, [*known, DIFFERENTIABILITY]) or f"expected one of: {', '.join(known)}"
    return word.fault(f"'{f.func.name}' has no tensor input or output named '{word.text}'", help)

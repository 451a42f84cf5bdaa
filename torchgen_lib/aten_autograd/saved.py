"""What a backward node saves: the arguments and outputs that its formulas read, or only their metadata."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from torchgen_lib.aten_autograd.metadata import ACCESSORS, POSSIBLE_ACCESS
from torchgen_lib.cpp.types import TypeStyle, argument_type, owning_type, without_reference
from torchgen_lib.model.derivative import DifferentiabilityInfo, is_foreach, outputs_of
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.types import Type

# The C++ types of the members that a node releases after backward.
TENSOR = "SavedVariable"
TENSORS = "std::vector<SavedVariable>"
SCALARS = "::std::vector<at::Scalar>"
RELEASED_LISTS = (TENSORS, SCALARS)
"""A member of one of these types has a flag that says it was released, since an empty list may be a real value."""

_WORD = re.compile(r"\w+")


class Member(NamedTuple):
    """One value that a node saves."""

    name: str
    """The name by which the node's formulas read the value, such as `other` or `self_sym_sizes`."""
    type: str
    """The C++ type of its field."""
    value: str
    """The C++ that computes it in the kernel. A tensor has yet to be wrapped in a `SavedVariable`."""
    is_output: bool
    """True if the value comes from an output, and so is saved after the call."""
    source_type: Type
    """The schema's type of the argument or output that it comes from."""

    @property
    def holds_tensors(self) -> bool:
        return self.type in (TENSOR, TENSORS)

    @property
    def field(self) -> str:
        """Returns the name of the C++ field.

        A tensor's field ends in `_`, so that `name` can be the unpacked tensor.
        """
        return f"{self.name}_" if self.holds_tensors else self.name

    @property
    def is_output_argument(self) -> str:
        """Returns `is_output` as the argument of a C++ call."""
        return "/*is_output=*/true" if self.is_output else "/*is_output=*/false"


class NodeFormula(NamedTuple):
    """A gradient formula as the node runs it."""

    inputs: tuple[str, ...]
    """The inputs whose gradients it gives."""
    text: str
    """The formula in terms of the members: `self.sym_sizes()` has become `self_sym_sizes`."""
    members: Sequence[Member]
    """The members that it reads."""


class SavedState(NamedTuple):
    """A node's formulas, and all that they need."""

    formulas: Sequence[NodeFormula]
    members: Sequence[Member]
    """The saved values: first those from arguments, then those from outputs. Each part is sorted by name."""


class _Source(NamedTuple):
    """An argument or an output, which a formula can name."""

    type: Type
    is_output: bool


@cache
def saved_state(info: DifferentiabilityInfo) -> SavedState:
    """Returns the values that this entry's node saves, and its formulas rewritten to read those values."""
    sources = _sources(info.function)
    formulas = []
    members_by_name = {}
    for gradient in info.gradients:
        members: list[Member] = []
        text = gradient.formula
        # The node of a foreach operator saves whole lists.
        if not is_foreach(info.function):
            text, members = _replace_metadata_reads(text, sources)
        # Any word counts, not only a variable: PyTorch's Python bindings expect a member `real` for `at::real(grad)`.
        for word in dict.fromkeys(_WORD.findall(text)):
            if word in sources:
                members.append(_whole_value(word, sources[word]))
        formulas.append(NodeFormula(gradient.inputs, text, members))
        for member in members:
            members_by_name[member.name] = member
    return SavedState(formulas, sorted(members_by_name.values(), key=lambda member: (member.is_output, member.name)))


def _sources(f: NativeFunction) -> dict[str, _Source]:
    """Returns the operator's outputs and arguments, by name. An argument hides an output of the same name."""
    sources = {}
    for output in outputs_of(f):
        for name in output.names:
            sources[name] = _Source(output.type, is_output=True)
    for a in f.func.inputs:
        sources[a.name] = _Source(a.type, is_output=False)
    return sources


def _replace_metadata_reads(formula: str, sources: Mapping[str, _Source]) -> tuple[str, list[Member]]:
    """Returns the formula with a member in place of each call such as `self.dim()`, and those members."""
    members = []

    def replacement(call: re.Match[str]) -> str:
        tensor = call["object"] or call["argument"]
        accessor = ACCESSORS.get(call["method"] or call["function"])
        source = sources.get(tensor)
        if accessor is None or source is None or not source.type.is_tensor_like:
            return call[0]
        name = f"{tensor}_{accessor.suffix}"
        if call["index"]:
            name += "_" + call["index"].replace("-", "minus_")
        value = accessor.saved_value.format(tensor) if accessor.saved_value else call[0]
        members.append(Member(name, accessor.type, value, source.is_output, source.type))
        return accessor.read_back.format(name)

    return POSSIBLE_ACCESS.sub(replacement, formula), members


@cache
def _whole_value(name: str, source: _Source) -> Member:
    """Returns the member that keeps an argument or output itself, in a type that owns its data."""
    type = source.type
    value = name
    if type.is_tensor_like:
        cpp_type = TENSORS if type.is_list else TENSOR
    elif type.base == "str":
        cpp_type = "std::optional<std::string>" if type.is_optional else "std::string"
    elif type.is_optional and type.elem and type.elem.elem:  # An optional list, such as `int[]?`.
        cpp_type = f"c10::OptionalArray<{owning_type(type.elem.elem)}>"
    elif type.is_list and not (type.base == "bool" and type.size):  # A `bool[3]` is a `std::array` already.
        cpp_type = owning_type(type)
        value = f"{name}.vec()"
    else:
        cpp_type = without_reference(argument_type(type, False, TypeStyle(symint=True)))
    return Member(name, cpp_type, value, source.is_output, type)

"""What a node saves. Where a formula asks a tensor only for its shape or the like, that answer is saved instead."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from torchgen_lib.cpp.types import TypeStyle, argument_type, owning_type, without_reference
from torchgen_lib.model.derivative import DifferentiabilityInfo, Gradient, is_foreach, outputs_of
from torchgen_lib.model.types import Type

TENSOR = "SavedVariable"
TENSORS = "std::vector<SavedVariable>"
SCALARS = "::std::vector<at::Scalar>"
_SIZES = "std::vector<c10::SymInt>"
_OPTIONAL_SIZES = "c10::OptionalArray<c10::SymInt>"


class _Question(NamedTuple):
    suffix: str
    """Python shows the member as `_saved_` and its name, so this is public."""
    type: str
    answer: str = ""
    """How to ask, if not as the formula does. `{0}` is the tensor."""


_QUESTIONS = {
    ".dim": _Question("dim", "int64_t"),
    ".is_conj": _Question("conjugate", "bool"),
    ".layout": _Question("layout", "at::Layout"),
    ".numel": _Question("numel", "int64_t"),
    ".options": _Question("options", "at::TensorOptions"),
    ".scalar_type": _Question("scalar_type", "at::ScalarType"),
    ".sym_blocksize": _Question("self_sym_blocksize_opt", _OPTIONAL_SIZES, "at::sparse_csr::getSymIntBlockSize({0})"),
    ".sym_numel": _Question("sym_numel", "c10::SymInt"),
    ".sym_size": _Question("sym_argsize", "c10::SymInt"),
    ".sym_sizes": _Question("sym_sizes", _SIZES, "{0}.sym_sizes().vec()"),
    ".sym_strides": _Question("sym_strides", _SIZES, 'strides_or_error({0}, "{0}").vec()'),
    "->sym_sizes": _Question("sym_sizes_opt", _OPTIONAL_SIZES, "sizes_if_given({0})"),
    "TensorGeometry": _Question("geometry", "at::TensorGeometry"),
    "to_args_scalartypes": _Question("args_scalartypes", "std::vector<at::ScalarType>"),
    "to_args_sizes": _Question("args_sizes", "std::vector<std::vector<int64_t>>"),
    "to_args_sizes_symint": _Question("args_sizes_symint", "std::vector<std::vector<c10::SymInt>>"),
    "zeros_like": _Question("info", "torch::autograd::generated::TypeAndSize", "{0}"),
}
_WORD = re.compile(r"\w+")
_ASKING = re.compile(
    r"(?<![\w.])(?:(?P<object>\w+)(?P<method>(?:\.|->)\w+)\((?P<index>-?\w*)\)|(?:at::)?(?P<function>\w+)\((?P<of>\w+)\))"
)


class Member(NamedTuple):
    name: str
    """What the formula calls it."""
    type: str
    source: str
    """The argument or output from which it comes."""
    value: str
    """The C++ that gives it from the source, or the source alone for tensors."""
    is_output: bool
    source_type: Type

    @property
    def field(self) -> str:
        return f"{self.name}_" if self.type in (TENSOR, TENSORS) else self.name


class NodeFormula(NamedTuple):
    inputs: tuple[str, ...]
    text: str
    """In terms of the members."""
    members: Sequence[Member]


class SavedState(NamedTuple):
    formulas: Sequence[NodeFormula]
    members: Sequence[Member]
    """Of the arguments, then of the outputs; each in the order of their names."""


@cache
def saved_state(info: DifferentiabilityInfo) -> SavedState:
    sources = {name: (o.type, True) for o in outputs_of(info.function) for name in o.names}
    sources |= {a.name: (a.type, False) for a in info.function.func.inputs}
    formulas = [_node_formula(gradient, sources, is_foreach(info.function)) for gradient in info.gradients]
    members = {member.name: member for formula in formulas for member in formula.members}
    return SavedState(formulas, sorted(members.values(), key=lambda member: (member.is_output, member.name)))


def _node_formula(gradient: Gradient, sources: Mapping[str, tuple[Type, bool]], saves_whole: bool) -> NodeFormula:
    members = []

    def answered(match: re.Match[str]) -> str:
        source, question = match["object"] or match["of"], _QUESTIONS.get(match["method"] or match["function"])
        if question is None or source not in sources or not sources[source][0].is_tensor_like:
            return match[0]
        type, is_output = sources[source]
        name = "_".join(filter(None, (source, question.suffix, (match["index"] or "").replace("-", "minus_"))))
        value = question.answer.format(source) or match[0]
        members.append(Member(name, question.type, source, value, is_output, type))
        return f"{name}.zeros()" if match["function"] == "zeros_like" else name

    text = gradient.formula if saves_whole else _ASKING.sub(answered, gradient.formula)
    # PyTorch's Python bindings read a member for each such word, even for the `real` of `at::real(grad)`.
    members += [_whole(word, *sources[word]) for word in dict.fromkeys(_WORD.findall(text)) if word in sources]
    return NodeFormula(gradient.inputs, text, members)


@cache
def _whole(name: str, type: Type, is_output: bool) -> Member:
    value = name
    if type.is_tensor_like:
        cpp_type = TENSORS if type.is_list else TENSOR
    elif type.base == "str":
        cpp_type = "std::optional<std::string>" if type.is_optional else "std::string"
    elif type.is_optional and type.elem and type.elem.elem:
        cpp_type = f"c10::OptionalArray<{owning_type(type.elem.elem)}>"
    elif type.is_list and not (type.base == "bool" and type.size):
        cpp_type, value = owning_type(type), f"{name}.vec()"
    else:
        cpp_type = without_reference(argument_type(type, False, TypeStyle(symint=True)))
    return Member(name, cpp_type, name, value, is_output, type)

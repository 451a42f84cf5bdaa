"""The backward node of one entry: what it saves, and how it calls the gradient formulas."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.text import function, paragraphs, tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.autograd.formulas import gradient_formula, has_tensors, is_list, value_type
from torchgen_lib.model.derivative import DifferentiabilityInfo, Gradient
from torchgen_lib.model.formula_scope import Role, Variable
from torchgen_lib.model.gradient_reads import gradients_read
from torchgen_lib.support.code_template import indent
from torchgen_lib.support.cpp_lexer import blanked

NODE = "Node"
"""The name of every node's class. Each entry has a namespace of its own."""


class SavedValue(NamedTuple):
    """An argument or an output that the node keeps for backward."""

    variable: Variable
    needed_for: set[int]
    """The inputs whose gradient formulas read it, by their index among the differentiable inputs."""


def saved_values(info: DifferentiabilityInfo) -> list[SavedValue]:
    """Returns the arguments and outputs that the gradient formulas read."""
    by_member: dict[str, SavedValue] = {}
    for gradient in info.gradients:
        indices = _input_indices(info, gradient)
        for variable in gradient_formula(info, gradient).variables:
            if variable.role in (Role.argument, Role.output):
                saved = by_member.setdefault(member_name(variable), SavedValue(variable, set()))
                saved.needed_for.update(indices)
    return list(by_member.values())


def member_name(variable: Variable) -> str:
    """Returns the member in which the node saves a variable, such as `argument_self` or `metadata_of_output_0`."""
    name = f"argument_{variable.argument}" if variable.argument else f"output_{variable.position}"
    if variable.metadata_only:
        return f"metadata_of_{name}"
    return name


def saves_tensors(variable: Variable) -> bool:
    """True if the node saves tensors for the variable, and not a plain value or a tensor's metadata."""
    return has_tensors(variable) and not variable.metadata_only


def definition(info: DifferentiabilityInfo) -> str:
    """Returns the node's class."""
    fields = []
    names = []
    releases = []
    for saved in saved_values(info):
        name = member_name(saved.variable)
        names.append(name)
        fields.append(f"{_member_type(saved.variable)} {name};")
        if saves_tensors(saved.variable):
            releases.append(f"{name}.release();")
    members = [
        "\n".join(fields),
        f"{NODE}() {{}} // Not `= default`, under which a new node would first be filled with zeros.",
        f'const char* class_name() const override {{ return "{grad_fn_name(info)}"; }}',
        function("void compute(Pass& pass) override", _compute_statements(info)),
    ]
    if releases:
        members.append(function("void release_saved() override", releases))
    if names:
        transfer = f"archive({', '.join(names)});"
        members.append(function("void transfer_saved(ad::Archive& archive) override", [transfer]))
    return f"struct {NODE} final : ad::Backward {{\n{indent(paragraphs(members))}\n}};"


def grad_fn_name(info: DifferentiabilityInfo) -> str:
    """Returns the name that Python shows for the node: `rms_norm` gives `RmsNormBackward`."""
    words = info.function.func.name.identifier.split("_")
    return "".join(word[:1].upper() + word[1:] for word in words) + "Backward"


def _input_indices(info: DifferentiabilityInfo, gradient: Gradient) -> list[int]:
    """Returns the index of each of the formula's inputs among the entry's differentiable inputs."""
    return [info.inputs.index(name) for name in gradient.inputs]


def _member_type(variable: Variable) -> str:
    if variable.metadata_only:
        return "ad::TensorMetadata"
    type = without_reference(value_type(variable))
    if saves_tensors(variable):
        return f"ad::SavedTensors<{type}>"
    return f"ad::Saved<{type}>"


def _compute_statements(info: DifferentiabilityInfo) -> list[str]:
    """Returns the body of the method that runs the node's backward pass."""
    operator = info.function.qualified_name
    out = Writer()
    for index, name in enumerate(info.inputs):
        if not any(name in gradient.inputs for gradient in info.gradients):
            out.line(f'if (pass.needs({index})) ad::no_formula("{operator}", "{name}");')

    # This list is empty unless the formulas ignore some output's gradient, which must then be zero.
    reads = gradients_read(info)
    for read in reads:
        if read.output is None:
            out.line(f"pass.reads_grad({read.item});")
        elif read.item is None:
            out.line(f"pass.reads_output({info.outputs.index(read.output)});")
        else:
            out.line(f"pass.reads_item({info.outputs.index(read.output)}, {read.item});")

    if info.gradients and not any(_asks_if_grad_is_defined(info, gradient) for gradient in info.gradients):
        out.line("pass.fill_unused_grads_with_zeros();")
    _unpack_tensors(out, info)
    for gradient in info.gradients:
        _call_formula(out, info, gradient)
    if reads:
        out.line(f'ad::check_unread_gradients(pass, "{operator}");')
    return out.lines


def _unpack_tensors(out: Writer, info: DifferentiabilityInfo) -> None:
    """Writes a variable for each saved tensor. Activation checkpointing lets a pass unpack each only once."""
    for saved in saved_values(info):
        if saves_tensors(saved.variable):
            member = member_name(saved.variable)
            is_needed = " || ".join(f"pass.needs({index})" for index in sorted(saved.needed_for))
            out.line(f"const auto unpacked_{member} = {member}.unpack_if({is_needed}, *this);")


def _asks_if_grad_is_defined(info: DifferentiabilityInfo, gradient: Gradient) -> bool:
    """True if the formula calls `defined` on an output's gradient, as in `grad.defined()` or `grads[1].defined()`."""
    if "defined" not in gradient.formula:
        return False
    code = blanked(gradient.formula)
    for variable in gradient_formula(info, gradient).variables:
        if variable.is_gradient and re.search(rf"\b{variable.name}\s*(\[[^\[\]]*\]\s*)?\.\s*defined\b", code):
            return True
    return False


def _call_formula(out: Writer, info: DifferentiabilityInfo, gradient: Gradient) -> None:
    """Writes the call of one gradient formula, which runs only if the pass needs one of its results."""
    formula = gradient_formula(info, gradient)
    indices = _input_indices(info, gradient)
    needs = [f"pass.needs({index})" for index in indices]
    arguments = [_value(info, variable, needs) for variable in formula.variables]
    results = tuple_parts("std::move(gradients)", len(indices))
    with out.block(f"if ({' || '.join(needs)})"):
        out.line(f"auto gradients = {formula.call(arguments)};")
        for index, result in zip(indices, results, strict=True):
            out.line(f"pass.set({index}, {result});")


def _value(info: DifferentiabilityInfo, variable: Variable, needs: Sequence[str]) -> str:
    """Returns the node's expression for a variable of a formula. `needs` are the items of `grad_input_mask`."""
    if variable.role is Role.grad:
        method = "grad_list" if is_list(variable) else "grad"
        return f"pass.{method}({info.outputs.index(variable.position)})"
    if variable.role is Role.grads:
        return "pass.grads"
    if variable.role is Role.mask:
        return f"{{{', '.join(needs)}}}"
    if saves_tensors(variable):
        return f"unpacked_{member_name(variable)}"
    return f"{member_name(variable)}.get()"

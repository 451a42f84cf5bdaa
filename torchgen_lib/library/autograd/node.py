"""The backward node of one entry: what it saves, and how it calls the gradient formulas."""

from __future__ import annotations

import re
from typing import NamedTuple

from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.text import block, function, paragraphs, tuple_parts
from torchgen_lib.library.autograd.formulas import gradient_formula, value_type
from torchgen_lib.model.derivative import DifferentiabilityInfo, Gradient, Role, Variable, gradients_read
from torchgen_lib.support.code_template import indent

NODE = "Node"


class SavedValue(NamedTuple):
    variable: Variable
    needed_for: list[int]
    """The inputs whose formulas read it."""

    @property
    def member(self) -> str:
        return _member(self.variable)

    @property
    def holds_tensors(self) -> bool:
        return _holds_tensors(self.variable)


def saved_values(info: DifferentiabilityInfo) -> list[SavedValue]:
    saved: dict[str, SavedValue] = {}
    for gradient in info.gradients:
        for variable in gradient_formula(info, gradient).variables:
            if variable.role in (Role.argument, Role.output):
                saved.setdefault(_member(variable), SavedValue(variable, [])).needed_for.extend(
                    _indices(info, gradient)
                )
    return list(saved.values())


def definition(info: DifferentiabilityInfo) -> str:
    saved = saved_values(info)
    name = "".join(part[:1].upper() + part[1:] for part in info.function.func.name.identifier.split("_"))
    releases = [f"{value.member}.release();" for value in saved if value.holds_tensors]
    members = [
        "\n".join(f"{_member_type(value.variable)} {value.member};" for value in saved),
        f"{NODE}() {{}} // Not `= default`, under which a new node would first be filled with zeros.",
        f'std::string name() const override {{ return "{name}Backward"; }}',
        function("void compute(Pass& pass) override", _computation(info)),
        function("void release_saved() override", releases) if releases else "",
    ]
    return f"struct {NODE} final : ad::Backward {{\n{indent(paragraphs(members))}\n}};"


def _indices(info: DifferentiabilityInfo, gradient: Gradient) -> list[int]:
    return [info.inputs.index(name) for name in gradient.inputs]


def _member(variable: Variable) -> str:
    source = f"argument_{variable.argument}" if variable.argument else f"output_{variable.position}"
    return f"metadata_of_{source}" if variable.metadata_only else source


def _holds_tensors(variable: Variable) -> bool:
    return bool(variable.type and variable.type.is_tensor_like) and not variable.metadata_only


def _member_type(variable: Variable) -> str:
    if variable.metadata_only:
        return "ad::TensorMetadata"
    type = without_reference(value_type(variable))
    if _holds_tensors(variable):
        return f"ad::SavedTensors<{type}>"
    return f"ad::Saved<{type}>"


def _computation(info: DifferentiabilityInfo) -> list[str]:
    covered = {name for gradient in info.gradients for name in gradient.inputs}
    statements = [
        f'if (pass.needs({index})) ad::no_formula("{info.function.qualified_name}", "{name}");'
        for index, name in enumerate(info.inputs)
        if name not in covered
    ]
    read = gradients_read(info)
    for output, item in read:
        if output is None:
            statements.append(f"pass.reads_grad({item});")
        elif item is None:
            statements.append(f"pass.reads_output({info.outputs.index(output)});")
        else:
            statements.append(f"pass.reads_item({info.outputs.index(output)}, {item});")
    if info.gradients and not any(_tests_a_gradient(info, gradient) for gradient in info.gradients):
        statements.append("pass.fill_unused_grads_with_zeros();")
    for gradient in info.gradients:
        statements += _gradient(info, gradient)
    if read:
        statements.append(f'ad::check_unread_gradients(pass, "{info.function.qualified_name}");')
    return statements


def _tests_a_gradient(info: DifferentiabilityInfo, gradient: Gradient) -> bool:
    names = [v.name for v in gradient_formula(info, gradient).variables if v.role in (Role.grad, Role.grads)]
    return any(re.search(rf"\b{name}\s*(\[[^\[\]]*\]\s*)?\.\s*defined\b", gradient.formula) for name in names)


def _gradient(info: DifferentiabilityInfo, gradient: Gradient) -> list[str]:
    indices = _indices(info, gradient)
    needs = [f"pass.needs({index})" for index in indices]

    def value(variable: Variable) -> str:
        if variable.role is Role.grad:
            is_list = variable.type and variable.type.is_list
            return f"pass.{'grad_list' if is_list else 'grad'}({info.outputs.index(variable.position)})"
        fixed = {Role.grads: "pass.grads", Role.mask: f"{{{', '.join(needs)}}}"}
        return fixed.get(variable.role) or f"{_member(variable)}.get({'*this' if _holds_tensors(variable) else ''})"

    parts = tuple_parts("std::move(gradients)", len(indices))
    statements = [f"auto gradients = {gradient_formula(info, gradient).call(value)};"]
    statements += [f"pass.set({index}, {part});" for index, part in zip(indices, parts, strict=True)]
    return block(f"if ({' || '.join(needs)})", statements)

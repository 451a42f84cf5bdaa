"""The statements of an autograd kernel that compute the tangents of its outputs."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.emit.autograd_call import Call
from torchgen_lib.emit.text import tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.autograd.formulas import (
    Formula,
    gradient_formula,
    has_tensors,
    tangent_formula,
)
from torchgen_lib.library.autograd.places import Place, places_of
from torchgen_lib.model.derivative import ELEMENT_WISE, DifferentiabilityInfo, Tangent, outputs_of
from torchgen_lib.model.formula_scope import Role, Variable
from torchgen_lib.model.gradient_reads import unread_outputs


class _DualPart(NamedTuple):
    """One half of a dual tensor that a formula reads."""

    getter: str
    """The function of `ad::` that gives it: `primal` or `tangent`."""
    argument: str


class ForwardMode:
    """Writes forward mode into one autograd kernel: a part before the operator's call, and a part after it."""

    def __init__(self, call: Call, info: DifferentiabilityInfo, is_dual: str) -> None:
        """Prepares the code. `is_dual` names the kernel's variable that says whether any input has a tangent."""
        self._call = call
        self._info = info
        self._places = places_of(call, info)
        self._if_dual = f"if ({is_dual})"
        self._parts: dict[str, _DualPart] = {}
        """The parts that the formulas read, by the local variable that holds each."""
        # The formulas' calls are written now and inserted later. Writing them fills `_parts`, which `before_call`
        # needs.
        self._computation = Writer()
        for number, tangent in enumerate(info.tangents):
            self._compute(self._computation, self._tangent_variable(number), tangent)

    def before_call(self, out: Writer) -> None:
        """Writes code that refuses tangents that no formula reads, and copies values that the call would overwrite."""
        name = self._info.function.qualified_name
        statements = []
        for argument in self._inputs_with_unread_tangents():
            statements.append(f'ad::check_no_tangent("{name}", "{argument}", {argument});')
        if self._call.written:
            for local, part in self._parts.items():
                out.line(f"decltype(ad::{part.getter}({part.argument})) {local};")
                statements.append(f"{local} = ad::{part.getter}({part.argument}, /*copy=*/true);")
        if statements:
            with out.block(self._if_dual):
                out.extend(statements)

    def after_call(self, out: Writer) -> None:
        """Writes code that computes the tangents and sets them on the outputs."""
        call = self._call
        fail_now, fail_when_read = self._outputs_without_formula()
        with out.block(self._if_dual):
            out.line(f"const torchgen_lib::KernelScope {call.local('scope')};")
            for place in fail_now:
                out.line(self._error_statement("no_tangent_formula", place))
            if not call.written:
                for local, part in self._parts.items():
                    out.line(f"const auto {local} = ad::{part.getter}({part.argument});")
            # Every tangent is computed before any is set, so that no formula sees a dual output.
            out.extend(self._computation.lines)
            for number, tangent in enumerate(self._info.tangents):
                self._set_tangents(out, self._tangent_variable(number), tangent)
            for place in fail_when_read:
                out.line(self._error_statement("set_unreadable_tangent", place))

    def _tangent_variable(self, number: int) -> str:
        """Returns the name of the local variable that holds the result of one tangent formula."""
        return self._call.local(f"tangent_{number}")

    def _inputs_with_unread_tangents(self) -> list[str]:
        """Returns the inputs whose tangents the formulas would lose, because they read only those of other inputs."""
        read = {part.argument for part in self._parts.values() if part.getter == "tangent"}
        if not read:
            return []
        return [name for name in self._info.inputs if name not in read]

    def _outputs_without_formula(self) -> tuple[list[Place], list[Place]]:
        """Returns the places of the differentiable outputs that lack a tangent formula, in two lists.

        An output in the first list makes the call fail. An output in the second is a new tensor that the backward
        formulas ignore too, and raises an error only when its tangent is used. A view has its base's tangent.
        """
        covered: set[int] = set()
        for tangent in self._info.tangents:
            covered.update(tangent.outputs)
        unread = unread_outputs(self._info)
        fail_now = []
        fail_when_read = []
        for place in self._places:
            if place.position in covered or place.is_view:
                continue
            if place.position in unread and not place.is_written:
                fail_when_read.append(place)
            else:
                fail_now.append(place)
        return fail_now, fail_when_read

    def _error_statement(self, function: str, place: Place) -> str:
        """Returns a call of a function that takes the operator's name, an output's name and its value."""
        output_name = outputs_of(self._info.function)[place.position].names[0]
        arguments = f'"{self._call.function.qualified_name}", "{output_name}", {place.value}'
        return place.where_differentiable(f"ad::{function}({arguments});")

    def _set_tangents(self, out: Writer, result: str, tangent: Tangent) -> None:
        values = dict(zip(tangent.outputs, tuple_parts(result, len(tangent.outputs)), strict=True))
        for place in self._places:
            if place.position in values:
                arguments = f"{place.value}, {values[place.position]}, /*is_written=*/{str(place.is_written).lower()}"
                out.line(place.where_differentiable(f"ad::set_tangent({arguments});"))

    def _compute(self, out: Writer, result: str, tangent: Tangent) -> None:
        """Writes the statements that put the value of one tangent formula into the variable `result`."""
        if tangent.formula == ELEMENT_WISE:
            self._compute_element_wise(out, result, self._call.outputs[tangent.outputs[0]])
            return
        formula = tangent_formula(self._info, tangent)
        arguments = [self._value(variable) for variable in formula.variables]
        out.line(f"const auto {result} = {formula.call(arguments)};")

    def _compute_element_wise(self, out: Writer, result: str, output: str) -> None:
        """Writes `auto_element_wise`: the sum of each input's gradient formula, applied to that input's tangent."""
        grad = self._call.local("grad")
        out.line(f"at::Tensor {result};")
        for gradient in self._info.gradients:
            formula = gradient_formula(self._info, gradient)
            for index, name in enumerate(gradient.inputs):
                input_tangent = self._read(_DualPart("tangent", name))
                head = f"ad::add_element_wise({result}, {output}, {input_tangent}, [&](const at::Tensor& {grad})"
                with out.block(head, end="});"):
                    out.line(f"return {self._one_gradient(formula, index, grad)};")

    def _one_gradient(self, formula: Formula, index: int, grad: str) -> str:
        """Returns an expression for the gradient of the formula's input number `index`, given the output's `grad`."""
        count = len(formula.results)
        arguments = []
        for variable in formula.variables:
            if variable.role is Role.grad:
                arguments.append(grad)
            elif variable.role is Role.grads:
                arguments.append(f"{{{grad}}}")
            elif variable.role is Role.mask:
                mask = ["true" if other == index else "false" for other in range(count)]
                arguments.append(f"{{{', '.join(mask)}}}")
            elif variable.metadata_only:
                arguments.append(f"ad::TensorMetadata({self._value(variable)})")
            else:
                arguments.append(self._value(variable))
        return tuple_parts(formula.call(arguments), count)[index]

    def _value(self, variable: Variable) -> str:
        """Returns the kernel's expression for an argument, an argument's tangent, or an output."""
        if variable.role is Role.output:
            output = self._call.outputs[variable.position]
            return f"ad::primal({output})" if has_tensors(variable) else output
        if not has_tensors(variable):
            return variable.argument
        getter = "tangent" if variable.role is Role.tangent else "primal"
        return self._read(_DualPart(getter, variable.argument))

    def _read(self, part: _DualPart) -> str:
        """Returns the name of the local variable that holds the part, and records that it has to be declared."""
        local = self._call.local(f"{part.argument}_{part.getter}")
        self._parts[local] = part
        return local

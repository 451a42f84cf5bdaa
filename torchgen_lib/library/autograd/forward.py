"""The statements of an autograd kernel that compute the tangents of its outputs."""

from __future__ import annotations

from collections.abc import Iterator

from torchgen_lib.emit.autograd_call import Call
from torchgen_lib.emit.text import block, tuple_parts
from torchgen_lib.library.autograd.formulas import Formula, gradient_formula, namespace_of, tangent_formula
from torchgen_lib.model.derivative import (
    ELEMENT_WISE,
    DifferentiabilityInfo,
    Role,
    Tangent,
    Variable,
    outputs_of,
    unread_outputs,
)


class ForwardMode:
    def __init__(self, call: Call, info: DifferentiabilityInfo, is_dual: str) -> None:
        self._call = call
        self._info = info
        self._is_dual = is_dual
        self._scope = f"{namespace_of(info)}::"
        self._read: dict[str, tuple[str, str]] = {}
        """The function and the argument that give each local variable."""
        self._computation = [line for n, tangent in enumerate(info.tangents) for line in self._compute(n, tangent)]

    def before_call(self) -> list[str]:
        """An operator that writes has to copy what its formulas read."""
        unread = self._unread_tangents()
        name = self._info.function.qualified_name
        checks = [f'ad::check_no_tangent("{name}", "{argument}", {argument});' for argument in unread]
        if not self._call.written:
            return block(f"if ({self._is_dual})", checks) if checks else []
        declarations = [f"decltype(ad::{get}({name})) {local};" for local, (get, name) in self._read.items()]
        copies = [f"{local} = ad::{get}({name}, /*copy=*/true);" for local, (get, name) in self._read.items()]
        return declarations + (block(f"if ({self._is_dual})", checks + copies) if checks or copies else [])

    def after_call(self) -> list[str]:
        info, call = self._info, self._call
        outputs = outputs_of(info.function)
        covered = {position for tangent in info.tangents for position in tangent.outputs}
        statements = [f"const torchgen_lib::KernelScope {call.local('scope')};"]
        late_errors = []
        unread = unread_outputs(info)
        for position in info.outputs:
            if position in covered:
                continue
            arguments = f'"{call.function.qualified_name}", "{outputs[position].names[0]}", {call.outputs[position]}'
            if position in unread and not call.is_written(position):
                late_errors.append(f"ad::set_unreadable_tangent({arguments});")
            else:
                statements.append(f"ad::no_tangent_formula({arguments});")
        if not call.written:
            statements += [f"const auto {local} = ad::{get}({name});" for local, (get, name) in self._read.items()]
        # Every tangent is computed before any is set, so that no formula sees a dual output.
        statements += self._computation
        for number, tangent in enumerate(info.tangents):
            parts = tuple_parts(call.local(f"tangent_{number}"), len(tangent.outputs))
            for position, part in zip(tangent.outputs, parts, strict=True):
                written = str(call.is_written(position)).lower()
                statements.append(f"ad::set_tangent({call.outputs[position]}, {part}, /*is_written=*/{written});")
        return block(f"if ({self._is_dual})", statements + late_errors)

    def _unread_tangents(self) -> list[str]:
        """Formulas that read some tangents and not others would give a wrong result for those."""
        read = {name for get, name in self._read.values() if get == "tangent"}
        return [name for name in self._info.inputs if name not in read] if read else []

    def _compute(self, number: int, tangent: Tangent) -> Iterator[str]:
        result = self._call.local(f"tangent_{number}")
        if tangent.formula != ELEMENT_WISE:
            yield f"const auto {result} = {tangent_formula(self._info, tangent).call(self._value, self._scope)};"
            return
        yield f"at::Tensor {result};"
        output = self._call.outputs[tangent.outputs[0]]
        grad = self._call.local("grad")
        for gradient in self._info.gradients:
            formula = gradient_formula(self._info, gradient)
            for index, name in enumerate(gradient.inputs):
                arguments = f"{result}, {output}, {self._local('tangent', name)}"
                yield f"ad::add_element_wise({arguments}, [&](const at::Tensor& {grad}) {{"
                yield f"  return {self._share(formula, index, grad)};"
                yield "});"

    def _share(self, formula: Formula, index: int, grad: str) -> str:
        count = len(formula.results)
        mask = ", ".join(str(other == index).lower() for other in range(count))
        given = {Role.grad: grad, Role.grads: f"{{{grad}}}", Role.mask: f"{{{mask}}}"}
        return tuple_parts(formula.call(lambda v: given.get(v.role) or self._value(v), self._scope), count)[index]

    def _value(self, variable: Variable) -> str:
        is_tensor = variable.type and variable.type.is_tensor_like
        if variable.role is Role.output:
            output = self._call.outputs[variable.position]
            return f"ad::primal({output})" if is_tensor else output
        if not is_tensor:
            return variable.argument
        return self._local("tangent" if variable.role is Role.tangent else "primal", variable.argument)

    def _local(self, function: str, argument: str) -> str:
        name = self._call.local(f"{argument}_{function}")
        self._read[name] = (function, argument)
        return name

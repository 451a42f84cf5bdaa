"""The statements of a kernel that make its node, fill it, and tie the outputs to it."""

from __future__ import annotations

import re

from torchgen_lib.aten_autograd.context import Kernel
from torchgen_lib.aten_autograd.exceptions import RECOMPUTABLE_ARGUMENT
from torchgen_lib.aten_autograd.model import becomes_view, inputs_with_gradients
from torchgen_lib.aten_autograd.saved import TENSOR, TENSORS, Member, saved_state
from torchgen_lib.emit.text import block
from torchgen_lib.model.formula import renamed

ORIGINAL = "original_self"
_MASK = re.compile(r"grad_input_mask\[(\d+)\]")


class History:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._node = kernel.variable("node")
        self._class = kernel.node_class or "NotImplemented"
        self._state = saved_state(kernel.info)
        self._rebases = kernel.inplace and not becomes_view(kernel.function)
        self.reads_original = kernel.inplace and any(member.name == "self" for member in self._state.members)

    def declarations(self) -> list[str]:
        kernel = self._kernel
        attached = [kernel.declaration("c10::intrusive_ptr<Node>", "attached")] if self._rebases else []
        return [kernel.declaration(f"c10::intrusive_ptr<{self._class}>", "node"), *attached]

    def before_call(self, copy_original: list[str]) -> list[str]:
        kernel = self._kernel
        name = kernel.function.func.kernel_name
        edges = kernel.listed(kernel.edges)
        needed = kernel.call.local("needs_node")
        lines = [f"const bool {needed} = {kernel.where_differentiable(f'compute_requires_grad({edges})')};"]
        lines += [f"check_inplace({kernel.listed(['self'])}, {needed});"] * kernel.inplace + copy_original
        refused = [a for a in kernel.info.inputs if a not in kernel.edges and a != RECOMPUTABLE_ARGUMENT]
        lines += [f'check_no_requires_grad({kernel.listed([a])}, "{a}", "{name}");' for a in refused]
        arguments = "" if kernel.node_class else f'"{name}"'
        making = [
            f"{self._node} = c10::make_intrusive<{self._class}>({arguments});",
            f"{self._node}->set_next_edges(collect_next_edges({edges}));",
            *(self._save_input(member) for member in self._state.members if not member.is_output),
        ]
        lists = [a.name for a in inputs_with_gradients(kernel.info) if a.type.is_list]
        return lines + block(f"if ({needed})", making + [f"{self._node}->{a}_size_ = {a}.size();" for a in lists])

    def after_call(self) -> list[str]:
        kernel, node = self._kernel, self._node
        if self._rebases:
            return [f"if ({node}) {kernel.variable('attached')} = rebase({kernel.listed(['self'])}, {node});"]
        return block(f"if ({node})", [f"set_history({kernel.call.outputs[i]}, {node});" for i in kernel.info.outputs])

    def completion(self) -> list[str]:
        """An output is saved once it has its tangent."""
        saving = [self._assignment(member) for member in self._state.members if member.is_output]
        announced = self._kernel.variable("attached") if self._rebases else self._node
        return block(f"if ({self._node})", [*saving, f"announce({announced});"])

    def _assignment(self, member: Member) -> str:
        kernel = self._kernel
        value = renamed(member.value, kernel.values)
        flag = f"/*is_output=*/{str(member.is_output).lower()}"
        if member.type == TENSORS:
            value = f"make_saved_variable_list({value}, {flag})"
        elif member.type == TENSOR and kernel.inplace and member.is_output:
            value = f"SavedVariable({value}, {flag}, /*is_inplace_on_view=*/{value}.is_view())"
        elif member.type == TENSOR and kernel.inplace and member.name == "self":
            value = f"SavedVariable(copy_once({kernel.variable(ORIGINAL)}, {value}), {flag})"
        elif member.type == TENSOR:
            value = f"SavedVariable({value}, {flag})"
        return f"{self._node}->{member.field} = {value};"

    def _save_input(self, member: Member) -> str:
        condition = self._condition(member)
        return f"if ({condition}) {self._assignment(member)}" if condition else self._assignment(member)

    def _condition(self, member: Member) -> str | None:
        """A tensor that only an unwanted gradient reads is not saved, and so may be written afterwards.

        This spares the same tensors as PyTorch does, so that the same programs raise errors.
        """
        info = self._kernel.info
        inputs = inputs_with_gradients(info)
        if member.source_type.text != "Tensor" or member.type != TENSOR or len(inputs) < 2:
            return None
        readers = [formula for formula in self._state.formulas if member in formula.members]
        if len(readers) > 1 or "backward" in info.function.func.name.name or any(a.type.is_list for a in inputs):
            return None
        if len(readers[0].inputs) == 1:
            return f"{self._node}->should_compute_output({self._kernel.edges.index(readers[0].inputs[0])})"
        wrapped = re.search(rf"wrap_opt_if\({member.name},\s*([^)]*)\)?", readers[0].text)
        return wrapped and _MASK.sub(rf"{self._node}->should_compute_output(\1)", wrapped[1])

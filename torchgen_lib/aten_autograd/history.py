"""Reverse mode in an Autograd kernel: the statements that make a backward node, fill it, and attach the outputs."""

from __future__ import annotations

from torchgen_lib.aten_autograd.context import ORIGINAL_SELF, KernelContext
from torchgen_lib.aten_autograd.exceptions import RECOMPUTABLE_ARGUMENT
from torchgen_lib.aten_autograd.model import inputs_with_gradients, is_inplace_view
from torchgen_lib.aten_autograd.save_conditions import save_conditions
from torchgen_lib.aten_autograd.saved import TENSOR, TENSORS, Member, saved_state
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.formula import renamed


class History:
    """Writes the reverse-mode statements of one kernel. The public methods are in the order in which it runs them."""

    def __init__(self, kernel: KernelContext, out: Writer) -> None:
        self._kernel = kernel
        self._out = out
        self._node = kernel.variable("node")
        self._needs_node = kernel.call.local("needs_node")
        # With no gradient formula, the kernel records PyTorch's node that raises an error on backward.
        self._node_class = kernel.node_class or "NotImplemented"
        self._members = saved_state(kernel.info).members
        # A write to a view changes the history of its base too, which PyTorch calls rebasing.
        self._rebases = kernel.inplace and not is_inplace_view(kernel.function)
        self.reads_original_self = kernel.inplace and any(member.name == "self" for member in self._members)
        """True if the node saves the value that `self` had before it was written."""

    def declare_variables(self) -> None:
        """Declares the pointer to the node, which stays null if no input requires a gradient."""
        self._out.line(self._kernel.declaration(f"c10::intrusive_ptr<{self._node_class}>", "node"))
        if self._rebases:
            self._out.line(self._kernel.declaration("c10::intrusive_ptr<Node>", "attached"))

    def decide_whether_to_record(self) -> None:
        """Writes the test of whether the call needs a node, and the check that an in-place form may write `self`."""
        kernel = self._kernel
        requires_grad = kernel.where_differentiable(f"compute_requires_grad({kernel.argument_list(kernel.edges)})")
        self._out.line(f"const bool {self._needs_node} = {requires_grad};")
        if kernel.inplace:
            self._out.line(f"check_inplace({kernel.expression('self')}, {self._needs_node});")

    def refuse_inputs_without_formulas(self) -> None:
        """Writes a check that raises if an input requires a gradient but has no formula."""
        kernel = self._kernel
        operator = kernel.function.func.kernel_name
        for name in kernel.info.inputs:
            if name not in kernel.edges and name != RECOMPUTABLE_ARGUMENT:
                self._out.line(f'check_no_requires_grad({kernel.expression(name)}, "{name}", "{operator}");')

    def make_node(self) -> None:
        """Writes code that makes the node, connects it to the inputs' nodes, and saves the arguments that it needs."""
        kernel, out, node = self._kernel, self._out, self._node
        # `NotImplemented` takes the operator's name, for its message.
        constructor_arguments = "" if kernel.node_class else f'"{kernel.function.func.kernel_name}"'
        conditions = save_conditions(kernel.info, node)
        with out.block(f"if ({self._needs_node})"):
            out.line(f"{node} = c10::make_intrusive<{self._node_class}>({constructor_arguments});")
            out.line(f"{node}->set_next_edges(collect_next_edges({kernel.argument_list(kernel.edges)}));")
            for member in self._members:
                if member.is_output:
                    continue
                if member in conditions:
                    out.line(f"if ({conditions[member]}) {self._save_statement(member)}")
                else:
                    out.line(self._save_statement(member))
            for a in inputs_with_gradients(kernel.info):
                if a.type.is_list:
                    out.line(f"{node}->{a.name}_size_ = {a.name}.size();")

    def attach_outputs(self) -> None:
        """Writes code that makes the node the `grad_fn` of each differentiable output."""
        kernel, out, node = self._kernel, self._out, self._node
        if self._rebases:
            out.line(f"if ({node}) {kernel.variable('attached')} = rebase({kernel.expression('self')}, {node});")
            return
        with out.block(f"if ({node})"):
            for position in kernel.info.outputs:
                out.line(f"set_history({kernel.call.outputs[position]}, {node});")

    def finish_node(self) -> None:
        """Writes code that saves the outputs that the formulas read, and announces the node to PyTorch's hooks.

        This comes last, so that an output is saved with its tangent.
        """
        announced = self._kernel.variable("attached") if self._rebases else self._node
        with self._out.block(f"if ({self._node})"):
            for member in self._members:
                if member.is_output:
                    self._out.line(self._save_statement(member))
            self._out.line(f"announce({announced});")

    def _save_statement(self, member: Member) -> str:
        return f"{self._node}->{member.field} = {self._saved_value(member)};"

    def _saved_value(self, member: Member) -> str:
        kernel = self._kernel
        value = renamed(member.value, kernel.expressions)
        if member.type == TENSORS:
            return f"make_saved_variable_list({value}, {member.is_output_argument})"
        if member.type != TENSOR:
            return value
        if kernel.inplace and member.is_output:
            return f"SavedVariable({value}, {member.is_output_argument}, /*is_inplace_on_view=*/{value}.is_view())"
        if kernel.inplace and member.name == "self":
            value = f"copy_once({kernel.variable(ORIGINAL_SELF)}, {value})"
        return f"SavedVariable({value}, {member.is_output_argument})"

"""Forward mode in an Autograd kernel: the statements that give the outputs their tangents.

A forward formula calls the value of an input `x_p`, for primal, and its tangent `x_t`. A tensor that has a tangent is
called dual.
"""

from __future__ import annotations

from torchgen_lib.aten_autograd.context import ORIGINAL_SELF, KernelContext, loop_over_items
from torchgen_lib.emit.text import tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.derivative import Tangent, is_foreach, outputs_of, tangent_expression
from torchgen_lib.model.formula import renamed, variable_names


class Tangents:
    """Writes the forward-mode statements of one kernel. The public methods are in the order in which it runs them."""

    def __init__(self, kernel: KernelContext, out: Writer) -> None:
        self._kernel = kernel
        self._out = out
        self._entry_function = kernel.info.function
        """The operator that the entry is written for, whose names the formulas use."""
        self._formulas = {tangent: tangent_expression(kernel.info, tangent) for tangent in kernel.info.tangents}
        self._has_foreach_entry = is_foreach(self._entry_function)
        """True if the entry is a foreach operator's own. Its formulas are then written for item `i` of each list."""
        self._borrows_functional_entry = kernel.inplace and not self._entry_function.func.name.inplace
        """True if an in-place form uses the functional form's formula, which makes a new tangent from the old one."""
        self.reads_original_self = kernel.inplace and self._any_formula_reads_old_self()
        """True if a formula needs the value that `self` had before it was written."""

    def _any_formula_reads_old_self(self) -> bool:
        names = {"self_p"} if self._borrows_functional_entry else {f"{ORIGINAL_SELF}_p", f"{ORIGINAL_SELF}_t"}
        return any(names & variable_names(formula) for formula in self._formulas.values())

    def check_list_lengths(self) -> None:
        """Writes a check that a foreach operator's lists have one length, since the formulas walk them together."""
        f = self._kernel.function
        if not (self._formulas and is_foreach(f)):
            return
        lists = [a.name for a in f.func.tensors if a.type.is_list]
        for name in lists[1:]:
            self._out.line(f"check_same_length({lists[0]}, {name});")

    def copy_original_self(self) -> None:
        """Writes code that copies `self` before it is written, if a formula that will run needs its old value."""
        if not self.reads_original_self:
            return
        copy = f"copy_once({self._kernel.variable(ORIGINAL_SELF)}, {self._input('self')});"
        for formula in self._formulas.values():
            self._out.line(f"if ({self._any_input_is_dual(formula)}) {copy}")

    def compute_and_set(self) -> None:
        """Writes code that computes every tangent and only then sets them, so that no formula sees a dual output."""
        out = self._out
        items = self._list_of_outputs()
        variables = {}
        for number, tangent in enumerate(self._formulas):
            name = self._kernel.call.local(f"tangent_{number}")
            if items is None:
                out.line(f"{self._cpp_type(tangent)} {name};")
                variables[tangent] = name
            else:
                out.line(f"std::vector<Tensor> {name}({items}.size());")
                variables[tangent] = f"{name}[i]"
        with loop_over_items(out, items):
            for tangent, variable in variables.items():
                self._compute(tangent, variable)
        with loop_over_items(out, items):
            for tangent, variable in variables.items():
                self._set(tangent, variable)

    def _list_of_outputs(self) -> str | None:
        """Returns the list whose items each get a tangent of their own, or None unless this is a foreach operator."""
        if self._kernel.by_item:
            return "self"
        if self._has_foreach_entry:
            return self._kernel.call.result
        return None

    def _compute(self, tangent: Tangent, variable: str) -> None:
        formula = self._formulas[tangent]
        names_read = variable_names(formula)
        condition = self._any_input_is_dual(formula)
        if self._cpp_type(tangent) == "Tensor":
            condition += f" && {self._outputs(tangent)[0]}.defined()"
        with self._out.block(f"if ({condition})"):
            for name, value in self._formula_variables().items():
                if name in names_read:
                    self._out.line(f"auto {name} = {value};")
            self._out.line(f"{variable} = {self._tangent_value(formula)};")

    def _set(self, tangent: Tangent, variable: str) -> None:
        is_inplace = "true" if self._kernel.inplace else "false"
        values = tuple_parts(variable, len(tangent.outputs))
        for output, value in zip(self._outputs(tangent), values, strict=True):
            self._out.line(f"set_tangent({output}, {value}, /*is_inplace=*/{is_inplace});")

    def _tangent_value(self, formula: str) -> str:
        """Returns the formula as a C++ expression of the kernel's own variables."""
        expressions = dict(self._kernel.expressions)
        if self._kernel.inplace:
            del expressions["result"]  # In an in-place kernel, `result` is a local variable.
        elif self._has_foreach_entry and "result[" not in formula:
            expressions["result"] += "[i]"
        value = renamed(formula, expressions)
        if "//" in formula:
            value += "\n"  # Otherwise the formula's comment would swallow the rest of the statement.
        if self._borrows_functional_entry:
            return f"written_over_tangent({self._input('self')}, {value})"
        return value

    def _cpp_type(self, tangent: Tangent) -> str:
        """Returns the type of a formula's value: a tensor, a list of them, or a tuple for several outputs."""
        outputs = outputs_of(self._entry_function)
        types = ["std::vector<Tensor>" if outputs[i].type.is_list else "Tensor" for i in tangent.outputs]
        if len(types) == 1:
            return types[0]
        return f"std::tuple<{', '.join(types)}>"

    def _outputs(self, tangent: Tangent) -> list[str]:
        """Returns the C++ for each output to which a formula gives a tangent."""
        if self._kernel.inplace:
            return [self._input("self")]
        subscript = "[i]" if self._has_foreach_entry else ""
        return [self._kernel.call.outputs[position] + subscript for position in tangent.outputs]

    def _input(self, name: str) -> str:
        """Returns the C++ for the tensor that a formula means by this argument. It may be one item of a list."""
        if self._has_foreach_entry:
            for a in self._entry_function.func.inputs:
                if a.name == name and a.type.is_list:
                    return f"{name}[i]"
        return self._kernel.expression(name)

    def _any_input_is_dual(self, formula: str) -> str:
        """Returns the C++ condition under which a formula runs: an input whose tangent it reads has one."""
        names_read = variable_names(formula)
        inputs = [name for name in self._kernel.edges if f"{name}_t" in names_read]
        if not inputs:
            # The formula takes the tangents out of a list itself, as that of `cat` does.
            inputs = self._kernel.edges
        tensors = ", ".join([self._input(name) for name in inputs])
        return self._kernel.where_differentiable(f"has_tangent({tensors})")

    def _formula_variables(self) -> dict[str, str]:
        """Returns the value of each local variable that a formula can read, such as `self_p` and `self_t`."""
        variables = {}
        for a in self._entry_function.func.tensors:
            if a.name == "self" and self._kernel.inplace:
                variables.update(self._variables_of_written_self())
            else:
                variables.update(_primal_and_tangent(a.name, self._input(a.name)))
        return variables

    def _variables_of_written_self(self) -> dict[str, str]:
        """Returns the formula's variables for the `self` of an in-place form, which by now holds the result."""
        written = self._input("self")
        original = self._kernel.variable(ORIGINAL_SELF)
        variables = {"result": f"toNonOptPrimal({written})"}
        if self.reads_original_self:
            variables.update(_primal_and_tangent(ORIGINAL_SELF, original))
        if not self._borrows_functional_entry:
            # An in-place form's own formula writes `self_t` itself.
            variables["self_t"] = f"tangent_to_write({written})"
        elif self.reads_original_self:
            variables.update(_primal_and_tangent("self", original))
        else:
            variables["self_t"] = f"tangent_to_read({written})"
        return variables


def _primal_and_tangent(name: str, tensor: str) -> dict[str, str]:
    return {f"{name}_p": f"toNonOptPrimal({tensor})", f"{name}_t": f"tangent_or_zeros({tensor})"}

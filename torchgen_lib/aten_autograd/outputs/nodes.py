"""`Functions.h` and `Functions.cpp`: the backward nodes.

A node's formulas are in a function of plain values, `gradients_<node>`, so that compiled autograd can call them
without the node. The helpers that they use are in `templates/aten_autograd/nodes.inc`.
"""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten_autograd.helper_code import after_helpers
from torchgen_lib.aten_autograd.model import Derivative, inputs_with_gradients, is_view
from torchgen_lib.aten_autograd.saved import RELEASED_LISTS, TENSOR, TENSORS, Member, NodeFormula, saved_state
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.emit.text import function, paragraphs
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.derivative import DifferentiabilityInfo, is_foreach, outputs_of
from torchgen_lib.model.formula import variable_names
from torchgen_lib.model.schema import Argument

_LOCK = "const std::lock_guard<std::mutex> lock(mutex_);"
_OPTIONAL_TENSORS = "c10::List<std::optional<Tensor>>"


@fills_template("Functions.h")
def nodes_header(task: Task[Sequence[Derivative]]) -> Placeholders:
    """Declares every backward node."""
    return {"autograd_function_declarations": paragraphs([_declaration(node) for node in task.content])}


@fills_template("Functions.cpp")
def nodes_source(task: Task[Sequence[Derivative]]) -> Placeholders:
    """Defines the methods of the nodes in one shard."""
    definitions = [_Definition(node).text() for node in task.content]
    return {"autograd_function_definitions": after_helpers("nodes.inc", definitions)}


def _declaration(derivative: Derivative) -> str:
    info, name = derivative
    members = saved_state(info).members
    # A view's backward goes through `as_strided`, which the tracer cannot follow.
    parent = "Node" if is_view(info.function) and not info.function.decomposes else "TraceableFunction"

    out = Writer()
    with out.block("void release_variables() override"):
        out.extend(_release_statements(members))
    if "retain_variables" in _variables_read(info):
        out.line("void will_release_variables() override { retain_variables = false; }")
        out.line("bool retain_variables = true;")
    for member in members:
        initializer = " = 0" if member.type == "int64_t" else ""
        out.line(f"{member.type} {member.field}{initializer};")
        if member.type in RELEASED_LISTS:
            out.line(f"bool {member.name}_released_ = false;")
    for a in inputs_with_gradients(info):
        if a.type.is_list:
            out.line(f"size_t {_edge_count(a)};")
    saved_values = "\n  ".join(out.lines)

    # A DLL can export only so many symbols, so on Windows a node exports just its constructor.
    return f"""\
#ifdef _WIN32
struct {name} : public {parent} {{
  TORCH_API {name}() = default;
#else
struct TORCH_API {name} : public {parent} {{
#endif
  using {parent}::{parent};
  std::string name() const override {{ return "{name}"; }}
  variable_list apply(variable_list&& grads) override;
  variable_list apply_with_saved(const variable_list& inputs, SwapSavedVariables& saved) override;
  void compiled_args(CompiledNodeArgs& args) const override;
  {saved_values}
}};"""


def _release_statements(members: Sequence[Member]) -> list[str]:
    """Returns the body of `release_variables`, which frees the saved tensors after the last backward."""
    statements = []
    for member in members:
        if member.type in RELEASED_LISTS:
            statements.append(f"{member.field}.clear();")
            statements.append(f"{member.name}_released_ = true;")
        elif member.type == TENSOR:
            statements.append(f"{member.field}.reset_data();")
    return [_LOCK, *statements] if statements else []


def _edge_count(argument: Argument) -> str:
    """Returns C++ for how many edges an input has. A list has one for each item, and the node keeps its length."""
    return f"{argument.name}_size_" if argument.type.is_list else "1"


def _variables_read(info: DifferentiabilityInfo) -> set[str]:
    """Returns the variables that the gradient formulas read."""
    names: set[str] = set()
    for gradient in info.gradients:
        names |= variable_names(gradient.formula)
    return names


class _Definition:
    """Writes the functions of one node."""

    def __init__(self, derivative: Derivative) -> None:
        self._info = derivative.info
        self._name = derivative.node
        self._state = saved_state(derivative.info)
        self._inputs = inputs_with_gradients(derivative.info)
        self._variables_read = _variables_read(derivative.info)
        counts = [_edge_count(a) for a in self._inputs]
        self._edge_counts = f"std::array<size_t, {len(counts)}>{{{', '.join(counts)}}}"

    def text(self) -> str:
        parameters = ["const variable_list& grads", f"Needed<{len(self._inputs)}> needed"]
        arguments = ["grads", f"needed_inputs(*this, {self._edge_counts})"]
        for cpp_type, name in self._passed_values():
            parameters.append(f"{cpp_type} {name}")
            arguments.append(name)
        unpacking = _unpack_statements(self._state.members)
        return paragraphs(
            [
                self._gradients_function(", ".join(parameters)),
                self._apply(unpacking, ", ".join(arguments)),
                self._apply_with_saved(unpacking, ", ".join(arguments)),
                self._compiled_args(),
            ]
        )

    def _passed_values(self) -> list[tuple[str, str]]:
        """Returns the type and the name of each value that the node passes to its formulas."""
        values = [(f"{_unpacked_type(member)}&", member.name) for member in self._state.members]
        for a in self._inputs:
            if a.type.is_list:
                values.append(("size_t", _edge_count(a)))
        if "retain_variables" in self._variables_read:
            values.append(("bool", "retain_variables"))
        return values

    def _gradients_function(self, parameters: str) -> str:
        out = Writer()
        with out.block(f"static variable_list gradients_{self._name}({parameters})"):
            out.line(f"Gradients gradients(needed, {self._edge_counts});")
            self._name_gradients(out)
            for formula in self._state.formulas:
                self._run_formula(out, formula)
            out.line("return gradients.take();")
        return out.text()

    def _name_gradients(self, out: Writer) -> None:
        """Declares `grad` and each `grad_<output>` that a formula reads, unless an argument has that name."""
        outputs = outputs_of(self._info.function)
        indices = {"grad": 0}
        for index, position in enumerate(self._info.outputs):
            for output_name in outputs[position].names:
                indices[f"grad_{output_name}"] = index
        argument_names = {a.name for a in self._info.function.func.inputs}
        for name, index in indices.items():
            if name in self._variables_read and name not in argument_names:
                out.line(f"const auto& {name} = grads[{index}];")

    def _run_formula(self, out: Writer, formula: NodeFormula) -> None:
        """Writes code that computes the gradients of one formula, if any of them is needed."""
        input_names = [a.name for a in self._inputs]
        indices = [input_names.index(name) for name in formula.inputs]
        needs = [f"needed[{index}]" for index in indices]
        condition = " || ".join(needs)
        text = formula.text
        if "//" in text:
            text += "\n"  # Otherwise the formula's comment would swallow the rest of the statement.

        if len(indices) > 1:
            statement = f"gradients.set_each<{', '.join(map(str, indices))}>({text});"
        elif is_foreach(self._info.function):
            statement = f"gradients.set({indices[0]}, for_each_item(grads, [&](size_t i) {{ return {text}; }}));"
        else:
            statement = f"gradients.set({indices[0]}, {text});"
            # A list's formula deals with undefined gradients itself, and `not_implemented` must always raise.
            if not self._inputs[indices[0]].type.is_list and "not_implemented" not in text:
                condition += " && any_variable_defined(grads)"

        with out.block(f"if ({condition})"):
            if "grad_input_mask" in variable_names(formula.text):
                out.line(f"const std::array<bool, {len(needs)}> grad_input_mask{{{', '.join(needs)}}};")
            out.line(statement)

    def _apply(self, unpacking: Sequence[str], arguments: str) -> str:
        statements = [_LOCK, *unpacking] if unpacking else []
        statements.append(f"return gradients_{self._name}({arguments});")
        return function(f"variable_list {self._name}::apply(variable_list&& grads)", statements)

    def _apply_with_saved(self, unpacking: Sequence[str], arguments: str) -> str:
        """Returns the method by which compiled autograd adds a call of the formulas to its graph."""
        swapped = ", ".join(["saved", *(member.field for member in self._state.members)])
        return function(
            f"variable_list {self._name}::apply_with_saved(const variable_list& grads, SwapSavedVariables& saved)",
            [
                f"swap_in({swapped});",
                *unpacking,
                f"auto gradients = add_to_graph<&gradients_{self._name}>(*this, saved, {arguments});",
                f"swap_out({swapped});",
                "return gradients;",
            ],
        )

    def _compiled_args(self) -> str:
        """Returns the method that passes each of the node's saved values to compiled autograd."""
        statements = []
        for member in self._state.members:
            if member.holds_tensors:
                statements.append(f"args.collect({member.field}, {member.is_output_argument});")
            else:
                statements.append(f"args.collect({member.field});")
        if not statements:
            statements.append("(void)args;")
        return function(f"void {self._name}::compiled_args(CompiledNodeArgs& args) const", statements)


def _unpacked_type(member: Member) -> str:
    """Returns the C++ type with which a formula receives this member."""
    if member.type == TENSOR:
        return "Tensor"
    if member.type == TENSORS:
        return _OPTIONAL_TENSORS if member.source_type.text == "Tensor?[]" else "std::vector<Tensor>"
    return member.type


def _unpack_statements(members: Sequence[Member]) -> list[str]:
    """Returns the statements that turn each `SavedVariable` into a tensor, in a local variable of the member's name."""
    statements = []
    for member in members:
        # A saved output holds no pointer to its node, which would make a cycle, so it is given one now.
        node = "getptr()" if member.is_output else "nullptr"
        if member.type in RELEASED_LISTS:
            statements.append(f"TORCH_CHECK(!{member.name}_released_, ERR_BACKWARD_TWICE);")
        if member.type == TENSOR:
            statements.append(f"auto {member.name} = {member.field}.unpack({node});")
        elif member.type == TENSORS:
            unpack = "unpack_opt_list" if _unpacked_type(member) == _OPTIONAL_TENSORS else "unpack_list"
            statements.append(f"auto {member.name} = {unpack}({member.field}, {node});")
    return statements

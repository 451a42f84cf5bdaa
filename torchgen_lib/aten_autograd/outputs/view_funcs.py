"""`ViewFuncs.h` and `ViewFuncs.cpp`: a class for each view operator, which makes the view again from another base.

Each derives from PyTorch's `ViewFunc`, whose callers can read and replace the SymInts and tensors that it keeps.
"""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten_autograd.helper_code import after_helpers
from torchgen_lib.aten_autograd.view_state import VIEW_INDEX, kept_values, owning_copy, view_func_class
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.functionalize.view_meta import OWNING_LISTS, has_many_outputs
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines, paragraphs
from torchgen_lib.model.operator import NativeFunction


@fills_template("ViewFuncs.h")
def view_funcs_header(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    """Declares the class of each view operator."""
    declarations = [_declaration(f) for f in task.content]
    return {"view_func_declarations": paragraphs(declarations), "ops_headers": include_lines(task.includes)}


@fills_template("ViewFuncs.cpp")
def view_funcs_source(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    """Defines the methods of those classes."""
    return {"view_func_definitions": after_helpers("view_funcs.inc", [_definition(f) for f in task.content])}


def _declaration(f: NativeFunction) -> str:
    name = view_func_class(f)
    values = kept_values(f)
    constructor = f"{name}({', '.join(value.plain for value in values)})"
    if values:
        constructor += " : " + ", ".join(f"{value.name}({owning_copy(value)})" for value in values)
    fields = ""
    for value in values:
        field_type = OWNING_LISTS.get(value.type, without_reference(value.type))
        fields += f"\n  {field_type} {value.name};"
    return f"""\
#define {f.func.name.identifier.upper()}_VIEW_FUNC_AVAILABLE
struct {name} : public torch::autograd::ViewFunc {{
  {constructor} {{}}
  virtual ~{name}() override = default;

  virtual at::Tensor operator()(const at::Tensor&) const override;
  virtual std::unique_ptr<ViewFunc> clone_and_set(
      std::optional<std::vector<c10::SymInt>> = ::std::nullopt,
      std::optional<std::vector<at::Tensor>> = ::std::nullopt) const override;
  virtual size_t num_symints() const override;
  virtual size_t num_tensors() const override;
  virtual std::vector<c10::SymInt> get_symints() const override;
  virtual std::vector<at::Tensor> get_tensors() const override;

 protected:
  virtual void set_symints(std::vector<c10::SymInt>) override;
  virtual void set_tensors(std::vector<at::Tensor>) override;

 private:{fields}
}};"""


def _definition(f: NativeFunction) -> str:
    name = view_func_class(f)
    arguments = f.func.inputs[1:]
    view = f"{operator_struct(f)}::call({', '.join(['base', *(a.name for a in arguments)])})"
    if has_many_outputs(f):
        view += f"[{VIEW_INDEX}]"
    replacements = "std::optional<std::vector<c10::SymInt>> symints, std::optional<std::vector<at::Tensor>> tensors"
    symints = [a.name for a in arguments if a.type.base == "SymInt"]
    tensors = [a.name for a in arguments if a.type.base == "Tensor"]
    return f"""\
at::Tensor {name}::operator()(const at::Tensor& base) const {{
  return {view};
}}

std::unique_ptr<ViewFunc> {name}::clone_and_set({replacements}) const {{
  auto clone = std::make_unique<{name}>(*this);
  if (symints) clone->set_symints(std::move(*symints));
  if (tensors) clone->set_tensors(std::move(*tensors));
  return clone;
}}

{_accessors(name, "symints", "c10::SymInt", symints)}

{_accessors(name, "tensors", "at::Tensor", tensors)}"""


def _accessors(class_name: str, kind: str, cpp_type: str, fields: Sequence[str]) -> str:
    """Returns the methods that count, get and set the values of one type, which these fields hold."""
    return f"""\
size_t {class_name}::num_{kind}() const {{ return get_{kind}().size(); }}

std::vector<{cpp_type}> {class_name}::get_{kind}() const {{ return values_in<{cpp_type}>({", ".join(fields)}); }}

void {class_name}::set_{kind}(std::vector<{cpp_type}> given) {{ replace({", ".join(["given", *fields])}); }}"""

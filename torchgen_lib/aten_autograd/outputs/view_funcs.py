"""`ViewFuncs.h` and `ViewFuncs.cpp`: a class for each view operator, which makes the view again from another base.

Each derives from PyTorch's `ViewFunc`, whose callers can read and replace the SymInts and tensors that it keeps.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from torchgen_lib.aten_autograd.helper_code import after_helpers
from torchgen_lib.aten_autograd.view_state import VIEW_INDEX, kept_values, owning_copy, view_func_class
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.functionalize.view_meta import OWNING_LISTS, has_many_outputs
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines, paragraphs
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument


class _ReplaceableType(NamedTuple):
    """A type of argument that the callers of a `ViewFunc` can read and replace."""

    plural: str
    """The end of its methods' names, as in `get_symints`."""
    schema_type: str
    cpp_type: str


_REPLACEABLE_TYPES = (
    _ReplaceableType("symints", "SymInt", "c10::SymInt"),
    _ReplaceableType("tensors", "Tensor", "at::Tensor"),
)


@fills_template("ViewFuncs.h")
def view_funcs_header(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    """Declares the class of each view operator."""
    declarations = [_declaration(f) for f in task.content]
    return {"view_func_declarations": paragraphs(declarations), "ops_headers": include_lines(task.includes)}


@fills_template("ViewFuncs.cpp")
def view_funcs_source(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    """Defines the methods of each view operator's class."""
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

{_overrides()}

 private:{fields}
}};"""


@cache
def _overrides() -> str:
    """Returns the declarations that override `ViewFunc`'s virtual functions. Every class has the same."""
    replacements = []
    counters = []
    getters = []
    setters = []
    for kind in _REPLACEABLE_TYPES:
        vector = f"std::vector<{kind.cpp_type}>"
        replacements.append(f"\n      std::optional<{vector}> = ::std::nullopt")
        counters.append(f"size_t num_{kind.plural}() const")
        getters.append(f"{vector} get_{kind.plural}() const")
        setters.append(f"void set_{kind.plural}({vector})")
    call = "at::Tensor operator()(const at::Tensor&) const"
    clone = f"std::unique_ptr<ViewFunc> clone_and_set({','.join(replacements)}) const"
    public = [f"  virtual {head} override;" for head in (call, clone, *counters, *getters)]
    protected = [f"  virtual {head} override;" for head in setters]
    return "\n".join([*public, "", " protected:", *protected])


def _definition(f: NativeFunction) -> str:
    name = view_func_class(f)
    arguments = f.func.inputs[1:]
    view = f"{operator_struct(f)}::call({', '.join(['base', *(a.name for a in arguments)])})"
    if has_many_outputs(f):
        view += f"[{VIEW_INDEX}]"
    replacements = [f"std::optional<std::vector<{kind.cpp_type}>> {kind.plural}" for kind in _REPLACEABLE_TYPES]
    accessors = [_accessors(name, kind, arguments) for kind in _REPLACEABLE_TYPES]
    return f"""\
at::Tensor {name}::operator()(const at::Tensor& base) const {{
  return {view};
}}

std::unique_ptr<ViewFunc> {name}::clone_and_set({", ".join(replacements)}) const {{
  auto clone = std::make_unique<{name}>(*this);
  if (symints) clone->set_symints(std::move(*symints));
  if (tensors) clone->set_tensors(std::move(*tensors));
  return clone;
}}

{paragraphs(accessors)}"""


def _accessors(class_name: str, kind: _ReplaceableType, arguments: Sequence[Argument]) -> str:
    """Returns the methods that count, get and set the values of one type among these arguments."""
    plural, cpp_type = kind.plural, kind.cpp_type
    fields = [a.name for a in arguments if a.type.base == kind.schema_type]
    return f"""\
size_t {class_name}::num_{plural}() const {{ return get_{plural}().size(); }}

std::vector<{cpp_type}> {class_name}::get_{plural}() const {{ return values_in<{cpp_type}>({", ".join(fields)}); }}

void {class_name}::set_{plural}(std::vector<{cpp_type}> given) {{ replace({", ".join(["given", *fields])}); }}"""

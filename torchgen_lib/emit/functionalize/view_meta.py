"""The `ViewMeta` classes, one for each view operator. An instance stores the arguments of one call of the view.

Its `forward` method replays the view on a new base. Its `reverse` method takes a changed view, and returns the base
with the same change.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import Parameter, parameter
from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.text import function, paragraphs
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.functionalization import ViewKernel
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.versions import TorchVersion

_HAS_SYMBOLIC_INPUTS = parameter("has_symbolic_inputs", "bool")
_OUT_INDEX = parameter("out_index", "int64_t")
_REAPPLY_VIEWS = parameter("reapply_views", "bool")
_INVERSE_RETURN_MODE = parameter("inverse_return_mode", "at::functionalization::InverseReturnMode")

OWNING_LISTS = {"at::IntArrayRef": "::std::vector<int64_t>", "c10::SymIntArrayRef": "::std::vector<c10::SymInt>"}
"""The type in which a list argument is stored, so that it outlives the call."""


class _PartView(NamedTuple):
    """A call that computes just one result of a multi-output view: `select` gives one result of `unbind`."""

    name: str
    overload_name: str
    arguments: str
    """The C++ arguments after the base."""
    preamble: tuple[str, ...] = ()
    """The statements that those arguments need before them."""


_SUM_OF_SIZES = (
    "const auto sum_of_sizes = [&](int64_t count) {",
    "  return std::accumulate(split_sizes.begin(), split_sizes.begin() + count, c10::SymInt(0));",
    "};",
)
_PART_VIEW_OF = {
    (ATEN, "split.Tensor"): _PartView(
        "slice", "Tensor", "dim, split_size * out_index, split_size * (out_index + 1), 1"
    ),
    (ATEN, "split_with_sizes"): _PartView(
        "slice", "Tensor", "dim, sum_of_sizes(out_index), sum_of_sizes(out_index + 1), 1", _SUM_OF_SIZES
    ),
    (ATEN, "unbind.int"): _PartView("select", "int", "dim, out_index"),
}
PART_VIEWS = ("select", "select_copy", "slice", "slice_copy")
"""The root names of the operators that the table above calls. The source must include their headers."""


def class_name(f: NativeFunction) -> str:
    """Returns the name of a view's class: `transpose_int_ViewMeta`."""
    return f"{f.func.name.identifier}_ViewMeta"


def has_many_outputs(f: NativeFunction) -> bool:
    """True if the view returns a list of tensors, as `split` does."""
    return f.func.returns[0].type.is_list


def inverse_declarations(views: Iterable[ViewKernel]) -> list[str]:
    """Returns the declarations of the functions that `reverse` calls. ATen's own sources define them."""
    lines = []
    for kernel in views:
        if kernel.function is not kernel.view:
            continue  # An in-place view uses the inverse of the plain one.
        parameters = ["const at::Tensor & base", "const at::Tensor & mutated_view"]
        parameters += [p.plain for p in _inverse_parameters(kernel.view)]
        lines.append(f"static at::Tensor {_inverse_name(kernel)}({', '.join(parameters)});")
    return lines


def declarations(views: Iterable[ViewKernel], version: TorchVersion) -> str:
    """Returns each view's class."""
    return paragraphs([_declaration(kernel.function, version) for kernel in views])


def definitions(views: Iterable[ViewKernel], version: TorchVersion) -> str:
    """Returns the definitions of the methods of each view's class."""
    texts = []
    for kernel in views:
        texts.append(_forward_method(kernel, version))
        texts.append(_reverse_method(kernel))
        if has_many_outputs(kernel.function):
            texts.append(_to_out_index_method(kernel.function))
    return paragraphs(texts)


def _parameters_after_base(f: NativeFunction) -> tuple[Parameter, ...]:
    return dispatcher_signature(f).parameters[1:]


def _inverse_name(kernel: ViewKernel) -> str:
    return f"{kernel.view.func.name.identifier}_inverse"


def _inverse_parameters(f: NativeFunction) -> list[Parameter]:
    """Returns the parameters of a view's inverse that follow `base` and `mutated_view`."""
    parameters = [_INVERSE_RETURN_MODE]
    if has_many_outputs(f):
        parameters.append(_OUT_INDEX)
    parameters += _parameters_after_base(f)
    return parameters


def _declaration(f: NativeFunction, version: TorchVersion) -> str:
    name = class_name(f)
    inherited = [_HAS_SYMBOLIC_INPUTS]
    if has_many_outputs(f):
        inherited.append(_OUT_INDEX)
    own = [_REAPPLY_VIEWS, _INVERSE_RETURN_MODE, *_parameters_after_base(f)]
    own_members = [_member(p, version) for p in own]
    members = inherited + own_members
    from_tuple = ", ".join(f"std::get<{i}>(tpl)" for i in range(len(members)))

    out = Writer()
    with out.block(f"struct TORCH_API {name} : public ViewMeta", end="};"):
        out.line(f"FUNCTIONALIZATION_VIEWMETA_NAME({name})")
        out.line(f"FUNCTIONALIZATION_VIEWMETA_SERIALIZABLE_TUPLE({', '.join(p.type for p in members)});")
        out.line()
        out.line(f"{name}({', '.join(p.plain for p in inherited + own)})")
        out.extend(_initializer_lines(f, own))
        out.line()
        out.line(f"{name}(const SerializableTuple& tpl)")
        out.line(f"    : {name}({from_tuple}) {{}}")
        out.line()
        with out.block("SerializableTuple to_serializable_tuple()"):
            out.line(f"return {{{', '.join(p.name for p in members)}}};")
        out.line()
        out.line("Tensor forward(const Tensor& base) override;")
        out.line("Tensor reverse(const Tensor& base, const Tensor& mutated_view) override;")
        if has_many_outputs(f):
            out.line("std::shared_ptr<ViewMeta> to_out_index(int64_t out_idx) override;")
        out.line()
        for member in own_members:
            out.line(f"{member.plain};")
    return out.text()


def _member(p: Parameter, version: TorchVersion) -> Parameter:
    """Returns the data member that stores a parameter."""
    if p.type in OWNING_LISTS:
        return parameter(p.name, OWNING_LISTS[p.type])
    if version.views_own_tensors:
        return parameter(p.name, without_reference(p.type))
    return p


def _initializer_lines(f: NativeFunction, own: Iterable[Parameter]) -> list[str]:
    """Returns the constructor's initializer list, with an initializer on each line, and its empty body."""
    is_multi_output = "true" if has_many_outputs(f) else "false"
    is_as_strided = "true" if (f.namespace, str(f.func.name)) == (ATEN, "as_strided") else "false"
    base_arguments = [_HAS_SYMBOLIC_INPUTS.name, is_multi_output, is_as_strided]
    if has_many_outputs(f):
        base_arguments.append(_OUT_INDEX.name)

    initializers = [f"ViewMeta({', '.join(base_arguments)})"]
    for p in own:
        value = f"{p.name}.vec()" if p.type in OWNING_LISTS else p.name
        initializers.append(f"{p.name}({value})")
    text = "    : " + ",\n      ".join(initializers) + " {}"
    return text.split("\n")


def _forward_method(kernel: ViewKernel, version: TorchVersion) -> str:
    view = kernel.view
    part = _PART_VIEW_OF.get((view.namespace, str(view.func.name)))
    statements: list[str] = []
    if part and version.replays_one_output:
        statements += part.preamble
        call_view = f"at::_ops::{part.name}_{part.overload_name}::call(base, {part.arguments})"
        call_copy = f"at::_ops::{part.name}_copy_{part.overload_name}::call(base, {part.arguments})"
    else:
        arguments = ", ".join(["base", *(p.name for p in _parameters_after_base(view))])
        subscript = "[out_index]" if has_many_outputs(view) else ""
        call_view = f"{operator_struct(view)}::call({arguments}){subscript}"
        call_copy = f"{operator_struct(kernel.view_copy)}::call({arguments}){subscript}"
    statements.append(f"return reapply_views ? {call_view}")
    statements.append(f"                     : {call_copy};")
    return function(f"Tensor {class_name(kernel.function)}::forward(const Tensor& base)", statements)


def _reverse_method(kernel: ViewKernel) -> str:
    arguments = ", ".join(p.name for p in _inverse_parameters(kernel.function))
    return f"""\
Tensor {class_name(kernel.function)}::reverse(const Tensor& base, const Tensor& mutated_view) {{
  return FunctionalInverses::{_inverse_name(kernel)}(base, mutated_view, {arguments});
}}"""


def _to_out_index_method(f: NativeFunction) -> str:
    """Returns the method that makes the record of another output of the same call."""
    name = class_name(f)
    arguments = [_HAS_SYMBOLIC_INPUTS.name, "out_idx", _REAPPLY_VIEWS.name, _INVERSE_RETURN_MODE.name]
    arguments += [p.name for p in _parameters_after_base(f)]
    return f"""\
std::shared_ptr<ViewMeta> {name}::to_out_index(int64_t out_idx) {{
  return std::make_shared<{name}>({", ".join(arguments)});
}}"""

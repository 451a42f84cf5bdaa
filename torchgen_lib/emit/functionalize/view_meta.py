"""The classes that record one application of a view, to replay it on a new base or to undo it."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import Parameter, parameter
from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.text import function, paragraphs
from torchgen_lib.model.functionalization import ViewKernel
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.versions import TorchVersion

_SYMBOLIC = parameter("has_symbolic_inputs", "bool")
_OUT_INDEX = parameter("out_index", "int64_t")
_REAPPLY = parameter("reapply_views", "bool")
_MODE = parameter("inverse_return_mode", "at::functionalization::InverseReturnMode")
OWNING_LISTS = {"at::IntArrayRef": "::std::vector<int64_t>", "c10::SymIntArrayRef": "::std::vector<c10::SymInt>"}
# The view that gives one part, and its arguments after the base.
_ONE_PART = {
    (ATEN, "split.Tensor"): ("slice", "Tensor", "dim, split_size * out_index, split_size * (out_index + 1), 1"),
    (ATEN, "split_with_sizes"): ("slice", "Tensor", "dim, sum_of_sizes(out_index), sum_of_sizes(out_index + 1), 1"),
    (ATEN, "unbind.int"): ("select", "int", "dim, out_index"),
}
_SUM_OF_SIZES = (
    "const auto sum_of_sizes = [&](int64_t count) {",
    "  return std::accumulate(split_sizes.begin(), split_sizes.begin() + count, c10::SymInt(0));",
    "};",
)
PART_VIEWS = ("select", "select_copy", "slice", "slice_copy")


def class_name(f: NativeFunction) -> str:
    return f"{f.func.name.identifier}_ViewMeta"


def has_many_outputs(f: NativeFunction) -> bool:
    return f.func.returns[0].type.is_list


def _view_parameters(f: NativeFunction) -> tuple[Parameter, ...]:
    return dispatcher_signature(f).parameters[1:]


def _index(f: NativeFunction) -> list[Parameter]:
    return [_OUT_INDEX] if has_many_outputs(f) else []


def inverse_declarations(views: Iterable[ViewKernel]) -> list[str]:
    """ATen defines these by hand: given a base and a changed view of it, each gives the changed base."""
    lines = []
    for f in (kernel.view for kernel in views if kernel.function is kernel.view):
        parameters = ", ".join(p.plain for p in (_MODE, *_index(f), *_view_parameters(f)))
        tensors = "const at::Tensor & base, const at::Tensor & mutated_view"
        lines.append(f"static at::Tensor {f.func.name.identifier}_inverse({tensors}, {parameters});")
    return lines


def declarations(views: Iterable[ViewKernel], version: TorchVersion) -> str:
    return paragraphs(_declaration(kernel.function, version) for kernel in views)


def _member(p: Parameter, version: TorchVersion) -> Parameter:
    owned = without_reference(p.type) if version.views_own_tensors else p.type
    return parameter(p.name, OWNING_LISTS.get(p.type, owned))


def _declaration(f: NativeFunction, version: TorchVersion) -> str:
    name = class_name(f)
    inherited = [_SYMBOLIC, *_index(f)]
    own = [_REAPPLY, _MODE, *_view_parameters(f)]
    members = [_member(p, version) for p in own]
    stored = inherited + members
    is_as_strided = (f.namespace, str(f.func.name)) == (ATEN, "as_strided")
    base_arguments = f"{str(has_many_outputs(f)).lower()}, {str(is_as_strided).lower()}"
    initialisers = "".join(f",\n        {p.name}({p.name}{'.vec()' * (p.type in OWNING_LISTS)})" for p in own)
    to_out_index = "\n  std::shared_ptr<ViewMeta> to_out_index(int64_t out_idx) override;" * has_many_outputs(f)
    fields = "".join(f"\n  {member.plain};" for member in members)
    return f"""\
struct TORCH_API {name} : public ViewMeta {{
  FUNCTIONALIZATION_VIEWMETA_NAME({name})
  FUNCTIONALIZATION_VIEWMETA_SERIALIZABLE_TUPLE({", ".join(p.type for p in stored)});

  {name}({", ".join(p.plain for p in inherited + own)})
      : ViewMeta(has_symbolic_inputs, {base_arguments}{", out_index" * has_many_outputs(f)}){initialisers} {{}}

  {name}(const SerializableTuple& tpl)
      : {name}({", ".join(f"std::get<{i}>(tpl)" for i in range(len(stored)))}) {{}}

  SerializableTuple to_serializable_tuple() {{
    return {{{", ".join(p.name for p in stored)}}};
  }}

  Tensor forward(const Tensor& base) override;
  Tensor reverse(const Tensor& base, const Tensor& mutated_view) override;{to_out_index}
{fields}
}};"""


def definitions(views: Iterable[ViewKernel], version: TorchVersion) -> str:
    return paragraphs(text for kernel in views for text in _definitions(kernel, version))


def _definitions(kernel: ViewKernel, version: TorchVersion) -> list[str]:
    f = kernel.function
    name = class_name(f)
    arguments = [p.name for p in _view_parameters(f)]
    inverse_arguments = ", ".join(["base", "mutated_view", *(p.name for p in (_MODE, *_index(f))), *arguments])
    inverse = f"return FunctionalInverses::{kernel.view.func.name.identifier}_inverse({inverse_arguments});"
    texts = [
        function(f"Tensor {name}::forward(const Tensor& base)", _replay(kernel, version)),
        function(f"Tensor {name}::reverse(const Tensor& base, const Tensor& mutated_view)", [inverse]),
    ]
    if has_many_outputs(f):
        sibling = ", ".join([_SYMBOLIC.name, "out_idx", _REAPPLY.name, _MODE.name, *arguments])
        head = f"std::shared_ptr<ViewMeta> {name}::to_out_index(int64_t out_idx)"
        texts.append(function(head, [f"return std::make_shared<{name}>({sibling});"]))
    return texts


def _replay(kernel: ViewKernel, version: TorchVersion) -> list[str]:
    f = kernel.view
    if version.replays_one_output and (one_part := _ONE_PART.get((f.namespace, str(f.func.name)))):
        root, overload, arguments = one_part
        view, copy = (f"at::_ops::{name}_{overload}::call(base, {arguments})" for name in (root, f"{root}_copy"))
        preamble = _SUM_OF_SIZES if "sum_of_sizes" in arguments else ()
        return [*preamble, f"return reapply_views ? {view}", f"                     : {copy};"]
    arguments = ", ".join(["base", *(p.name for p in _view_parameters(f))])
    part = "[out_index]" * has_many_outputs(f)
    view, copy = (f"{operator_struct(g)}::call({arguments}){part}" for g in (f, kernel.view_copy))
    return [f"return reapply_views ? {view}", f"                     : {copy};"]

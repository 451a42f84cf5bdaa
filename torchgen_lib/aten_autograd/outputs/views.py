"""`ADInplaceOrViewType.cpp`, which counts writes and ties views to their bases; and `ViewFuncs`, which replay views."""

from __future__ import annotations

from torchgen_lib.aten_autograd.call import BuiltinCall
from torchgen_lib.aten_autograd.exceptions import NOT_STRIDED_VIEWS
from torchgen_lib.aten_autograd.model import is_view
from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import Parameter, parameter
from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.autograd_call import VERSION_KEY, kernel_name
from torchgen_lib.emit.functionalize.view_meta import OWNING_LISTS, has_many_outputs
from torchgen_lib.emit.text import block, function, paragraphs
from torchgen_lib.model.operator import NativeFunction

_INDEX = parameter("view_idx", "int64_t")
_KINDS = {"symints": ("SymInt", "c10::SymInt"), "tensors": ("Tensor", "at::Tensor")}


def _class_name(f: NativeFunction) -> str:
    identifier = f.func.name.identifier
    return f"{'_' * identifier.startswith('_')}{identifier.title().replace('_', '')}ViewFunc"


def _state(f: NativeFunction) -> list[Parameter]:
    return [*dispatcher_signature(f).parameters[1:], *[_INDEX] * has_many_outputs(f)]


def _owned(p: Parameter) -> str:
    return f"{p.name}.vec()" if p.type in OWNING_LISTS else p.name


def kernel(f: NativeFunction, is_differentiable: bool) -> str:
    call = BuiltinCall(f)
    if not is_view(f):
        work = [f"increment_version({name});" for name in call.outputs]
    elif not is_differentiable:
        work = [f"{call.result} = as_view(self, {call.result}, /*is_bw_differentiable=*/false, false);"]
    elif has_many_outputs(f):
        loop = f"for (const auto {_INDEX.name} : c10::irange(static_cast<int64_t>({call.result}.size())))"
        work = block(loop, _tracking(f, f"{call.result}[{_INDEX.name}]", "MULTI_OUTPUT_NODE"))
    else:
        work = _tracking(f, call.result, "DEFAULT")
    return function(
        call.head(kernel_name(f, VERSION_KEY)), call.redispatch(VERSION_KEY) + work + call.return_statement()
    )


def _tracking(f: NativeFunction, view: str, creation: str) -> list[str]:
    state = _state(f)
    names = [p.name for p in state]
    captures = ", ".join(["self", *(p.name if _owned(p) == p.name else f"{p.name} = {_owned(p)}" for p in state)])
    arguments = ["self", "view", "kAlwaysView", *(names[-1:] + names[:-1] if has_many_outputs(f) else names)]
    replay = [
        f"replay.forward = std::make_unique<autograd::generated::{_class_name(f)}>({', '.join(names)});",
        f"replay.inverse = [{captures}](const Tensor& view) {{",
        f"  return Inverses::{f.func.name.identifier}_inverse({', '.join(arguments)});",
        "};",
    ]
    return [
        "Replay replay;",
        *(replay if f.root_name in NOT_STRIDED_VIEWS else block("if (needs_replay(self))", replay)),
        f"{view} = tracked_view(self, {view}, std::move(replay), CreationMeta::{creation});",
    ]


def declaration(f: NativeFunction) -> str:
    """It overrides every virtual function of `ViewFunc`."""
    name, state = _class_name(f), _state(f)
    initializers = ", ".join(f"{p.name}({_owned(p)})" for p in state)
    fields = "".join(f"\n  {OWNING_LISTS.get(p.type, without_reference(p.type))} {p.name};" for p in state)
    lists = {kind: f"std::vector<{type}>" for kind, (_, type) in _KINDS.items()}
    changes = ",".join(f"\n      std::optional<{type}> = ::std::nullopt" for type in lists.values())
    readers = [
        "at::Tensor operator()(const at::Tensor&) const",
        f"std::unique_ptr<ViewFunc> clone_and_set({changes}) const",
        *(f"size_t num_{kind}() const" for kind in lists),
        *(f"{type} get_{kind}() const" for kind, type in lists.items()),
    ]
    return f"""\
#define {f.func.name.identifier.upper()}_VIEW_FUNC_AVAILABLE
struct {name} : public torch::autograd::ViewFunc {{
  {name}({", ".join(p.plain for p in state)}){initializers and " : "}{initializers} {{}}
  virtual ~{name}() override = default;
{_overrides(readers)}

 protected:{_overrides([f"void set_{kind}({type})" for kind, type in lists.items()])}

 private:{fields}
}};"""


def _overrides(heads: list[str]) -> str:
    return "".join(f"\n  virtual {head} override;" for head in heads)


def definition(f: NativeFunction) -> str:
    name = _class_name(f)
    call = f"{operator_struct(f)}::call({', '.join(['base', *(a.name for a in f.func.inputs[1:])])})"
    call += f"[{_INDEX.name}]" * has_many_outputs(f)
    parameters = ", ".join(f"std::optional<std::vector<{type}>> {kind}" for kind, (_, type) in _KINDS.items())
    cloning = [
        f"auto clone = std::make_unique<{name}>(*this);",
        *(f"if ({kind}) clone->set_{kind}(std::move(*{kind}));" for kind in _KINDS),
        "return clone;",
    ]
    texts = [
        function(f"at::Tensor {name}::operator()(const at::Tensor& base) const", [f"return {call};"]),
        function(f"std::unique_ptr<ViewFunc> {name}::clone_and_set({parameters}) const", cloning),
    ]
    for kind, (base, type) in _KINDS.items():
        held = [a.name for a in f.func.inputs[1:] if a.type.base == base]
        texts += [
            f"size_t {name}::num_{kind}() const {{ return get_{kind}().size(); }}",
            f"std::vector<{type}> {name}::get_{kind}() const {{ return values_in<{type}>({', '.join(held)}); }}",
            f"void {name}::set_{kind}(std::vector<{type}> given) {{ replace({', '.join(['given', *held])}); }}",
        ]
    return paragraphs(texts)

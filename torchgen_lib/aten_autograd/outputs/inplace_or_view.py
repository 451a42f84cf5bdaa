"""`ADInplaceOrViewType_<i>.cpp`: the kernels that increment a written tensor's version and tie views to their bases."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten_autograd.call import call_of
from torchgen_lib.aten_autograd.exceptions import NOT_STRIDED_VIEWS
from torchgen_lib.aten_autograd.helper_code import after_helpers
from torchgen_lib.aten_autograd.model import AutogradOperator, is_view
from torchgen_lib.aten_autograd.view_state import VIEW_INDEX, kept_values, owning_copy, view_func_class
from torchgen_lib.emit.autograd_call import VERSION_KEY, kernel_name
from torchgen_lib.emit.functionalize.view_meta import has_many_outputs
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.emit.text import function, impl_lines, include_lines
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.operator import NativeFunction


@fills_template("ADInplaceOrViewType.cpp")
def inplace_or_view_source(task: Task[Sequence[AutogradOperator]]) -> Placeholders:
    """Defines and registers the ADInplaceOrView kernel of each operator in one shard."""
    definitions = []
    kernels = {}
    for operator in task.content:
        definitions.append(_kernel(operator))
        kernels[operator.function] = f"&{VERSION_KEY}::{kernel_name(operator.function, VERSION_KEY)}"
    return {
        "inplace_or_view_method_definitions": after_helpers("views.inc", definitions),
        "inplace_or_view_wrapper_registrations": impl_lines(kernels),
        "ops_headers": include_lines(task.includes),
    }


def _kernel(operator: AutogradOperator) -> str:
    f = operator.function
    call = call_of(f)
    result = call.result
    is_differentiable = all(derivative.info.outputs for derivative in operator.derivatives)
    out = Writer()
    out.extend(call.redispatch(VERSION_KEY))
    if not is_view(f):
        for written in call.outputs:
            out.line(f"increment_version({written});")
    elif not is_differentiable:
        out.line(f"{result} = as_view(self, {result}, /*is_bw_differentiable=*/false, false);")
    elif has_many_outputs(f):
        with out.block(f"for (const auto {VIEW_INDEX} : c10::irange(static_cast<int64_t>({result}.size())))"):
            _track_view(out, f, f"{result}[{VIEW_INDEX}]", "MULTI_OUTPUT_NODE")
    else:
        _track_view(out, f, result, "DEFAULT")
    return function(call.head(kernel_name(f, VERSION_KEY)), out.lines + call.return_statement())


def _track_view(out: Writer, f: NativeFunction, view: str, creation_meta: str) -> None:
    """Writes code that ties the tensor `view` to its base, `self`."""
    out.line("Replay replay;")
    if f.root_name in NOT_STRIDED_VIEWS:
        _fill_replay(out, f)
    else:
        with out.block("if (needs_replay(self))"):
            _fill_replay(out, f)
    out.line(f"{view} = tracked_view(self, {view}, std::move(replay), CreationMeta::{creation_meta});")


def _fill_replay(out: Writer, f: NativeFunction) -> None:
    """Writes code that gives `replay` two functions: one makes the view from a base, and the other does the reverse."""
    names = []
    captures = ["self"]
    for value in kept_values(f):
        names.append(value.name)
        copy = owning_copy(value)
        captures.append(value.name if copy == value.name else f"{value.name} = {copy}")
    out.line(f"replay.forward = std::make_unique<autograd::generated::{view_func_class(f)}>({', '.join(names)});")

    arguments = ["self", "view", "kAlwaysView"]
    if has_many_outputs(f):
        # An inverse takes the view's index before the operator's arguments, not after them.
        arguments.append(names.pop())
    arguments += names
    with out.block(f"replay.inverse = [{', '.join(captures)}](const Tensor& view)", end="};"):
        out.line(f"return Inverses::{f.func.name.identifier}_inverse({', '.join(arguments)});")

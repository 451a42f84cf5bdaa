"""The kernels on the Autograd and ADInplaceOrView keys."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.emit.autograd_call import VERSION_KEY, Call, kernel_name
from torchgen_lib.emit.text import function
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.autograd.formulas import namespace_of
from torchgen_lib.library.autograd.forward import ForwardMode
from torchgen_lib.library.autograd.node import NODE, SavedValue, holds_tensors, member_name, saved_values
from torchgen_lib.library.guards import written_apart_check
from torchgen_lib.model.derivative import AutogradKernel, DifferentiabilityInfo, Role
from torchgen_lib.model.operator import NativeFunction

# This is PyTorch's wording, since programs match on it.
_OUT_IS_NOT_DIFFERENTIABLE = "functions with out=... arguments don't support automatic differentiation"


def records_history(kernel: AutogradKernel) -> bool:
    """True if the kernel makes a backward node: it has a differentiable output, and is not an out= form."""
    return not kernel.function.func.out and bool(kernel.info.outputs)


def version_kernel(f: NativeFunction) -> str:
    """Returns the ADInplaceOrView kernel, which bumps the version counters of the written tensors.

    That is how autograd notices a write to a tensor that it saved, even by a call that skips the Autograd key.
    """
    call = Call(f)
    statements = [*call.redispatch(VERSION_KEY), _bump_versions(call), *call.return_statement()]
    return function(call.head(kernel_name(f, VERSION_KEY)), statements)


def autograd_kernel(kernel: AutogradKernel) -> str:
    """Returns the kernel on an Autograd key."""
    call = Call(kernel.function)
    out = Writer()
    with out.block(call.head(kernel_name(kernel.function, kernel.info.key))):
        _refuse_unrecorded_writes(out, call, kernel.info)
        _check_written_apart(out, call)
        if records_history(kernel):
            _call_with_history(out, call, kernel.info)
        else:
            _redispatch(out, call)
        out.extend(call.return_statement())
    return out.text()


def _each_once(names: Iterable[str]) -> str:
    """Returns an argument list that has each name once."""
    return ", ".join(dict.fromkeys(names))


def _bump_versions(call: Call) -> str:
    return f"ad::bump_versions({', '.join(call.written)});"


def _redispatch(out: Writer, call: Call) -> None:
    """Writes the call of the kernels below autograd."""
    if not call.written:
        out.extend(call.redispatch("Autograd"))
        return
    # The ADInplaceOrView kernel would come next. Bumping the versions here saves a trip through the dispatcher.
    out.extend(call.redispatch(VERSION_KEY))
    out.line(f"if (dispatchKeySet.has(c10::DispatchKey::{VERSION_KEY})) {_bump_versions(call)}")


def _refuse_unrecorded_writes(out: Writer, call: Call, info: DifferentiabilityInfo) -> None:
    """Writes a check that raises if the call would write a differentiated tensor without recording that.

    The tensor would keep a history that no longer gives its value.
    """
    f = call.function
    tensors: list[str] = []
    if f.func.out:
        if info.outputs:
            tensors += info.inputs
        tensors += call.written
        reason = f"{f.namespace}::{f.func.name.name}(): {_OUT_IS_NOT_DIFFERENTIABLE}"
    else:
        for position, output in enumerate(call.outputs):
            if call.is_written(position) and position not in info.outputs:
                tensors.append(output)
        reason = f"{f.qualified_name} writes {' and '.join(tensors)} in a way that is not differentiable"
    if tensors:
        out.line(f'ad::check_not_differentiated("{reason}", {_each_once(tensors)});')


def _check_written_apart(out: Writer, call: Call) -> None:
    """Writes a check that raises if a traced or differentiated call writes two tensors that overlap.

    A plain eager call may do so, since nothing else then needs to know what it did.
    """
    check = written_apart_check(call.function)
    if not check:
        return
    written = ", ".join(call.written)
    tensors = _each_once([a.name for a in call.function.func.tensors] + call.written)
    with out.block(f"if (ad::is_traced({written}) || ad::requires_grad({tensors}) || ad::has_tangent({tensors}))"):
        out.extend(check)


def _call_with_history(out: Writer, call: Call, info: DifferentiabilityInfo) -> None:
    """Writes the call, with the code around it that makes the backward node and the tangents."""
    node = call.local("node")
    is_dual = call.local("is_dual")
    node_class = f"{namespace_of(info)}::{NODE}"
    written = [call.outputs[position] for position in info.outputs if call.is_written(position)]
    has_new_outputs = len(written) < len(info.outputs)
    differentiable = _each_once([*info.inputs, *written])
    saved = saved_values(info)
    forward = ForwardMode(call, info, is_dual)

    out.line(f"ad::NodePointer<{node_class}> {node};")
    with out.block(f"if (ad::requires_grad({differentiable}))"):
        if written:
            out.line(f"ad::check_writable({', '.join(written)});")
        out.line(f"{node} = ad::make_node<{node_class}>({', '.join(info.inputs)});")
        for value in saved:
            if value.variable.role is Role.argument:
                out.line(_save_statement(call, info, node, value))
    out.line(f"const bool {is_dual} = ad::has_tangent({differentiable});")
    forward.before_call(out)

    _redispatch(out, call)

    if has_new_outputs:
        out.line(f"if ({node} || {is_dual}) ad::detach_kept_results({call.result});")
    with out.block(f"if ({node})"):
        for position in info.outputs:
            method = "add_written" if call.is_written(position) else "add_result"
            out.line(f"{node}->{method}({call.outputs[position]});")
    forward.after_call(out)
    with out.block(f"if ({node})"):
        # An output is saved only now, once it has its tangent.
        for value in saved:
            if value.variable.role is Role.output:
                out.line(_save_statement(call, info, node, value))
        out.line(f"ad::announce({node});")


def _save_statement(call: Call, info: DifferentiabilityInfo, node: str, saved: SavedValue) -> str:
    """Returns the statement that stores a value in the node. A tensor is stored only if a gradient may need it."""
    variable = saved.variable
    member = f"{node}->{member_name(variable)}"
    value = variable.argument if variable.role is Role.argument else call.outputs[variable.position]
    if not holds_tensors(variable):
        return f"{member}.save({value});"
    if variable.argument in call.written:
        arguments = f"torchgen_lib::clone_arg({value})"
    elif variable.role is Role.output and variable.position in info.outputs:
        arguments = f"{node}->own_output({value}, {info.outputs.index(variable.position)}), /*is_output=*/true"
    else:
        arguments = value
    may_be_needed = " || ".join(f"{node}->may_need({index})" for index in sorted(saved.needed_for))
    return f"if ({may_be_needed}) {member}.save({arguments});"

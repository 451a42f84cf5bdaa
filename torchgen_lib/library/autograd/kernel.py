"""The kernels on the Autograd and ADInplaceOrView keys."""

from __future__ import annotations

from torchgen_lib.emit.autograd_call import VERSION_KEY, Call, kernel_name
from torchgen_lib.emit.text import block, function
from torchgen_lib.library.autograd.formulas import namespace_of
from torchgen_lib.library.autograd.forward import ForwardMode
from torchgen_lib.library.autograd.node import NODE, SavedValue, saved_values
from torchgen_lib.library.guards import written_apart_check
from torchgen_lib.model.derivative import AutogradKernel, DifferentiabilityInfo, Role
from torchgen_lib.model.operator import NativeFunction

# Programs match PyTorch's wording.
_OUT_IS_NOT_DIFFERENTIABLE = "functions with out=... arguments don't support automatic differentiation"


def records_history(kernel: AutogradKernel) -> bool:
    return not kernel.function.func.out and bool(kernel.info.outputs)


def version_kernel(f: NativeFunction) -> str:
    """Lets autograd see that a tensor which it saved has been written, even by a call that skips the Autograd key."""
    call = Call(f)
    return function(
        call.head(kernel_name(f, VERSION_KEY)), [*call.redispatch(VERSION_KEY), _bump(call), *call.return_statement()]
    )


def _bump(call: Call) -> str:
    return f"ad::bump_versions({', '.join(call.written)});"


def autograd_kernel(kernel: AutogradKernel) -> str:
    f, info = kernel
    call = Call(f)
    work = _differentiated(call, info) if records_history(kernel) else _redispatch(call)
    statements = [*_refusals(call, info), *_overlap_check(call), *work, *call.return_statement()]
    return function(call.head(kernel_name(f, info.key)), statements)


def _redispatch(call: Call) -> list[str]:
    """The version kernel would come next. Doing its work here saves a trip through the dispatcher."""
    if not call.written:
        return call.redispatch("Autograd")
    return [*call.redispatch(VERSION_KEY), f"if (dispatchKeySet.has(c10::DispatchKey::{VERSION_KEY})) {_bump(call)}"]


def _overlap_check(call: Call) -> list[str]:
    """A plain eager call may write one tensor twice: nothing else then needs to know what it did."""
    f = call.function
    check = written_apart_check(f)
    if not check:
        return []
    written = ", ".join(call.written)
    tensors = ", ".join(dict.fromkeys([*(a.name for a in f.func.tensors), *call.written]))
    condition = f"ad::is_traced({written}) || ad::requires_grad({tensors}) || ad::has_tangent({tensors})"
    return block(f"if ({condition})", check)


def _refusals(call: Call, info: DifferentiabilityInfo) -> list[str]:
    """A tensor that is written with no record of it would keep a history that no longer gives its value."""
    f = call.function
    if f.func.out:
        tensors = [*(info.inputs if info.outputs else ()), *call.written]
        reason = f"{f.namespace}::{f.func.name.name}(): {_OUT_IS_NOT_DIFFERENTIABLE}"
    else:
        tensors = [name for i, name in enumerate(call.outputs) if call.is_written(i) and i not in info.outputs]
        reason = f"{f.qualified_name} writes {' and '.join(tensors)} in a way that is not differentiable"
    return [f'ad::check_not_differentiated("{reason}", {", ".join(dict.fromkeys(tensors))});'] if tensors else []


def _differentiated(call: Call, info: DifferentiabilityInfo) -> list[str]:
    node, is_dual = call.local("node"), call.local("is_dual")
    node_class = f"{namespace_of(info)}::{NODE}"
    written = [call.outputs[position] for position in info.outputs if call.is_written(position)]
    tensors = ", ".join(dict.fromkeys([*info.inputs, *written]))
    saved = saved_values(info)
    forward = ForwardMode(call, info, is_dual)
    create = [f"ad::check_writable({', '.join(written)});"] if written else []
    create.append(f"{node} = ad::make_node<{node_class}>({', '.join(info.inputs)});")
    create += [_save(call, info, node, value) for value in saved if value.variable.role is Role.argument]
    attach = [f"{node}->add_{'written' if call.is_written(i) else 'result'}({call.outputs[i]});" for i in info.outputs]
    returns_new = any(not call.is_written(position) for position in info.outputs)
    # An output is saved once it has its tangent.
    finish = [_save(call, info, node, value) for value in saved if value.variable.role is Role.output]
    return [
        f"ad::NodePointer<{node_class}> {node};",
        *block(f"if (ad::requires_grad({tensors}))", create),
        f"const bool {is_dual} = ad::has_tangent({tensors});",
        *forward.before_call(),
        *_redispatch(call),
        *([f"if ({node} || {is_dual}) ad::detach_kept_results({call.result});"] if returns_new else []),
        *block(f"if ({node})", attach),
        *forward.after_call(),
        *block(f"if ({node})", [*finish, f"ad::announce({node});"]),
    ]


def _save(call: Call, info: DifferentiabilityInfo, node: str, saved: SavedValue) -> str:
    variable = saved.variable
    value = variable.argument or call.outputs[variable.position]
    if not saved.holds_tensors:
        return f"{node}->{saved.member}.save({value});"
    if variable.argument in call.written:
        value = f"torchgen_lib::clone_arg({value})"
    elif variable.role is Role.output and variable.position in info.outputs:
        value = f"{node}->own_output({value}, {info.outputs.index(variable.position)}), /*is_output=*/true"
    needed = " || ".join(f"{node}->may_need({index})" for index in sorted(set(saved.needed_for)))
    return f"if ({needed}) {node}->{saved.member}.save({value});"

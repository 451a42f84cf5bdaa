"""An operator's own kernel on an Autograd key."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.emit.autograd_call import VERSION_KEY, Call, kernel_name
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.autograd.formulas import condition_formula, has_tensors, namespace_of
from torchgen_lib.library.autograd.forward import ForwardMode
from torchgen_lib.library.autograd.node import NODE, SavedValue, member_name, saved_values, saves_tensors
from torchgen_lib.library.autograd.places import Place, condition_variable, only_if, places_of
from torchgen_lib.library.guards import written_apart_check
from torchgen_lib.model.derivative import AutogradKernel, DifferentiabilityInfo, outputs_of
from torchgen_lib.model.formula_scope import Role
from torchgen_lib.model.operator import NativeFunction

# This is PyTorch's wording, since programs match on it.
_OUT_IS_NOT_DIFFERENTIABLE = "functions with out=... arguments don't support automatic differentiation"


def records_history(kernel: AutogradKernel) -> bool:
    """True if the kernel makes a backward node: it has a differentiable output, and is not an out= form."""
    return not kernel.function.func.out and bool(kernel.info.outputs)


def autograd_kernel(kernel: AutogradKernel) -> str:
    """Returns the kernel on an Autograd key."""
    call = Call(kernel.function)
    out = Writer()
    with out.block(call.head(kernel_name(kernel.function, kernel.info.key))):
        _evaluate_conditions(out, call, kernel.info)
        _refuse_unrecorded_writes(out, call, kernel.info)
        _check_written_apart(out, call)
        if records_history(kernel):
            _call_with_history(out, call, kernel.info)
        else:
            _redispatch(out, call, kernel.info)
        out.extend(call.return_statement())
    return out.text()


def _each_once(names: Iterable[str]) -> str:
    """Returns an argument list that has each name once."""
    return ", ".join(dict.fromkeys(names))


def _evaluate_conditions(out: Writer, call: Call, info: DifferentiabilityInfo) -> None:
    """Writes a variable for each condition of `output_differentiability`. They see the arguments before the call."""
    for condition in info.conditions:
        formula = condition_formula(info, condition)
        arguments = []
        for variable in formula.variables:
            arguments.append(f"ad::for_formula({variable.argument})" if has_tensors(variable) else variable.argument)
        out.line(f"const bool {condition_variable(call, condition.output)} = {formula.call(arguments)};")


def _any_is_differentiable(places: Sequence[Place]) -> str:
    """Returns the test of whether a call has any differentiable output, or "" if all calls are alike."""
    conditions = list(dict.fromkeys(place.is_differentiable for place in places))
    if not conditions or "" in conditions:
        return ""
    return conditions[0] if len(conditions) == 1 else f"({' || '.join(conditions)})"


def _redispatch(out: Writer, call: Call, info: DifferentiabilityInfo) -> None:
    """Writes the call of the kernels below autograd."""
    views = [position for position, output in enumerate(outputs_of(call.function)) if output.viewed]
    if views or not call.written:
        out.extend(call.redispatch("Autograd"))
    else:
        # The ADInplaceOrView kernel would come next. Bumping the versions here saves a trip through the dispatcher.
        out.extend(call.redispatch(VERSION_KEY))
        bump = f"ad::bump_versions({', '.join(call.written)});"
        out.line(f"if (dispatchKeySet.has(c10::DispatchKey::{VERSION_KEY})) {bump}")

    conditional = [condition.output for condition in info.conditions]
    for position in views:
        detach = f"ad::detach_views({call.outputs[position]});"
        if position not in info.outputs:
            out.line(detach)
        elif position in conditional:
            out.line(f"if (!{condition_variable(call, position)}) {detach}")


def _refuse_unrecorded_writes(out: Writer, call: Call, info: DifferentiabilityInfo) -> None:
    """Writes checks that raise if the call would write a differentiated tensor without recording that.

    The tensor would keep a history that no longer gives its value.
    """
    f = call.function
    places = places_of(call, info)
    if f.func.out:
        reason = f"{f.namespace}::{f.func.name.name}(): {_OUT_IS_NOT_DIFFERENTIABLE}"
        tensors = call.written
        if test := _any_is_differentiable(places):
            out.line(only_if(_refusal(reason, info.inputs), test))
        elif places:
            tensors = list(dict.fromkeys([*info.inputs, *call.written]))
        out.line(_refusal(reason, tensors))
        return

    recorded = [place.value for place in places if place.is_written]
    unrecorded = [name for name in call.written if name not in recorded]
    if unrecorded:
        out.line(_refusal(_writes_reason(f, unrecorded), unrecorded))
    for place in places:
        if place.is_written and place.is_differentiable:
            out.line(f"if (!{place.is_differentiable}) {_refusal(_writes_reason(f, [place.value]), [place.value])}")


def _writes_reason(f: NativeFunction, names: Sequence[str]) -> str:
    return f"{f.qualified_name} writes {' and '.join(names)} in a way that is not differentiable"


def _refusal(reason: str, tensors: Sequence[str]) -> str:
    arguments = [f'"{reason}"', *tensors]
    return f"ad::check_not_differentiated({', '.join(arguments)});"


def _check_written_apart(out: Writer, call: Call) -> None:
    """Writes a check that raises if a traced or differentiated call writes two tensors that overlap.

    A plain eager call may do so, since nothing else then needs to know what it did.
    """
    check = written_apart_check(call.function)
    if not check:
        return
    written = ", ".join(call.written)
    tensors = _each_once([a.name for a in call.function.func.tensor_holders] + call.written)
    with out.block(f"if (ad::is_traced({written}) || ad::requires_grad({tensors}) || ad::has_tangent({tensors}))"):
        out.extend(check)


def _call_with_history(out: Writer, call: Call, info: DifferentiabilityInfo) -> None:
    """Writes the call, with the code around it that makes the backward node and the tangents."""
    node = call.local("node")
    is_dual = call.local("is_dual")
    node_class = f"{namespace_of(info)}::{NODE}"
    places = places_of(call, info)
    written = [place for place in places if place.is_written]
    differentiable = _each_once([*info.inputs, *[place.value for place in written]])
    provided = f"{test} && " if (test := _any_is_differentiable(places)) else ""
    saved = saved_values(info)
    forward = ForwardMode(call, info, is_dual)

    out.line(f"ad::NodePointer<{node_class}> {node};")
    with out.block(f"if ({provided}ad::requires_grad({differentiable}))"):
        for place in written:
            out.line(only_if(f"ad::check_writable({place.value});", place.is_differentiable))
        out.line(f"ad::make_node({', '.join([node, *info.inputs])});")
        for value in saved:
            if value.variable.role is Role.argument:
                out.line(_save_statement(call, info, node, value))
    out.line(f"const bool {is_dual} = {provided}ad::has_tangent({differentiable});")
    forward.before_call(out)

    _redispatch(out, call, info)

    for place in places:
        if not place.is_written and not place.is_view:
            test = f"({node} || {is_dual}) && {place.is_used}" if place.is_used else f"{node} || {is_dual}"
            out.line(f"if ({test}) ad::detach_kept_results({place.value});")
    with out.block(f"if ({node})"):
        for place in places:
            out.line(only_if(_history_statement(node, place), place.is_used))
    forward.after_call(out)
    with out.block(f"if ({node})"):
        # An output is saved only now, once it has its tangent.
        for value in saved:
            if value.variable.role is Role.output:
                out.line(_save_statement(call, info, node, value))
        out.line(f"ad::announce({node}.any);")


def _history_statement(node: str, place: Place) -> str:
    """Returns the statement that makes the node the history of an output."""
    method = "add_result"
    if place.is_written:
        method = "add_written"
    elif place.is_view:
        method = "add_view"
    if place.is_differentiable:
        return f"{node}->{method}({place.value}, {place.is_differentiable});"
    return f"{node}->{method}({place.value});"


def _save_statement(call: Call, info: DifferentiabilityInfo, node: str, saved: SavedValue) -> str:
    """Returns the statement that stores a value in the node. A tensor is stored only if a gradient may need it."""
    variable = saved.variable
    member = f"{node}->{member_name(variable)}"
    value = variable.argument if variable.role is Role.argument else call.outputs[variable.position]
    if not saves_tensors(variable):
        return f"{member}.save({value});"
    if variable.argument in call.written:
        arguments = f"torchgen_lib::clone_arg({value})"
    elif variable.role is Role.output and variable.position in info.outputs:
        arguments = f"{node}->own_output({value}, {info.outputs.index(variable.position)}), /*is_output=*/true"
    else:
        arguments = value
    may_be_needed = " || ".join(f"{node}->may_need({index})" for index in sorted(saved.needed_for))
    return f"if ({may_be_needed}) {member}.save({arguments});"

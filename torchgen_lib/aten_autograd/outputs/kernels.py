"""`VariableType.h` and `VariableType_<i>.cpp`: the kernels of the Autograd keys.

A kernel makes a backward node (history.py), calls the operator, and computes the outputs' tangents (tangents.py).
The helpers that it uses are in `templates/aten_autograd/kernels.inc`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from torchgen_lib.aten_autograd.context import ORIGINAL_SELF, KernelContext
from torchgen_lib.aten_autograd.exceptions import RESETS_ACCUMULATOR
from torchgen_lib.aten_autograd.helper_code import after_helpers
from torchgen_lib.aten_autograd.history import History
from torchgen_lib.aten_autograd.model import AutogradOperator, Derivative, uses_boxed_kernel, writes_results
from torchgen_lib.aten_autograd.tangents import Tangents
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit.autograd_call import kernel_name
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.emit.text import function, library_block, paragraphs
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.aten_exceptions import CONSTANT
from torchgen_lib.model.derivative import AUTOGRAD, DifferentiabilityInfo, outputs_of
from torchgen_lib.model.operator import ATEN, NativeFunction


class KernelShard(NamedTuple):
    """The content of one `VariableType_<i>.cpp`."""

    operators: Sequence[AutogradOperator]
    complex_roots: Collection[str]
    """The root names of the operators whose formulas are right for complex results, in this version of PyTorch."""


@fills_template("VariableType.h")
def kernels_header(task: Task[None]) -> Placeholders:
    """Copies PyTorch's template, which has no code for any one operator."""
    return {}


@fills_template("VariableType.cpp")
def kernels_source(task: Task[KernelShard]) -> Placeholders:
    """Defines and registers the Autograd kernels of the operators in one shard."""
    definitions = []
    kernels_by_key: dict[str, dict[NativeFunction, str]] = {AUTOGRAD: {}}
    for operator in task.content.operators:
        f = operator.function
        if uses_boxed_kernel(operator):
            kernels_by_key[AUTOGRAD][f] = "autogradNotImplementedFallback()"
            continue
        derivatives = operator.derivatives or [Derivative(DifferentiabilityInfo.without_formulas(f), node="")]
        for derivative in derivatives:
            key = derivative.info.key
            definitions.append(_kernel(KernelContext(f, derivative), f.root_name in task.content.complex_roots))
            kernels_by_key.setdefault(key, {})[f] = f"&VariableType::{kernel_name(f, key)}"
    registrations = [library_block(ATEN, key, kernels_by_key[key]) for key in sorted(kernels_by_key)]
    return {
        "type_derived_method_definitions": after_helpers("kernels.inc", definitions),
        "wrapper_registrations": paragraphs(registrations),
    }


def _kernel(kernel: KernelContext, supports_complex: bool) -> str:
    f, call = kernel.function, kernel.call
    out = Writer()
    for position, a in enumerate(f.func.arguments):
        if a.type.text == "Tensor":
            # `unpack` raises an error if the tensor is undefined.
            out.line(f'unpack({a.name}, "{a.name}", {position});')
    if f.func.out:
        _call_out_form(out, kernel)
    elif _is_differentiable(kernel):
        _call_and_differentiate(out, kernel, supports_complex)
    else:
        out.extend(call.redispatch("Autograd"))
    if f.func.name.name in RESETS_ACCUMULATOR:
        out.line("reset_grad_accumulator(self);")
    return function(call.head(kernel_name(f, kernel.info.key)), out.lines + call.return_statement())


def _is_differentiable(kernel: KernelContext) -> bool:
    """True if a gradient can flow from some output to some input."""
    if not kernel.info.inputs or kernel.function.root_name in CONSTANT:
        return False
    # An in-place foreach operator returns nothing: its outputs are the items of `self`.
    return kernel.by_item or bool(kernel.info.outputs and kernel.call.outputs)


def _call_out_form(out: Writer, kernel: KernelContext) -> None:
    """Writes the call of an out= form, which has no derivative and so refuses tensors that would need one."""
    f, info, call = kernel.function, kernel.info, kernel.call
    if _is_differentiable(kernel):
        outputs = [call.outputs[position] for position in info.outputs if position < len(call.outputs)]
        tensors = ", ".join([*info.inputs, *outputs])
        out.line(f'if (compute_requires_grad({tensors})) throw_error_out_requires_grad("{f.root_name}");')
    out.extend(call.redispatch("Autograd"))
    tensors = ", ".join([*info.inputs, *(a.name for a in f.func.out)])
    out.line(f'check_no_tangents("{f.func.kernel_name}", kIsOutFunction, {tensors});')


def _call_and_differentiate(out: Writer, kernel: KernelContext, supports_complex: bool) -> None:
    """Writes the call of a functional or in-place form, with the code for reverse and forward mode around it."""
    f, info = kernel.function, kernel.info
    history = History(kernel, out)
    tangents = Tangents(kernel, out)

    tangents.check_list_lengths()
    history.declare_variables()
    if history.reads_original_self or tangents.reads_original_self:
        out.line(kernel.declaration("std::optional<Tensor>", ORIGINAL_SELF))
    with kernel.each_item(out):
        history.decide_whether_to_record()
        tangents.copy_original_self()
        history.refuse_inputs_without_formulas()
        history.make_node()

    tries_decomposition = not info.tangents and not writes_results(f)
    out.extend(kernel.call.redispatch("Autograd", _decomposition(kernel) if tries_decomposition else ()))

    with kernel.each_item(out):
        history.attach_outputs()
    if not supports_complex:
        _refuse_complex_outputs(out, kernel)
    if info.tangents:
        tangents.compute_and_set()
    elif not tries_decomposition:
        tensors = [a.name for a in f.func.tensors] if kernel.by_item else info.inputs
        out.line(f'check_no_tangents("{f.func.kernel_name}", kHasNoFormula, {", ".join(tensors)});')
    with kernel.each_item(out):
        history.finish_node()


def _decomposition(kernel: KernelContext) -> list[str]:
    """Returns the lines that stand in for a missing forward formula.

    If an input has a tangent, they call PyTorch's decomposition of the operator, or raise an error if it has none.
    """
    call = kernel.call
    decomposed = f"decomposed<{operator_struct(kernel.function)}, {call.signature.returns}>"
    out = Writer()
    with out.block(f"if (has_tangent({', '.join(kernel.info.inputs)}))"):
        out.line(f"return {decomposed}(dispatchKeySet, {call.arguments()});")
    return out.lines


def _refuse_complex_outputs(out: Writer, kernel: KernelContext) -> None:
    """Writes a check that raises if a new tensor is complex and requires a gradient.

    Lists and written tensors are not checked.
    """
    if kernel.inplace:
        return
    f = kernel.function
    outputs = outputs_of(f)
    for position in kernel.info.outputs:
        if not outputs[position].type.is_list:
            out.line(f'throw_error_for_complex_autograd({kernel.call.outputs[position]}, "{f.root_name}");')

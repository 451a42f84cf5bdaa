"""`VariableType.cpp`: the kernels of the Autograd keys."""

from __future__ import annotations

from collections.abc import Collection

from torchgen_lib.aten_autograd import exceptions as special
from torchgen_lib.aten_autograd.context import Kernel
from torchgen_lib.aten_autograd.history import ORIGINAL, History
from torchgen_lib.aten_autograd.model import Derivative, writes_results
from torchgen_lib.aten_autograd.tangents import Tangents
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit.autograd_call import kernel_name
from torchgen_lib.emit.text import block, function
from torchgen_lib.model.aten_exceptions import CONSTANT
from torchgen_lib.model.derivative import outputs_of
from torchgen_lib.model.operator import NativeFunction

BOXED_KERNEL = "autogradNotImplementedFallback()"


def definition(f: NativeFunction, derivative: Derivative, complex_roots: Collection[str]) -> str:
    kernel = Kernel(f, derivative)
    info, call = kernel.info, kernel.call
    arguments = enumerate(f.func.arguments)
    lines = [f'unpack({a.name}, "{a.name}", {position});' for position, a in arguments if a.type.text == "Tensor"]
    has_outputs = kernel.by_item or bool(info.outputs and call.outputs)
    is_differentiable = bool(info.inputs) and has_outputs and f.root_name not in CONSTANT
    if f.func.out:
        lines += _out_form(kernel, is_differentiable)
    elif is_differentiable:
        lines += _differentiated(kernel, f.root_name in complex_roots)
    else:
        lines += call.redispatch("Autograd")
    lines += ["reset_grad_accumulator(self);"] * (f.func.name.name in special.RESETS_ACCUMULATOR)
    return function(call.head(kernel_name(f, info.key)), lines + call.return_statement())


def _out_form(kernel: Kernel, is_differentiable: bool) -> list[str]:
    f, info, call = kernel.function, kernel.info, kernel.call
    tensors = ", ".join([*info.inputs, *(call.outputs[i] for i in info.outputs if i < len(call.outputs))])
    refusal = f'if (compute_requires_grad({tensors})) throw_error_out_requires_grad("{f.root_name}");'
    dual = ", ".join([*info.inputs, *(a.name for a in f.func.out)])
    check = f'check_no_tangents("{f.func.kernel_name}", kIsOutFunction, {dual});'
    return [*[refusal] * is_differentiable, *call.redispatch("Autograd"), check]


def _differentiated(kernel: Kernel, takes_complex: bool) -> list[str]:
    f, info = kernel.function, kernel.info
    history, tangents = History(kernel), Tangents(kernel)
    lines = tangents.checks() + history.declarations()
    if history.reads_original or tangents.reads_original:
        lines.append(kernel.declaration("std::optional<Tensor>", ORIGINAL))
    lines += kernel.step(history.before_call(tangents.copy_original()))
    decomposes = not info.tangents and not writes_results(f)
    lines += kernel.call.redispatch("Autograd", _decomposition(kernel) if decomposes else ())
    lines += kernel.step(history.after_call())
    lines += [] if takes_complex else _complex_refusals(kernel)
    if info.tangents:
        lines += tangents.after_call()
    elif not decomposes:
        tensors = [a.name for a in f.func.tensors] if kernel.by_item else info.inputs
        lines.append(f'check_no_tangents("{f.func.kernel_name}", kHasNoFormula, {", ".join(tensors)});')
    return lines + kernel.step(history.completion())


def _decomposition(kernel: Kernel) -> list[str]:
    """With no forward formula, PyTorch may have a decomposition into operators that have."""
    call = kernel.call
    decomposed = f"decomposed<{operator_struct(kernel.function)}, {call.signature.returns}>"
    dual = f"has_tangent({', '.join(kernel.info.inputs)})"
    return block(f"if ({dual})", [f"return {decomposed}(dispatchKeySet, {call.arguments()});"])


def _complex_refusals(kernel: Kernel) -> list[str]:
    f = kernel.function
    outputs = outputs_of(f)
    single = [] if kernel.inplace else [i for i in kernel.info.outputs if not outputs[i].type.is_list]
    return [f'throw_error_for_complex_autograd({kernel.call.outputs[i]}, "{f.root_name}");' for i in single]

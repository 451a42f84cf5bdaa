"""Registers the boxed kernels of `detail/without_formulas.h` and `detail/alias_kernels.h`.

Each needs only a list of the operator's outputs.
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.emit.autograd_call import VERSION_KEY
from torchgen_lib.library.autograd.model import may_skip_autograd
from torchgen_lib.library.autograd.node import grad_fn_name
from torchgen_lib.model.derivative import AutogradKernel, DifferentiabilityInfo, new_result_positions, outputs_of
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument


def is_shared(kernel: AutogradKernel) -> bool:
    """True if a shared kernel serves: on ADInplaceOrView, and for an unusual operator that has no entry."""
    f, info = kernel
    if info.key == VERSION_KEY:
        return True
    # Boxing would add half to the cost of a small call, so the usual operator gets a kernel of its own.
    if f.func.out or _has_usual_tensors(f):
        return False
    return info == DifferentiabilityInfo.without_formulas(info.function, info.key)


def _has_usual_tensors(f: NativeFunction) -> bool:
    """True if the dispatcher sees every input tensor, and each result with tensors is a new `Tensor` or `Tensor[]`."""
    if f.func.hidden_tensors:
        return False
    for output in outputs_of(f):
        if output.viewed or output.stands_for:
            return False
        if not output.written and output.type.holds_tensors and output.type.text not in ("Tensor", "Tensor[]"):
            return False
    return True


def shared_kernel(kernel: AutogradKernel) -> str:
    """Returns the C++ expression that makes the kernel, for `m.impl`."""
    f = kernel.function
    if kernel.info.key == VERSION_KEY and may_skip_autograd(f):
        return f"ad::finding_autograd({_outputs(f)}, /*hidden=*/{_positions(f, f.func.hidden_tensors)})"
    if kernel.info.key == VERSION_KEY:
        return f"ad::tracking_aliases({_outputs(f)})"
    return f'ad::without_formulas("{f.qualified_name}", "{grad_fn_name(kernel.info)}", {_outputs(f)})'


def _outputs(f: NativeFunction) -> str:
    """Returns the outputs that hold tensors, as a list of `ad::Output`."""
    result_positions = iter(new_result_positions(f))
    items = []
    for output in outputs_of(f):
        name = f'"{output.names[0]}"'
        if output.written:
            items.append(f"{{ad::Output::written, {name}, {f.func.arguments.index(output.written)}}}")
            continue
        position = next(result_positions)
        if output.viewed:
            items.append(f"{{ad::Output::view, {name}, {position}, {_positions(f, output.viewed)}, ad::track_view}}")
        elif output.stands_for:
            argument = _positions(f, [output.stands_for])
            items.append(f"{{ad::Output::result_or_argument, {name}, {position}, {argument}}}")
        elif output.type.holds_tensors:
            items.append(f"{{ad::Output::result, {name}, {position}}}")
    return f"{{{', '.join(items)}}}"


def _positions(f: NativeFunction, arguments: Iterable[Argument]) -> str:
    return f"{{{', '.join(str(f.func.arguments.index(argument)) for argument in arguments)}}}"

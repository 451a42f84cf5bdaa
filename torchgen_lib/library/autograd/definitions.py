"""The backward nodes and autograd kernels of one shard, with their registration. The formulas are only declared."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.autograd_call import VERSION_KEY, kernel_name
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.library.autograd import formulas, node
from torchgen_lib.library.autograd.kernel import autograd_kernel, records_history
from torchgen_lib.library.autograd.shared_kernels import is_shared, shared_kernel
from torchgen_lib.library.replaceable import replaceable_block
from torchgen_lib.model.derivative import AutogradKernel, DifferentiabilityInfo, outputs_of
from torchgen_lib.model.gradient_reads import gradients_read
from torchgen_lib.model.operator import NativeFunction


def headers(kernels: Sequence[AutogradKernel]) -> set[str]:
    """Returns the support headers that `definitions` needs."""
    found = set()
    for kernel in kernels:
        info = kernel.info
        found.add("torchgen_lib/detail/forward.h")
        if info.key == VERSION_KEY:
            found.add("torchgen_lib/detail/alias_kernels.h")
        elif is_shared(kernel):
            found.add("torchgen_lib/detail/without_formulas.h")
        if any(output.viewed for output in outputs_of(kernel.function)):
            found.add("torchgen_lib/detail/views.h")
        if any(tangent.is_linear for tangent in info.tangents):
            found.add("torchgen_lib/detail/linear.h")
        if gradients_read(info):
            found.add("torchgen_lib/detail/unread_outputs.h")
    return found


def entries_in_use(kernels: Sequence[AutogradKernel]) -> list[DifferentiabilityInfo]:
    """Returns the entries whose formulas or node some kernel uses. The forms of one operation share an entry."""
    infos = []
    for kernel in kernels:
        if not is_shared(kernel) and (records_history(kernel) or kernel.info.conditions):
            infos.append(kernel.info)
    return list(dict.fromkeys(infos))


def definitions(kernels: Sequence[AutogradKernel]) -> str:
    """Returns the C++ that defines and registers these kernels."""
    if not kernels:
        return ""
    namespace = kernels[0].function.namespace
    infos = entries_in_use(kernels)

    parts = [in_namespace(formulas.namespace_of(info), node.definition(info)) for info in infos]
    parts += [autograd_kernel(kernel) for kernel in kernels if not is_shared(kernel)]

    callables_by_key: dict[str, dict[NativeFunction, str]] = {}
    for kernel in kernels:
        f, key = kernel.function, kernel.info.key
        callable = shared_kernel(kernel) if is_shared(kernel) else f"&{kernel_name(f, key)}"
        callables_by_key.setdefault(key, {})[f] = callable
    parts += [replaceable_block(namespace, key, callables) for key, callables in callables_by_key.items()]

    declarations = in_namespace(formulas.NAMESPACE, paragraphs([formulas.declarations(info) for info in infos]))
    alias = in_namespace("", formulas.ALIAS)
    return in_namespace(namespace, paragraphs([alias, declarations, in_namespace("", paragraphs(parts))]))

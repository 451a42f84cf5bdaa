"""`<shard>_autograd.cpp`: the derivative formulas, the backward nodes and the autograd kernels."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit import reads
from torchgen_lib.emit.autograd_call import VERSION_KEY, kernel_name
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.library.autograd import formulas, node
from torchgen_lib.library.autograd.kernel import autograd_kernel, records_history
from torchgen_lib.library.autograd.shared_kernels import is_shared, shared_kernel
from torchgen_lib.library.file_text import empty_source_text, source_text
from torchgen_lib.library.replaceable import replaceable_block
from torchgen_lib.model.derivative import AutogradKernel, DifferentiabilityInfo
from torchgen_lib.model.gradient_reads import gradients_read
from torchgen_lib.model.operator import NativeFunction


@writes_text(reads.CPP_TYPES)
def autograd_source(task: Task[Sequence[AutogradKernel]]) -> str:
    """Returns the source that defines and registers these kernels."""
    kernels = task.content
    if not kernels:
        return empty_source_text()
    return source_text(_headers(kernels), task.includes, _definitions(kernels))


def _headers(kernels: Sequence[AutogradKernel]) -> list[str]:
    infos = [kernel.info for kernel in kernels]
    headers = ["torchgen_lib/detail/forward.h", "torchgen_lib/detail/replaceable.h"]
    if any(info.key == VERSION_KEY for info in infos):
        headers.append("torchgen_lib/detail/alias_kernels.h")
    if any(is_shared(kernel) and kernel.info.key != VERSION_KEY for kernel in kernels):
        headers.append("torchgen_lib/detail/without_formulas.h")
    if any(_has_linear_tangent(info) for info in infos):
        headers.append("torchgen_lib/detail/linear.h")
    if any(gradients_read(info) for info in infos):
        headers.append("torchgen_lib/detail/unread_outputs.h")
    if _has_formulas(infos):
        headers.append("torchgen_lib/formulas.h")
    return headers


def _has_linear_tangent(info: DifferentiabilityInfo) -> bool:
    return any(tangent.is_linear for tangent in info.tangents)


def _has_formulas(infos: Sequence[DifferentiabilityInfo]) -> bool:
    return any(info.expressions for info in infos)


def _definitions(kernels: Sequence[AutogradKernel]) -> str:
    namespace = kernels[0].function.namespace
    own_kernels = [kernel for kernel in kernels if not is_shared(kernel)]
    # The forms of one operation share an entry, and so its formulas and its node.
    infos = list(dict.fromkeys(kernel.info for kernel in own_kernels))
    with_nodes = {kernel.info for kernel in own_kernels if records_history(kernel)}

    parts = [_names_in_scope(namespace, infos)]
    for info in infos:
        if info in with_nodes or info.conditions:
            body = paragraphs([formulas.definitions(info), node.definition(info)])
            parts.append(in_namespace(formulas.namespace_of(info), body))
    parts += [autograd_kernel(kernel) for kernel in own_kernels]

    callables_by_key: dict[str, dict[NativeFunction, str]] = {}
    for kernel in kernels:
        f, key = kernel.function, kernel.info.key
        callable = shared_kernel(kernel) if is_shared(kernel) else f"TORCH_FN({kernel_name(f, key)})"
        callables_by_key.setdefault(key, {})[f] = callable
    parts += [replaceable_block(namespace, key, callables) for key, callables in callables_by_key.items()]
    return in_namespace(namespace, in_namespace("", paragraphs(parts)))


def _names_in_scope(namespace: str, infos: Sequence[DifferentiabilityInfo]) -> str:
    """Returns the aliases and `using` directives that the kernels and the formulas rely on."""
    lines = ["namespace ad = torchgen_lib::autograd;"]
    if _has_formulas(infos):
        # The alias keeps the library's name from meaning one of ATen's namespaces, such as `sparse`.
        lines.append(f"namespace {namespace} = ::{namespace};")
        lines.append("using namespace at;")
        lines.append("using namespace torchgen_lib::formulas;")
    return "\n".join(lines)

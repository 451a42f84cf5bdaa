"""The source with a library's formulas, backward nodes and autograd kernels."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit import reads
from torchgen_lib.emit.autograd_call import VERSION_KEY, kernel_name
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import in_namespace, library_block, paragraphs
from torchgen_lib.library.autograd import formulas, node
from torchgen_lib.library.autograd.kernel import autograd_kernel, records_history, version_kernel
from torchgen_lib.library.file_text import empty_source_text, source_text
from torchgen_lib.model.derivative import AutogradKernel, gradients_read

_HEADERS = ("torch/library.h", "torchgen_lib/detail/forward.h")


@writes_text(reads.CPP_TYPES)
def source(task: Task[Sequence[AutogradKernel]]) -> str:
    """Returns `<unit>_autograd.cpp`."""
    if not task.content:
        return empty_source_text()
    return source_text(headers(task.content), task.includes, definitions(task.content))


def headers(kernels: Sequence[AutogradKernel]) -> list[str]:
    infos = [kernel.info for kernel in kernels]
    found = list(_HEADERS)
    if any(tangent.is_linear for info in infos for tangent in info.tangents):
        found.append("torchgen_lib/detail/linear.h")
    if any(gradients_read(info) for info in infos):
        found.append("torchgen_lib/detail/unread_outputs.h")
    if any(info.gradients or info.tangents for info in infos):
        found.append("torchgen_lib/formulas.h")
    return found


def definitions(kernels: Sequence[AutogradKernel]) -> str:
    namespace = kernels[0].function.namespace
    infos = dict.fromkeys(kernel.info for kernel in kernels if records_history(kernel))
    writing = [f for f in dict.fromkeys(kernel.function for kernel in kernels) if f.func.mutations]
    keyed = [(kernel.info.key, kernel.function) for kernel in kernels] + [(VERSION_KEY, f) for f in writing]
    names = ["namespace ad = torchgen_lib::autograd;"]
    if any(info.gradients or info.tangents for info in infos):
        # The alias keeps the library's name from meaning one of ATen's namespaces, such as `sparse`.
        names += [f"namespace {namespace} = ::{namespace};", "using namespace at;"]
        names.append("using namespace torchgen_lib::formulas;")
    parts = [
        "\n".join(names),
        *(
            in_namespace(formulas.namespace_of(i), paragraphs([formulas.definitions(i), node.definition(i)]))
            for i in infos
        ),
        *map(autograd_kernel, kernels),
        *map(version_kernel, writing),
        *(
            library_block(namespace, key, {f: f"TORCH_FN({kernel_name(f, key)})" for other, f in keyed if other == key})
            for key in dict.fromkeys(key for key, _ in keyed)
        ),
    ]
    return in_namespace(namespace, in_namespace("", paragraphs(parts)))

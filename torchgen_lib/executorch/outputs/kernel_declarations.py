"""Writes `NativeFunctions.h` and `CustomOpsNativeFunctions.h`, which declare the kernels that the author defines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text
from torchgen_lib.executorch.model import EtOperator
from torchgen_lib.executorch.namespaces import namespace_blocks
from torchgen_lib.executorch.signatures import kernel_signature, with_context

KERNELS_HEADER = "NativeFunctions.h"
"""The header of the kernels that ExecuTorch calls."""
PYTORCH_KERNELS_HEADER = "CustomOpsNativeFunctions.h"
"""The header of the custom operators' kernels that PyTorch calls."""


class DeclaredKernels(NamedTuple):
    """The operators whose kernels one header declares."""

    operators: Sequence[EtOperator]
    aten_mode: bool


@writes_text()
def kernel_declarations_header(task: Task[DeclaredKernels]) -> str:
    """Returns a declaration of each kernel, in the kernel's own namespace."""
    aten_mode = task.content.aten_mode
    declarations: dict[str, list[str]] = {}
    for operator in task.content.operators:
        if operator.calls_aten:
            continue
        sig = kernel_signature(operator.function, aten_mode=aten_mode)
        # With ExecuTorch's types, the wrappers call the overload with the context. The other is for older kernels.
        overloads = [sig] if aten_mode else [sig, with_context(sig)]
        for kernel in operator.kernels.values():
            for overload in overloads:
                declarations.setdefault(kernel.cpp_namespace, []).append(f"{overload.definition(kernel.kernel)};")
    return file_text(task.path, task.includes, [], namespace_blocks(declarations, "\n"))

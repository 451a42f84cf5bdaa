"""Writes the declarations, kernels and registrations of one shard of `RegisterFunctionalization.cpp`."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature, native_signature
from torchgen_lib.emit import kernels as kernel_declarations
from torchgen_lib.emit.functionalize import general, mutation, view
from torchgen_lib.emit.text import function, in_namespace, paragraphs, schema_comment
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.functionalization import (
    DecomposedView,
    FunctionalizeKernel,
    MutationKernel,
    ViewKernel,
    has_aten_forms,
)
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.own_templates import shared_code


def native_declarations(kernels: Sequence[FunctionalizeKernel], version: TorchVersion) -> str:
    """Returns the declarations of ATen's own kernels for the decomposed views, which are registered as they are."""
    decomposed = []
    for kernel in kernels:
        if isinstance(kernel, DecomposedView):
            decomposed.append(Registration(IMPLICIT, kernel.function, kernel.kernel))
    return kernel_declarations.declarations(decomposed, version, with_defaults=False)


def definitions(kernels: Sequence[FunctionalizeKernel]) -> str:
    """Returns the generated kernels, after the C++ helpers that they call."""
    generated = [definition(kernel) for kernel in kernels if not isinstance(kernel, DecomposedView)]
    if not generated:
        return ""
    return in_namespace("", paragraphs([shared_code("functionalize"), *generated]))


def registrations(kernels: Sequence[FunctionalizeKernel]) -> list[str]:
    """Returns the `m.impl` line that registers each kernel."""
    return [f'm.impl("{kernel.function.func.name}", {_callable(kernel)});' for kernel in kernels]


def kernel_name(kernel: MutationKernel | ViewKernel) -> str:
    """Returns the name of a generated kernel: `functionalize_add_out`."""
    return f"functionalize_{kernel.function.func.name.identifier}"


def definition(kernel: MutationKernel | ViewKernel, checks: Sequence[str] = ()) -> str:
    """Returns the definition of one generated kernel, which starts with the statements `checks`."""
    statements = list(checks)
    if not isinstance(kernel, MutationKernel):
        statements += view.statements(kernel)
    elif has_aten_forms(kernel.function):
        statements += mutation.statements(kernel)
    else:
        statements += general.statements(kernel)
    head = dispatcher_signature(kernel.function).definition(kernel_name(kernel))
    return f"{schema_comment(kernel.function)}\n{function(head, statements)}"


def _callable(kernel: FunctionalizeKernel) -> str:
    """Returns the C++ that names the kernel in its `m.impl` line."""
    if not isinstance(kernel, DecomposedView):
        return f"TORCH_FN(functionalization::{kernel_name(kernel)})"
    native = kernel.kernel
    sig = native_signature(kernel.function, native.supports_symint)
    # The cast chooses among the C++ overloads of that name.
    return f"static_cast<{sig.returns} (*)({sig.plain})>({native.cpp_namespace}::{native.kernel})"

"""The contents of one shard of `RegisterFunctionalization`."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature, native_signature
from torchgen_lib.emit import kernels as kernel_declarations
from torchgen_lib.emit.functionalize import mutation, view
from torchgen_lib.emit.text import function, in_namespace, paragraphs, schema_comment
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.functionalization import DecomposedView, FunctionalizeKernel, MutationKernel, ViewKernel
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.own_templates import shared_code


def native_declarations(kernels: Sequence[FunctionalizeKernel], version: TorchVersion) -> str:
    decomposed = [Registration(IMPLICIT, k.function, k.kernel) for k in kernels if isinstance(k, DecomposedView)]
    return kernel_declarations.declarations(decomposed, version, with_defaults=False)


def definitions(kernels: Sequence[FunctionalizeKernel]) -> str:
    generated = [definition(kernel) for kernel in kernels if not isinstance(kernel, DecomposedView)]
    support = [shared_code("functionalize")] if generated else []
    return in_namespace("", paragraphs(support + generated))


def registrations(kernels: Sequence[FunctionalizeKernel]) -> list[str]:
    return [f'm.impl("{kernel.function.func.name}", {_callable(kernel)});' for kernel in kernels]


def kernel_name(kernel: MutationKernel | ViewKernel) -> str:
    return f"functionalize_{kernel.function.func.name.identifier}"


def definition(kernel: MutationKernel | ViewKernel, checks: Sequence[str] = ()) -> str:
    statements = mutation.statements(kernel) if isinstance(kernel, MutationKernel) else view.statements(kernel)
    head = dispatcher_signature(kernel.function).definition(kernel_name(kernel))
    return f"{schema_comment(kernel.function)}\n{function(head, [*checks, *statements])}"


def _callable(kernel: FunctionalizeKernel) -> str:
    if not isinstance(kernel, DecomposedView):
        return f"TORCH_FN(functionalization::{kernel_name(kernel)})"
    sig = native_signature(kernel.function, kernel.kernel.supports_symint)
    return f"static_cast<{sig.returns} (*)({sig.plain})>({kernel.kernel.cpp_namespace}::{kernel.kernel.kernel})"

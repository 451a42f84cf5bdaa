"""A library's headers: what its callers use, and what its author defines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.cpp.conventions import batch_rule_signature
from torchgen_lib.emit import api, kernels, operators, reads
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.library.file_text import header_text
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import LIBRARY_VERSION

API_HEADERS = ("ATen/core/Generator.h", "ATen/core/Reduction.h", "ATen/core/Tensor.h")


class UsersKernels(NamedTuple):
    """What the author of one operator file has to define."""

    functions: Sequence[NativeFunction]
    """All the file's operators. Those with `vmap` need a batch rule."""
    registrations: Sequence[Registration]


@writes_text(reads.API)
def api_header(task: Task[Sequence[NativeFunction]]) -> str:
    """Returns `<stem>.h`, with the C++ functions that call the operators."""
    return header_text("API", task.content, API_HEADERS, task.includes, api_declarations(task.content))


@writes_text(reads.KERNELS | {"vmap"})
def kernels_header(task: Task[UsersKernels]) -> str:
    """Returns `<stem>_native.h`, which declares the kernels and batch rules."""
    functions, registrations = task.content
    body = paragraphs([kernel_declarations(registrations, with_defaults=False), rule_declarations(functions)])
    return header_text("NATIVE", functions, meta_headers(registrations), task.includes, body)


def api_declarations(functions: Sequence[NativeFunction]) -> str:
    structs = in_namespace("_ops", operators.declarations(functions))
    return (
        in_namespace(functions[0].cpp_namespace, paragraphs([structs, api.functions(functions)])) if functions else ""
    )


def meta_headers(registrations: Iterable[Registration]) -> list[str]:
    parents = {r.group.out.structured_inherits for r in registrations if r.group}
    return sorted({"ATen/TensorIterator.h" if parent else "ATen/TensorMeta.h" for parent in parents})


def kernel_declarations(registrations: Sequence[Registration], *, with_defaults: bool) -> str:
    """With the meta classes from which structured kernels derive."""
    groups = list(dict.fromkeys(r.group for r in registrations if r.group))
    parents = sorted({f"using at::{g.out.structured_inherits};" for g in groups if g.out.structured_inherits})
    metas = paragraphs(["\n".join(parents), kernels.meta_classes(groups)])
    return paragraphs(
        [
            in_namespace(f"{groups[0].out.cpp_namespace}::meta", metas) if groups else "",
            kernels.declarations(registrations, LIBRARY_VERSION, with_defaults=with_defaults),
        ]
    )


def rule_declarations(functions: Iterable[NativeFunction]) -> str:
    ruled = [f for f in functions if f.vmap]
    lines = dict.fromkeys(f"TORCH_API {batch_rule_signature(f).definition(f.vmap or '')};" for f in ruled)
    return in_namespace(f"{ruled[0].cpp_namespace}::native", "\n".join(lines)) if ruled else ""

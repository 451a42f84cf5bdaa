"""A library's headers: what its callers use, and what its author defines."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.cpp.conventions import batch_rule_signature
from torchgen_lib.emit import api, kernels, operators
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import LIBRARY_VERSION

API_HEADERS = ("ATen/core/Generator.h", "ATen/core/Reduction.h", "ATen/core/Tensor.h")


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

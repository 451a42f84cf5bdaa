"""The C++ that needs only the stable ABI: `<shard>_stable.cpp`, `<shard>_cuda.cpp` and `<stem>_native.h`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.emit import reads
from torchgen_lib.emit.dispatch import wrapper_name
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import function, impl_lines, in_namespace, paragraphs
from torchgen_lib.library import adapters
from torchgen_lib.library.described import cpp as described
from torchgen_lib.library.file_text import empty_source_text, header_text, source_text
from torchgen_lib.library.kernel_declarations import batch_rule_declarations
from torchgen_lib.library.model import is_composite_effect
from torchgen_lib.library.outputs.native_header import NativeHeader
from torchgen_lib.library.stable import wrappers
from torchgen_lib.library.stable.descriptions import StableExpressions
from torchgen_lib.library.stable.signatures import kernel_signature
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration

_READS = reads.WRAPPERS | reads.DESCRIPTIONS | {"dispatch_keys", "generated", "vmap"}


class StableSource(NamedTuple):
    """The operators of one shard, and those of their kernels that go into `libNAME.so`."""

    functions: Sequence[NativeFunction]
    """The operators, in the order in which their schemas are registered."""
    registrations: Sequence[Registration]


@writes_text(_READS)
def stable_source(task: Task[StableSource]) -> str:
    """Returns the source that defines the shard's operators, and registers their kernels on every key but CUDA."""
    functions, registrations = task.content
    if not functions:
        return empty_source_text()
    lines = [f'{{"{f.qualified_name}", {string_literal(f.func.text)}}},' for f in functions]
    schemas = "\n    ".join(["const torchgen_lib::stable::Schemas schemas({", *lines]) + "\n});"
    headers = ["torchgen_lib/stable/schemas.h", *_headers(registrations)]
    return source_text(headers, task.includes, paragraphs([in_namespace("", schemas), _kernels(registrations)]))


@writes_text(_READS)
def stable_cuda_source(task: Task[Sequence[Registration]]) -> str:
    """Returns the source that registers these CUDA kernels."""
    if not task.content:
        return empty_source_text()
    return source_text(_headers(task.content), task.includes, _kernels(task.content))


@writes_text(reads.KERNELS | {"vmap"})
def stable_native_header(task: Task[NativeHeader]) -> str:
    """Returns the header that declares the kernels to stable code, and the operators and batch rules to the glue."""
    functions, kernels = task.content
    includes = "\n".join(f'#include "{header}"' for header in task.includes)
    parts = [
        "#ifdef TORCH_TARGET_VERSION // The kernels are compiled with it.",
        "#include <torchgen_lib/stable/types.h>",
        _declarations(kernels),
        "#else // The glue is compiled without it.",
        includes,
        batch_rule_declarations(functions),
        "#endif",
    ]
    return header_text("NATIVE", functions, (), (), paragraphs(parts))


def _headers(registrations: Sequence[Registration]) -> list[str]:
    headers = set()
    for registration in registrations:
        headers.add("torchgen_lib/stable/wrappers.h")
        if registration.is_existing:
            headers.add(adapters.HEADER)
        if registration.function.results or registration.function.checks:
            headers.add("torchgen_lib/stable/described_results.h")
    return sorted(headers)


def _declarations(registrations: Sequence[Registration]) -> str:
    """Returns the declarations of the kernels. They are exported, since the CUDA library may share one."""
    lines: dict[str, list[str]] = {}
    for r in registrations:
        if r.kernel and not r.is_existing:
            declaration = f"C10_EXPORT {kernel_signature(r.function).definition(r.kernel.kernel)};"
            lines.setdefault(r.kernel.cpp_namespace, []).append(declaration)
    return paragraphs(in_namespace(name, "\n".join(dict.fromkeys(of_name))) for name, of_name in lines.items())


def _kernels(registrations: Sequence[Registration]) -> str:
    """Returns the wrappers of the kernels, what those call, and their registration."""
    if not registrations:
        return ""
    callables_by_key: dict[str, dict[NativeFunction, str]] = {}
    for registration in registrations:
        f = registration.function
        keys = [registration.key]
        if not f.vmap and (f.dispatch_keys == (IMPLICIT,) or is_composite_effect(f)):
            # vmap ignores the composite keys. Without this registration it would loop over the batch.
            keys.append("FuncTorchBatchedDecomposition")
        for key in keys:
            callables_by_key.setdefault(key, {})[f] = f"&{wrapper_name(registration)}"

    namespace = registrations[0].function.namespace
    parts = [wrappers.definition(registration) for registration in registrations]
    for key, callables in callables_by_key.items():
        parts.append(function(f"STABLE_TORCH_LIBRARY_IMPL({namespace}, {key}, m)", impl_lines(callables)))
    return paragraphs(
        [
            _declarations(registrations),
            described.definitions((r.function for r in registrations), StableExpressions),
            adapters.definitions(registrations, kernel_signature),
            in_namespace("torchgen_lib::stable", in_namespace("", paragraphs(parts))),
        ]
    )

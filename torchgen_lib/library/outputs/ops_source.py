"""`<shard>_ops.cpp`: defines the operators, and registers their kernels on every key but CUDA's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.emit import composites, reads, schemas
from torchgen_lib.emit.functionalize import source as functionalize
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import function, in_namespace, paragraphs
from torchgen_lib.library import autocast, backend_choice, batching, entry_points, guards, ufunc_stubs, wrappers
from torchgen_lib.library.autocast import AutocastKernel
from torchgen_lib.library.autograd import definitions as autograd
from torchgen_lib.library.described import cpp as described
from torchgen_lib.library.file_text import ONLY_GENERATED_CODE, empty_source_text, source_text
from torchgen_lib.library.kernel_declarations import kernel_declarations
from torchgen_lib.library.model import BatchKernel, draws_random_numbers
from torchgen_lib.library.replaceable import replaceable_block
from torchgen_lib.library.shapes import kernels as shapes
from torchgen_lib.library.shapes.model import ShapeKernel
from torchgen_lib.library.stable import glue
from torchgen_lib.model.derivative import AutogradKernel
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import DerivedKernel, Registration

_OWN_READS = {"autocast", "dispatch_keys", "generated", "manual_kernel_registration", "tags", "vmap"}
_READS = reads.UFUNCS | reads.WRAPPERS | reads.DESCRIPTIONS | _OWN_READS

_DERIVED_KERNEL_HELPERS = """\
using torchgen_lib::check_same_sizes;
using torchgen_lib::clone_arg;
using torchgen_lib::copy_arg;
using torchgen_lib::resize_out_helper;"""


class OpsSource(NamedTuple):
    """The operators of one shard, and their kernels."""

    functions: Sequence[NativeFunction]
    schemas: Sequence[NativeFunction]
    """The same operators, in the order and with the tags with which their schemas are registered."""
    registrations: Sequence[Registration]
    """The kernels and meta functions that get a wrapper."""
    derived: Sequence[DerivedKernel]
    """The kernels of the forms that `autogen` asks for."""
    shapes: Sequence[ShapeKernel]
    """The generated kernels on the Meta key."""
    batched: Sequence[BatchKernel]
    """The kernels for vmap."""
    functionalized: Sequence[MutationKernel]
    """The kernels on the Functionalize key."""
    autograd: Sequence[AutogradKernel]
    """The kernels on the autograd keys and on ADInplaceOrView."""
    autocast: Sequence[AutocastKernel] = ()
    """The kernels on the autocast keys."""
    is_glue: bool = False
    """True if the schemas and the author's kernels are in another shared library, which uses the stable ABI."""
    has_direct_calls: bool = False
    """True for the one source of a library that has the code through which its Python module calls operators."""


@writes_text(_READS)
def ops_source(task: Task[OpsSource]) -> str:
    """Returns the source with the shard's schemas, the wrappers of its kernels, and its generated kernels."""
    source = task.content
    if not source.functions:
        return empty_source_text()
    namespace = source.functions[0].namespace
    ufuncs = [r for r in source.registrations if r.key == "CPU" and r.function.ufunc_inner_loop]
    wrapped = {r.function for r in source.registrations}
    parts = [
        "" if source.is_glue else _schemas(source.schemas, namespace),
        in_namespace(f"{namespace}::_ops", entry_points.definitions(source.functions)),
        kernel_declarations(source.registrations),
        ufunc_stubs.entry_points(ufuncs),
        _derived_kernels(source.derived, namespace),
        wrappers.definitions(source.registrations),
        # The wrappers come with the descriptions of their own operators.
        described.definitions(f for f in source.functions if f not in wrapped),
        glue.scope_kernels(source.functions) if source.is_glue else backend_choice.definitions(source.functions),
        shapes.definitions(source.shapes),
        batching.definitions(source.batched),
        batching.randomness_checks(source.functions, namespace),
        batching.transform_checks(source.functions, namespace),
        autocast.definitions(source.autocast),
        _functionalize_kernels(source.functionalized, namespace),
        autograd.definitions(source.autograd),
    ]
    return source_text(_headers(source, ufuncs), task.includes, paragraphs(parts))


def _schemas(functions: Sequence[NativeFunction], namespace: str) -> str:
    # Only one library of a namespace could have a TORCH_LIBRARY block, but many can have a fragment.
    return function(f"TORCH_LIBRARY_FRAGMENT({namespace}, m)", schemas.definitions(functions, keeps_effects=True))


def _headers(source: OpsSource, ufuncs: Sequence[Registration]) -> list[str]:
    headers = wrappers.headers(source.registrations)
    headers.add(entry_points.HEADER)
    headers.update(shapes.headers(source.shapes))
    headers.update(described.headers(source.functions))
    headers.update(autocast.headers(source.autocast))
    headers.update(backend_choice.headers(source.functions), batching.transform_check_headers(source.functions))
    headers.update(autograd.headers(source.autograd))
    if source.is_glue:
        headers.add(glue.HEADER)
    if source.has_direct_calls:
        headers.add("torchgen_lib/detail/direct_calls.h")
    if ufuncs:
        headers.update(ufunc_stubs.ENTRY_HEADERS)
    if source.derived:
        headers.add("torchgen_lib/detail/derived_forms.h")
    if source.batched or any(draws_random_numbers(f) for f in source.functions):
        headers.add("torchgen_lib/detail/batching.h")
    if source.functionalized:
        headers.add("torchgen_lib/detail/functionalize.h")
    return [ONLY_GENERATED_CODE, *sorted(headers)]


def _derived_kernels(kernels: Sequence[DerivedKernel], namespace: str) -> str:
    if not kernels:
        return ""
    return in_namespace(f"{namespace}::native", paragraphs([_DERIVED_KERNEL_HELPERS, composites.definitions(kernels)]))


def _functionalize_kernels(kernels: Sequence[MutationKernel], namespace: str) -> str:
    if not kernels:
        return ""
    parts = ["using namespace torchgen_lib::functionalization;"]
    callables = {}
    for kernel in kernels:
        parts.append(functionalize.definition(kernel, guards.written_apart_check(kernel.function)))
        callables[kernel.function] = f"&{functionalize.kernel_name(kernel)}"
    parts.append(replaceable_block(namespace, "Functionalize", callables))
    return in_namespace(f"{namespace}::functionalization", in_namespace("", paragraphs(parts)))

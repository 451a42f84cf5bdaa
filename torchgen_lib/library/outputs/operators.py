"""The sources that define a library's operators and register their kernels, but for autograd's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.emit import backend_select, composites, dispatch, operators, reads, schemas, structured
from torchgen_lib.emit.devices import CUDA_HEADERS, allocator_of
from torchgen_lib.emit.functionalize import source as functionalize
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import function, in_namespace, library_block, paragraphs
from torchgen_lib.library import batching, guards, shapes
from torchgen_lib.library.file_text import empty_source_text, source_text
from torchgen_lib.library.model import (
    BatchKernel,
    PointwiseShape,
    WrittenShape,
    draws_random_numbers,
    is_composite_effect,
)
from torchgen_lib.library.outputs import ufuncs
from torchgen_lib.library.outputs.headers import kernel_declarations, meta_headers
from torchgen_lib.model.derivative import AUTOGRAD
from torchgen_lib.model.dispatch import DISPATCH_KEYS, EXPLICIT, IMPLICIT, IMPLICIT_NESTED, META
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import DerivedKernel, Registration

_CUDA_READS = reads.UFUNCS | reads.WRAPPERS | {"dispatch_keys", "generated"}
_CPU_READS = _CUDA_READS | {"manual_kernel_registration", "tags", "vmap"}
_HELPERS = ("check_same_sizes", "clone_arg", "copy_arg", "resize_out_helper")


class OperatorSource(NamedTuple):
    """What one source holds. The CUDA source has only registrations."""

    namespace: str
    registrations: Sequence[Registration]
    functions: Sequence[NativeFunction] = ()
    schemas: Sequence[NativeFunction] = ()
    """The same operators as they are defined to the dispatcher: in that order, and with those tags."""
    derived: Sequence[DerivedKernel] = ()
    shapes: Sequence[PointwiseShape | WrittenShape] = ()
    batched: Sequence[BatchKernel] = ()
    functionalized: Sequence[MutationKernel] = ()

    @property
    def ufuncs(self) -> list[Registration]:
        return [r for r in self.registrations if r.key == "CPU" and r.function.ufunc_inner_loop]

    @property
    def structured_keys(self) -> list[str]:
        return list(dict.fromkeys(r.key for r in self.registrations if r.group))


@writes_text(_CPU_READS)
def cpu_source(task: Task[OperatorSource]) -> str:
    """Returns `<unit>_ops.cpp`, with the schemas and the kernels of every key but CUDA's and autograd's."""
    source = task.content
    if not source.functions:
        return empty_source_text()
    return source_text(headers(source), task.includes, definitions(source, source.namespace))


@writes_text(_CUDA_READS)
def cuda_source(task: Task[OperatorSource]) -> str:
    """Returns `<unit>_cuda.cpp`, with the wrappers of the CUDA kernels."""
    source = task.content
    if not source.registrations:
        return empty_source_text()
    return source_text(headers(source), task.includes, definitions(source, source.namespace))


def headers(source: OperatorSource) -> list[str]:
    on_cuda = any(DISPATCH_KEYS[r.key].accelerator == "CUDA" for r in source.registrations)
    needs = {
        "batching": source.batched or any(map(draws_random_numbers, source.functions)),
        "derived_forms": source.derived or source.shapes,
        "functionalize": source.functionalized,
        "library": True,
        "sampled_shapes": any(isinstance(kernel, PointwiseShape) and not kernel.is_ufunc for kernel in source.shapes),
        "shapes": source.shapes or META in source.structured_keys,
        "structured": source.structured_keys,
    }
    found = {f"torchgen_lib/detail/{name}.h" for name, needed in needs.items() if needed}
    found.update(header for key in source.structured_keys for header in allocator_of(key).headers)
    found.update(meta_headers(source.registrations), CUDA_HEADERS * on_cuda, ufuncs.ENTRY_HEADERS * bool(source.ufuncs))
    return sorted(found)


def definitions(source: OperatorSource, namespace: str) -> str:
    backends = paragraphs(map(structured.backend_class, source.structured_keys))
    return paragraphs(
        [
            _schemas(source, namespace),
            kernel_declarations(source.registrations, with_defaults=False),
            ufuncs.entry_points(source.ufuncs),
            _derived_kernels(source.derived, namespace),
            in_namespace(
                namespace, in_namespace("", backends and f"using namespace torchgen_lib::structured;\n\n{backends}")
            ),
            *(_wrappers(key, source.registrations) for key in dict.fromkeys(r.key for r in source.registrations)),
            _backend_select(source.functions, namespace),
            shapes.definitions(source.shapes),
            batching.definitions(source.batched),
            batching.randomness_checks(source.functions, namespace),
            _functionalization(source.functionalized, namespace),
        ]
    )


def _schemas(source: OperatorSource, namespace: str) -> str:
    if not source.functions:
        return ""
    # Only one library of a namespace could have a TORCH_LIBRARY block.
    fragment = function(f"TORCH_LIBRARY_FRAGMENT({namespace}, m)", schemas.definitions(source.schemas))
    return paragraphs([fragment, in_namespace(f"{namespace}::_ops", operators.definitions(source.functions))])


def _derived_kernels(kernels: Sequence[DerivedKernel], namespace: str) -> str:
    helpers = "\n".join(f"using torchgen_lib::{name};" for name in _HELPERS)
    return (
        in_namespace(f"{namespace}::native", paragraphs([helpers, composites.definitions(kernels)])) if kernels else ""
    )


def _wrappers(key: str, registrations: Sequence[Registration]) -> str:
    own = [r for r in registrations if r.key == key]
    decomposing = [r.function for r in own if key == IMPLICIT and r.function.dispatch_keys == (IMPLICIT,)]
    effects = [r.function for r in own if key == EXPLICIT and is_composite_effect(r.function)]
    also = {
        # vmap does not look at the composite key, and would loop over the batch.
        "FuncTorchBatchedDecomposition": [f for f in decomposing + effects if not f.vmap],
        IMPLICIT_NESTED: effects,
    }
    wrappers = dispatch.definitions(
        key, own, also, guards.before_kernel, inlined=key != META, returning=guards.returning
    )
    fallthroughs = dict.fromkeys(effects, "torch::CppFunction::makeFallthrough()")
    return paragraphs([wrappers, library_block(own[0].function.namespace, AUTOGRAD, fallthroughs)])


def _backend_select(functions: Sequence[NativeFunction], namespace: str) -> str:
    # With no tensor there is nothing else to choose by, whatever the name says.
    chosen = [f for f in functions if backend_select.needs_backend_select(f) or not f.func.tensors]
    factories = [f for f in chosen if f.func.tensor_options and not f.manual_kernel_registration]
    if not factories:
        return ""
    block = function(f"TORCH_LIBRARY_IMPL({namespace}, BackendSelect, m)", backend_select.registrations(factories))
    return in_namespace(namespace, in_namespace("", paragraphs([backend_select.definitions(factories), block])))


def _functionalization(kernels: Sequence[MutationKernel], namespace: str) -> str:
    if not kernels:
        return ""
    callables = {kernel.function: f"&{functionalize.kernel_name(kernel)}" for kernel in kernels}
    parts = [
        "using namespace torchgen_lib::functionalization;",
        *(functionalize.definition(kernel, guards.written_apart_check(kernel.function)) for kernel in kernels),
        library_block(namespace, "Functionalize", callables),
    ]
    return in_namespace(f"{namespace}::functionalization", in_namespace("", paragraphs(parts)))

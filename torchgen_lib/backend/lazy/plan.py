"""Lists the files of a lazy backend: those of any backend, its IR nodes, and the kernels that build them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.backend.checks import missing_kernels, name_clashes
from torchgen_lib.backend.lazy.checks import kernel_faults, missing_shape_functions, node_faults
from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema
from torchgen_lib.backend.lazy.kernel_generators import GenLazyNativeFuncDefinition, GenLazyShapeInferenceDefinition
from torchgen_lib.backend.lazy.model import meta_key
from torchgen_lib.backend.lazy.node_generators import GenLazyIR, GenTSLazyIR
from torchgen_lib.backend.lazy.outputs.kernels import KernelShard, kernels_source
from torchgen_lib.backend.lazy.outputs.nodes import NodeClasses, non_native_nodes_header, operator_nodes_header
from torchgen_lib.backend.model import Backend
from torchgen_lib.backend.plan import BackendOptions, backend_tasks, declarations_path
from torchgen_lib.emit.includes import direct_suffix
from torchgen_lib.emit.output import Plan, Task
from torchgen_lib.model.dispatch import EXPLICIT_NON_FUNCTIONAL, META
from torchgen_lib.model.operator import NativeFunction, OperatorSet
from torchgen_lib.support.diagnostics import InputError, Location
from torchgen_lib.support.sharding import split_into_shards

_NODES_HEADER = "LazyIr.h"
_CORE = "torch/csrc/lazy/core"
_TORCHSCRIPT = "torch/csrc/lazy/ts_backend"


class LazyOptions(NamedTuple):
    """The settings that only a lazy backend has. A header is a path without quotes or brackets, or '' for none."""

    node_generator: GenLazyIR
    kernel_generator: GenLazyNativeFuncDefinition
    shape_generator: GenLazyShapeInferenceDefinition
    node_base_header: str = ""
    tensor_class_header: str = ""
    shape_inference_header: str = ""
    find_shape_files: Callable[[], Sequence[str]] | None = None
    """Returns the files that must declare the shape functions. It is called only if a kernel needs one of those."""

    @staticmethod
    def defaults(backend: Backend) -> LazyOptions:
        """Returns settings with our own generators and no headers, which are enough to check a backend's file."""
        return LazyOptions(
            GenLazyIR("Lazy", "Node", use_lazy_shape=True),
            GenLazyNativeFuncDefinition(backend.class_name),
            GenLazyShapeInferenceDefinition(),
        )


def plan_lazy(backend: Backend, operators: OperatorSet, options: BackendOptions, lazy: LazyOptions) -> Plan:
    """Returns the plan of a lazy backend for ATen's `operators`. Raises `InputError` if its C++ could not be built."""
    value_class = lazy.kernel_generator.lazy_value_class
    operator_places = {**backend.ir_gen, **backend.full_codegen}
    schemas = {}
    node_places = {}
    for f in sorted(operator_places, key=lambda f: str(f.func.name)):
        kernel = backend.kernel_of(f)
        takes_symint = kernel is not None and kernel.supports_symint
        schemas[f] = LazyIrSchema(f.func, symint=takes_symint, value_class=value_class)
        node_places[schemas[f]] = operator_places[f]
    non_native_schemas = []
    for node in backend.non_native:
        schema = LazyIrSchema(
            node.func, symint=True, properties=node.properties, opkind=node.opkind, value_class=value_class
        )
        non_native_schemas.append(schema)
        node_places[schema] = node.place

    faults = name_clashes(backend)
    faults += node_faults(node_places, backend.cpp_namespace, lazy.node_generator.node_base)
    faults += kernel_faults(backend, schemas)
    faults += missing_kernels(backend, options.impl_paths, generated=backend.full_codegen)
    shape_functions = _needed_shape_functions(backend, schemas, lazy)
    if shape_functions and lazy.find_shape_files:
        faults += missing_shape_functions(shape_functions, lazy.find_shape_files())
    if faults:
        raise InputError(*faults)

    tasks = backend_tasks(backend, operators, options)
    tasks.append(_operator_nodes_task(backend, list(schemas.values()), lazy))
    tasks.append(_non_native_nodes_task(backend, non_native_schemas, options, lazy))
    tasks += _kernel_tasks(backend, schemas, options, lazy)
    return Plan(tasks)


def _needed_shape_functions(
    backend: Backend, schemas: Mapping[NativeFunction, LazyIrSchema], lazy: LazyOptions
) -> dict[str, Location]:
    """Returns the declaration of each shape function that a generated kernel calls, with the place of its entry."""
    generator = lazy.kernel_generator
    # A subclass that infers shapes in its own way may call anything, so nothing can be asked of the header.
    is_overridden = type(generator).shape_inference is not GenLazyNativeFuncDefinition.shape_inference
    if is_overridden or not generator.use_lazy_shape:
        return {}
    needed = {}
    for f, place in backend.full_codegen.items():
        for declaration in lazy.shape_generator(f, schemas[f]):
            needed[declaration] = place
    return needed


def _operator_nodes_task(backend: Backend, schemas: Sequence[LazyIrSchema], lazy: LazyOptions) -> Task[NodeClasses]:
    includes = [
        "ATen/core/Formatting.h",
        "ATen/core/Generator.h",
        f"{_CORE}/hash.h",
        f"{_CORE}/internal_ops/ltc_ops.h",
        f"{_CORE}/ir_builder.h",
    ]
    if isinstance(lazy.node_generator, GenTSLazyIR):
        includes += [f"{_TORCHSCRIPT}/ts_node.h", f"{_TORCHSCRIPT}/ts_node_lowering.h"]
    includes += ["algorithm", "set", "sstream"]
    own_includes = [*_quoted(lazy.node_base_header), *backend.extra_headers]
    nodes = NodeClasses(backend.cpp_namespace, schemas, lazy.node_generator, own_includes)
    return Task(_NODES_HEADER, operator_nodes_header, nodes, includes)


def _non_native_nodes_task(
    backend: Backend, schemas: Sequence[LazyIrSchema], options: BackendOptions, lazy: LazyOptions
) -> Task[NodeClasses]:
    own_includes = [options.generated_include(_NODES_HEADER)]
    nodes = NodeClasses(backend.cpp_namespace, schemas, lazy.node_generator, own_includes)
    return Task("LazyNonNativeIr.h", non_native_nodes_header, nodes, [f"{_CORE}/shape_inference.h"])


def _kernel_tasks(
    backend: Backend, schemas: Mapping[NativeFunction, LazyIrSchema], options: BackendOptions, lazy: LazyOptions
) -> list[Task[KernelShard]]:
    own_includes = _quoted(lazy.tensor_class_header, lazy.shape_inference_header)
    own_includes.append(options.generated_include(declarations_path(backend)))
    own_includes.append(options.generated_include(_NODES_HEADER))
    paths = options.shard_paths(f"{backend.name}NativeFunctions")
    shards = split_into_shards(backend.full_codegen, lambda f: f.root_name, options.shards)

    tasks = []
    for path, functions in zip(paths, shards, strict=True):
        shard_schemas = {f: schemas[f] for f in functions}
        shard = KernelShard(backend.cpp_namespace, shard_schemas, lazy.kernel_generator, own_includes)
        tasks.append(Task(path, kernels_source, shard, _kernel_includes(functions, options, lazy)))
    return tasks


def _kernel_includes(functions: Sequence[NativeFunction], options: BackendOptions, lazy: LazyOptions) -> list[str]:
    includes = [
        "ATen/EmptyTensor.h",
        "ATen/Tensor.h",  # The wheel's `_dispatch.h` headers need the class, and do not include it.
        f"{_CORE}/lazy_graph_executor.h",
        f"{_CORE}/metrics.h",
        f"{_CORE}/shape.h",
    ]
    for key in (META, EXPLICIT_NON_FUNCTIONAL):
        root_names = [f.root_name for f in functions if meta_key(f) == key]
        includes += options.aten_headers(root_names, direct_suffix(key), f"{key}Functions.h")
    if lazy.kernel_generator.gen_forced_fallback_code:
        includes += ["ATen/native/CPUFallback.h", f"{_TORCHSCRIPT}/ts_eager_fallback.h"]
        includes += options.aten_headers([f.root_name for f in functions], "_ops", "Operators.h")
    return sorted(includes)


def _quoted(*headers: str) -> list[str]:
    """Returns the headers that are not empty, in quotes."""
    return [f'"{header}"' for header in headers if header]

"""The files that a lazy backend has besides those of any backend."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.backend.lazy import files
from torchgen_lib.backend.lazy.ir import GenLazyIR
from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema
from torchgen_lib.backend.lazy.model import node_problems
from torchgen_lib.backend.lazy.native_functions import (
    GenLazyNativeFuncDefinition,
    GenLazyShapeInferenceDefinition,
    device_sources,
    meta_key,
)
from torchgen_lib.backend.model import Backend
from torchgen_lib.backend.plan import BackendOptions, class_header
from torchgen_lib.emit.includes import direct_suffix
from torchgen_lib.emit.text import file_text
from torchgen_lib.load.reserved import why_reserved
from torchgen_lib.model.dispatch import EXPLICIT_NON_FUNCTIONAL, META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import Diagnostic, Location
from torchgen_lib.support.sharding import split_into_shards

_NODES = "LazyIr.h"
_IN_EVERY_NODE = ("CanBeReused", "ClassOpKind", "Create", "Lower", "NodePtr", "ToString", "TsNode", "kNullValue")


class LazyGenerators(NamedTuple):
    nodes: GenLazyIR
    kernels: GenLazyNativeFuncDefinition
    shapes: GenLazyShapeInferenceDefinition


class LazyHeaders(NamedTuple):
    """As they are included, without quotes or brackets."""

    node_base: str | None
    tensor_class: str
    shape_inference: str | None


class LazyPlan:
    def __init__(self, backend: Backend, generators: LazyGenerators) -> None:
        self._backend = backend
        self._generators = generators
        self._places: Mapping[NativeFunction, Location] = {**backend.ir_gen, **backend.full_codegen}
        value_class = generators.kernels.lazy_value_class
        self._schemas = {
            f: LazyIrSchema(
                f.func, symint=bool((k := backend.kernel_of(f)) and k.supports_symint), value_class=value_class
            )
            for f in sorted(self._places, key=lambda f: str(f.func.name))
        }
        self._non_native = [
            LazyIrSchema(
                node.func, symint=True, properties=node.properties, opkind=node.opkind, value_class=value_class
            )
            for node in backend.non_native
        ]

    def faults(self) -> Iterator[Diagnostic]:
        nodes = [(self._places[f], schema) for f, schema in self._schemas.items()]
        nodes += [(node.place, schema) for node, schema in zip(self._backend.non_native, self._non_native, strict=True)]
        firsts: dict[str, Location] = {}
        for place, schema in nodes:
            yield from (Diagnostic(place, problem, "write this node by hand") for problem in node_problems(schema.func))
            yield from (Diagnostic(place, problem, "rename it") for problem in self._name_problems(schema))
            if (first := firsts.setdefault(schema.node_name, place)) != place:
                yield Diagnostic(place, f"two nodes would be named {schema.node_name}", f"the first is at {first}")
        if nodes and "torch" in self._backend.cpp_namespace.split("::")[1:]:
            message = f"in {self._backend.cpp_namespace}, a node cannot see ::torch"
            yield Diagnostic(nodes[0][0], message, "give another `cpp_namespace`")
        for f, place in self._backend.full_codegen.items():
            help = "list it under `supported` and `ir_gen`, and write its kernel"
            if not device_sources(self._schemas[f]):
                yield Diagnostic(place, f"'{f.func.name}' takes no tensor and no device", help)
            if f.func.unreturned_mutations:
                yield Diagnostic(place, f"'{f.func.name}' writes a tensor that it does not return", help)

    def _name_problems(self, schema: LazyIrSchema) -> Iterator[str]:
        name, taken = schema.node_name, {*_IN_EVERY_NODE, self._generators.nodes.node_base}
        if name in taken or not name.isidentifier() or (name.isupper() and why_reserved(name)):
            yield f"a node's class cannot be named '{name}'"
        taken |= {name, f"compute_shape_{schema.func.name.identifier}"}
        taken |= {f"has_{a.name}" for a in schema.filtered_args(scalars=False) if a.is_optional}
        for a in (a for a in schema.filtered_args() if a.name in taken):
            yield f"'{a.name}' cannot name an argument: the node's class uses that name"

    def shape_functions(self) -> dict[str, Location]:
        """The declarations that the kernels need. None is needed where the backend infers shapes in its own way."""
        kernels = self._generators.kernels
        inherited = type(kernels).shape_inference is GenLazyNativeFuncDefinition.shape_inference
        needing = self._backend.full_codegen if kernels.use_lazy_shape and inherited else {}
        return {text: place for f, place in needing.items() for text in self._generators.shapes(f, self._schemas[f])}

    def files(self, headers: LazyHeaders, options: BackendOptions) -> dict[str, str]:
        namespace, nodes = self._backend.cpp_namespace, self._generators.nodes
        own = [*([f'"{headers.node_base}"'] if headers.node_base else []), *self._backend.extra_headers]
        operator_nodes = files.operator_nodes(namespace, list(self._schemas.values()), nodes)
        non_native = files.non_native_nodes(namespace, self._non_native, nodes)
        found = {
            _NODES: file_text(".h", files.node_headers(nodes), own, operator_nodes),
            "LazyNonNativeIr.h": file_text(".h", files.NON_NATIVE_HEADERS, [options.generated(_NODES)], non_native),
        }
        shards = split_into_shards(self._backend.full_codegen, lambda f: f.root_name, options.shards)
        for path, shard in zip(options.shard_paths(f"{self._backend.name}NativeFunctions"), shards, strict=True):
            found[path] = self._kernel_file(shard, headers, options)
        return found

    def _kernel_file(self, functions: Sequence[NativeFunction], headers: LazyHeaders, options: BackendOptions) -> str:
        generator = self._generators.kernels
        system = list(files.KERNEL_HEADERS)
        for key in (META, EXPLICIT_NON_FUNCTIONAL):
            roots = [f.root_name for f in functions if meta_key(f) == key]
            system += options.aten_headers(roots, direct_suffix(key), f"{key}Functions")
        if generator.gen_forced_fallback_code:
            system += [
                *files.FALLBACK_HEADERS,
                *options.aten_headers([f.root_name for f in functions], "_ops", "Operators"),
            ]
        own = [f'"{header}"' for header in (headers.tensor_class, headers.shape_inference) if header]
        own += map(options.generated, (class_header(self._backend), _NODES))
        body = files.kernels(self._backend.cpp_namespace, [(f, self._schemas[f]) for f in functions], generator)
        return file_text(".cpp", sorted(system), own, body)

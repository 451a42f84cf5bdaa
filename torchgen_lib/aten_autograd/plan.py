"""The autograd files of ATen. One step writes them all, and a shard whose bytes stay the same is not compiled again."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.aten_autograd import model as rules
from torchgen_lib.aten_autograd.exceptions import COMPLEX_GRADIENTS
from torchgen_lib.aten_autograd.layout import KERNELS, NODES, TRACING, WRITES_AND_VIEWS, AutogradLayout
from torchgen_lib.aten_autograd.model import AtenDerivatives, Derivative
from torchgen_lib.aten_autograd.outputs import factories, kernels, nodes, tracing, views
from torchgen_lib.emit.autograd_call import VERSION_KEY, kernel_name
from torchgen_lib.emit.includes import headers_of
from torchgen_lib.emit.text import Env, impl_lines, include_lines, library_block, paragraphs
from torchgen_lib.model.derivative import AUTOGRAD, DifferentiabilityInfo
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.code_template import CodeTemplate
from torchgen_lib.support.file_manager import generated_comment
from torchgen_lib.support.own_templates import own_template, shared_code


class _File(NamedTuple):
    path: str
    template: str
    env: Env


def autograd_files(
    functions: Sequence[NativeFunction],
    derivatives: AtenDerivatives,
    template_dir: str,
    version: TorchVersion,
    layout: AutogradLayout,
) -> dict[str, str]:
    """The text of each file, by its name."""
    with_kernels = {f: derivatives.by_function.get(f, ()) for f in functions}
    with_kernels = {f: each for f, each in with_kernels.items() if rules.has_autograd_kernel(f, each)}
    files = [
        *_node_files(derivatives.with_nodes, layout),
        *_kernel_files(with_kernels, version, layout),
        *_view_files(with_kernels, layout),
        *_tracing_files(functions, layout),
        _factories_file(list(filter(rules.is_factory, functions))),
    ]
    templates = {name: CodeTemplate.from_file(os.path.join(template_dir, name)) for name in {f.template for f in files}}
    return {
        path: templates[template].substitute(env, generated_comment=generated_comment(template))
        for path, template, env in files
    }


def _with_shared_code(name: str, definitions: Iterable[str]) -> str:
    shared = own_template(f"aten_autograd/{name}.inc").substitute(announce=shared_code("announce"))
    return paragraphs([shared.rstrip(), *definitions])


def _operator_includes(functions: Iterable[NativeFunction], suffix: str = "_ops") -> list[str]:
    return include_lines(headers_of(functions, suffix))


def _itself(f: NativeFunction) -> NativeFunction:
    return f


def _node_files(with_nodes: Sequence[Derivative], layout: AutogradLayout) -> Iterator[_File]:
    header = f"{NODES}.h"
    yield _File(header, header, {"autograd_function_declarations": paragraphs(map(nodes.declaration, with_nodes))})
    for path, shard in layout.shards(NODES, with_nodes, lambda derivative: derivative.info.function).items():
        text = _with_shared_code("nodes", map(nodes.definition, shard))
        yield _File(path, f"{NODES}.cpp", {"autograd_function_definitions": text})


def _kernel_files(
    with_kernels: Mapping[NativeFunction, Sequence[Derivative]], version: TorchVersion, layout: AutogradLayout
) -> Iterator[_File]:
    yield _File(f"{KERNELS}.h", f"{KERNELS}.h", {})
    complex_roots = COMPLEX_GRADIENTS.union(version.complex_gradients)
    for path, shard in layout.shards(KERNELS, with_kernels, _itself).items():
        definitions = []
        by_key: dict[str, dict[NativeFunction, str]] = {AUTOGRAD: {}}
        for f in shard:
            if rules.uses_boxed_kernel(f, with_kernels[f]):
                by_key[AUTOGRAD][f] = kernels.BOXED_KERNEL
                continue
            for derivative in with_kernels[f] or [Derivative(DifferentiabilityInfo.without_formulas(f), "")]:
                definitions.append(kernels.definition(f, derivative, complex_roots))
                key = derivative.info.key
                by_key.setdefault(key, {})[f] = f"&{KERNELS}::{kernel_name(f, key)}"
        env = {
            "type_derived_method_definitions": _with_shared_code("kernels", definitions),
            "wrapper_registrations": paragraphs([library_block(ATEN, key, by_key[key]) for key in sorted(by_key)]),
        }
        yield _File(path, f"{KERNELS}.cpp", env)


def _view_files(with_kernels: Mapping[NativeFunction, Sequence[Derivative]], layout: AutogradLayout) -> Iterator[_File]:
    replayed = sorted(filter(rules.is_view, with_kernels), key=lambda f: f.root_name)
    declarations = paragraphs(map(views.declaration, replayed))
    includes = _operator_includes(replayed)
    yield _File("ViewFuncs.h", "ViewFuncs.h", {"view_func_declarations": declarations, "ops_headers": includes})
    definitions = _with_shared_code("view_funcs", map(views.definition, replayed))
    yield _File("ViewFuncs.cpp", "ViewFuncs.cpp", {"view_func_definitions": definitions})
    for path, shard in layout.shards(WRITES_AND_VIEWS, filter(rules.has_version_kernel, with_kernels), _itself).items():
        texts = [views.kernel(f, all(d.info.outputs for d in with_kernels[f])) for f in shard]
        names = {f: f"&{VERSION_KEY}::{kernel_name(f, VERSION_KEY)}" for f in shard}
        env = {
            "inplace_or_view_method_definitions": _with_shared_code("views", texts),
            "inplace_or_view_wrapper_registrations": impl_lines(names),
            "ops_headers": _operator_includes(shard),
        }
        yield _File(path, f"{WRITES_AND_VIEWS}.cpp", env)


def _tracing_files(functions: Iterable[NativeFunction], layout: AutogradLayout) -> Iterator[_File]:
    for path, shard in layout.shards(TRACING, filter(rules.is_generated_for, functions), _itself).items():
        env = {
            "trace_method_definitions": _with_shared_code("tracing", map(tracing.kernel, shard)),
            "trace_wrapper_registrations": impl_lines({f: f"&{TRACING}::{kernel_name(f, tracing.KEY)}" for f in shard}),
            "ops_headers": _operator_includes(shard),
        }
        yield _File(path, f"{TRACING}.cpp", env)


def _factories_file(functions: Sequence[NativeFunction]) -> _File:
    definitions = paragraphs(map(factories.definitions, functions))
    env = {"function_definitions": definitions, "ops_headers": _operator_includes(functions, "")}
    return _File("variable_factories.h", "variable_factories.h", env)

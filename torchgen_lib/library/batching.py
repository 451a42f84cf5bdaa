"""A library's kernels for vmap: plumbing around a rule that the YAML names, or around a pointwise one."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import batch_rule_signature, dispatcher_signature, has_batch_dim
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit import vmap
from torchgen_lib.emit.text import function, in_namespace, library_block, paragraphs, tuple_parts
from torchgen_lib.library.model import BatchKernel, draws_random_numbers
from torchgen_lib.library.outputs.headers import rule_declarations
from torchgen_lib.model.operator import NativeFunction


def definitions(kernels: Sequence[BatchKernel]) -> str:
    if not kernels:
        return ""
    functions = [kernel.function for kernel in kernels]
    namespace = functions[0].namespace
    parts = [
        "using torchgen_lib::batching::BatchingScope;",
        *(_pointwise_rule(kernel.function) for kernel in kernels if not kernel.rule),
        vmap.plumbing(functions),
        library_block(namespace, "FuncTorchBatched", {kernel.function: _callable(kernel) for kernel in kernels}),
    ]
    return paragraphs([rule_declarations(functions), in_namespace(namespace, in_namespace("", paragraphs(parts)))])


def randomness_checks(functions: Sequence[NativeFunction], namespace: str) -> str:
    check = "torch::CppFunction::makeFromBoxedFunction<&torchgen_lib::batching::check_randomness>()"
    return library_block(namespace, "FuncTorchVmapMode", dict.fromkeys(filter(draws_random_numbers, functions), check))


def _pointwise_name(f: NativeFunction) -> str:
    return f"pointwise_rule_{f.func.name.identifier}"


def _callable(kernel: BatchKernel) -> str:
    f = kernel.function
    rule = f"{f.cpp_namespace}::native::{kernel.rule}" if kernel.rule else _pointwise_name(f)
    # The type is spelt out, since overloads can share a rule's name.
    sig = batch_rule_signature(f)
    return f"&{vmap.plumbing_name(f)}<{sig.returns} (*)({', '.join(sig.types)}), &{rule}>"


def _pointwise_rule(f: NativeFunction) -> str:
    sig = batch_rule_signature(f)
    batch, results = sig.local("batch"), sig.local("results")
    statements = [f'torchgen_lib::batching::PointwiseBatch {batch}("{f.qualified_name}");']
    pairs = {a.name: f"{a.name}, {dispatcher_signature(f).local(a.name + '_bdim')}" for a in f.func.tensors}
    statements += [f"{batch}.add({pair});" for pair in pairs.values()]
    arguments = []
    for a in f.func.arguments:
        arguments.append(sig.local(f"{a.name}_aligned") if has_batch_dim(a) else a.name)
        if has_batch_dim(a):
            statements.append(f"auto {arguments[-1]} = {batch}.{'target' if a.is_write else 'input'}({pairs[a.name]});")
    call = f"{operator_struct(f)}::call({', '.join(arguments)});"
    if sig.returns == "void":
        return function(sig.definition(_pointwise_name(f)), [*statements, call])
    values = ", ".join(f"{part}, 0" for part in tuple_parts(results, len(f.func.returns)))
    return function(
        sig.definition(_pointwise_name(f)), [*statements, f"auto {results} = {call}", f"return {{{values}}};"]
    )

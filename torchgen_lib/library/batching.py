"""A library's kernels for vmap. Each unwraps the batched tensors, and calls the user's batch rule or ours."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import batch_rule_signature, dispatcher_signature, has_batch_dim
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit import vmap
from torchgen_lib.emit.text import function, in_namespace, library_block, paragraphs, tuple_parts
from torchgen_lib.library.kernel_declarations import batch_rule_declarations
from torchgen_lib.library.model import BatchKernel, draws_random_numbers, has_hidden_tensors
from torchgen_lib.library.replaceable import replaceable_block
from torchgen_lib.model.operator import NativeFunction

_RANDOMNESS_CHECK = "torch::CppFunction::makeFromBoxedFunction<&torchgen_lib::batching::check_randomness>()"
_TRANSFORM_CHECK = "torch::CppFunction::makeFromBoxedFunction<&torchgen_lib::check_transform>()"


def definitions(kernels: Sequence[BatchKernel]) -> str:
    """Returns the kernels, the generated rules, and their registration."""
    if not kernels:
        return ""
    functions = [kernel.function for kernel in kernels]
    namespace = functions[0].namespace
    parts = ["using torchgen_lib::batching::BatchingScope;"]
    callables = {}
    for kernel in kernels:
        if not kernel.rule:
            parts.append(_pointwise_rule(kernel.function))
        callables[kernel.function] = _kernel_pointer(kernel)
    parts.append(vmap.plumbing(functions))
    parts.append(replaceable_block(namespace, "FuncTorchBatched", callables))
    private = in_namespace(namespace, in_namespace("", paragraphs(parts)))
    return paragraphs([batch_rule_declarations(functions), private])


def randomness_checks(functions: Sequence[NativeFunction], namespace: str) -> str:
    """Returns the block that makes the random ones among `functions` obey vmap's `randomness` argument."""
    callables = {f: _RANDOMNESS_CHECK for f in functions if draws_random_numbers(f)}
    return library_block(namespace, "FuncTorchVmapMode", callables)


def transform_checks(functions: Sequence[NativeFunction], namespace: str) -> str:
    """Returns the block that makes each transform of `torch.func` refuse the values that it cannot take."""
    callables = {f: _TRANSFORM_CHECK for f in functions if _needs_transform_check(f)}
    return library_block(namespace, "FuncTorchDynamicLayerFrontMode", callables)


def transform_check_headers(functions: Sequence[NativeFunction]) -> list[str]:
    """Returns the headers that `transform_checks` needs."""
    return ["torchgen_lib/detail/transform_checks.h"] if any(map(_needs_transform_check, functions)) else []


def _needs_transform_check(f: NativeFunction) -> bool:
    if f.decomposes or f.manual_kernel_registration:
        return False
    types = [a.type for a in f.func.arguments] + [r.type for r in f.func.returns]
    return has_hidden_tensors(f) or any(type.base in ("Dict", "Union") for type in types)


def _pointwise_rule_name(f: NativeFunction) -> str:
    return f"pointwise_rule_{f.func.name.identifier}"


def _kernel_pointer(kernel: BatchKernel) -> str:
    """Returns the address of the operator's plumbing template, instantiated with its batch rule."""
    f = kernel.function
    rule = f"{f.cpp_namespace}::native::{kernel.rule}" if kernel.rule else _pointwise_rule_name(f)
    # The type is spelt out, since overloads can share a rule's name.
    signature = batch_rule_signature(f)
    rule_type = f"{signature.returns} (*)({', '.join(signature.types)})"
    return f"&{vmap.plumbing_name(f)}<{rule_type}, &{rule}>"


def _pointwise_rule(f: NativeFunction) -> str:
    """Returns a batch rule that moves each batch dimension to the front, and calls the operator once."""
    signature = batch_rule_signature(f)
    batch = signature.local("batch")
    statements = [f'torchgen_lib::batching::PointwiseBatch {batch}("{f.qualified_name}");']
    for a in f.func.tensors:
        statements.append(f"{batch}.add({_with_batch_dim(f, a.name)});")

    arguments = []
    for a in f.func.arguments:
        if has_batch_dim(a):
            aligned = signature.local(f"{a.name}_aligned")
            method = "target" if a.is_write else "input"
            statements.append(f"auto {aligned} = {batch}.{method}({_with_batch_dim(f, a.name)});")
            arguments.append(aligned)
        else:
            arguments.append(a.name)

    call = f"{operator_struct(f)}::call({', '.join(arguments)})"
    if signature.returns == "void":
        statements.append(f"{call};")
    else:
        results = signature.local("results")
        values = ", ".join(f"{result}, 0" for result in tuple_parts(results, len(f.func.returns)))
        statements.append(f"auto {results} = {call};")
        statements.append(f"return {{{values}}};")
    return function(signature.definition(_pointwise_rule_name(f)), statements)


def _with_batch_dim(f: NativeFunction, tensor: str) -> str:
    """Returns the two parameters by which a batch rule receives a tensor, such as `self, self_bdim`."""
    batch_dim = dispatcher_signature(f).local(f"{tensor}_bdim")
    return f"{tensor}, {batch_dim}"

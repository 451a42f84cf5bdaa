"""Meta kernels that take symbolic sizes."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.translate import options_of_out, translate
from torchgen_lib.emit.dispatch import SELF_IS_META
from torchgen_lib.emit.text import function, in_namespace, library_block, paragraphs, return_statement, tuple_parts
from torchgen_lib.library.model import PointwiseShape, WrittenShape
from torchgen_lib.model.dispatch import META
from torchgen_lib.model.operator import NativeFunction

_SAMPLING_KERNEL = "torch::CppFunction::makeFromBoxedFunction<&torchgen_lib::sampled_pointwise_results>()"


def definitions(kernels: Sequence[PointwiseShape | WrittenShape]) -> str:
    if not kernels:
        return ""
    namespace = kernels[0].function.namespace
    callables = {}
    parts = []
    for kernel in kernels:
        if isinstance(kernel, PointwiseShape) and not kernel.is_ufunc:
            callables[kernel.function] = _SAMPLING_KERNEL
        else:
            callables[kernel.function] = f"&{_name(kernel.function)}"
            parts.append(_definition(kernel))
    parts.append(library_block(namespace, META, callables))
    return in_namespace(namespace, in_namespace("", paragraphs(parts)))


def _name(f: NativeFunction) -> str:
    return f"wrapper_{META}_{f.func.name.identifier}"


def _definition(kernel: PointwiseShape | WrittenShape) -> str:
    statements = _pointwise(kernel) if isinstance(kernel, PointwiseShape) else _written(kernel)
    return function(dispatcher_signature(kernel.function).definition(_name(kernel.function)), statements)


def _pointwise(kernel: PointwiseShape) -> list[str]:
    func = kernel.function.func
    arguments = [
        f"/*integers_become_float=*/{str(kernel.integers_become_float).lower()}",
        *(a.name for a in func.tensors),
    ]
    return return_statement([f"torchgen_lib::pointwise_result({', '.join(arguments)})"] * len(func.returns))


def _written(kernel: WrittenShape) -> list[str]:
    f, functional, casts = kernel
    sig = dispatcher_signature(f)
    written = [a.name for a in f.func.mutations]
    statements = [SELF_IS_META] if f.func.name.inplace and f.func.returns else []
    if functional:
        result = sig.local("result")
        options = options_of_out(f.func.out[0], functional) if f.func.out else None
        arguments = translate(sig, dispatcher_signature(functional), options)
        statements.append(f"const auto {result} = {operator_struct(functional)}::call({arguments});")
        checks = (
            "check_castable_dtype" if casts else "check_same_dtype",
            "resize_out_helper" if f.func.out else "check_same_sizes",
        )
        for name, value in zip(written, tuple_parts(result, len(written)), strict=True):
            statements += [f"torchgen_lib::{check}({name}, {value});" for check in checks]
    return statements + return_statement(written[: len(f.func.returns)]) or ["// No shape changes."]

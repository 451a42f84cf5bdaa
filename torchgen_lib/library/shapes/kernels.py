"""The generated Meta kernels, which give an operator's results their shapes. They take symbolic sizes."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.translate import options_of_out, translate
from torchgen_lib.cpp.types import result_type
from torchgen_lib.emit.dispatch import SELF_IS_META
from torchgen_lib.emit.text import function, in_namespace, paragraphs, return_statement, tuple_parts
from torchgen_lib.library.described import cpp as described
from torchgen_lib.library.replaceable import replaceable_block
from torchgen_lib.library.shapes import kept
from torchgen_lib.library.shapes.model import DescribedShape, PointwiseShape, ShapeKernel, WrittenShape
from torchgen_lib.model.dispatch import META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Return
from torchgen_lib.model.types import TENSOR

_SAMPLING_KERNEL = "torch::CppFunction::makeFromBoxedFunction<&torchgen_lib::sampled_pointwise_results>()"


def headers(kernels: Sequence[ShapeKernel]) -> list[str]:
    """Returns the headers that the kernels need."""
    if all(isinstance(kernel, DescribedShape) for kernel in kernels):
        return []
    found = ["torchgen_lib/detail/derived_forms.h", *kept.headers(kernel.function for kernel in kernels)]
    if any(isinstance(kernel, PointwiseShape) for kernel in kernels):
        found.append("torchgen_lib/detail/shapes.h")
    if any(_is_sampled(kernel) for kernel in kernels):
        found.append("torchgen_lib/detail/sampled_shapes.h")
    return found


def definitions(kernels: Sequence[ShapeKernel]) -> str:
    """Returns the kernels and their registration."""
    if not kernels:
        return ""
    callables = {}
    parts = []
    for kernel in kernels:
        f = kernel.function
        if _is_sampled(kernel):
            callables[f] = _SAMPLING_KERNEL
            continue
        name = f"wrapper_{META}_{f.func.name.identifier}"
        callables[f] = f"&{name}"
        parts.append(function(dispatcher_signature(f).definition(name), _statements(kernel)))
    namespace = kernels[0].function.namespace
    parts.append(replaceable_block(namespace, META, callables))
    return in_namespace(namespace, in_namespace("", paragraphs(parts)))


def _is_sampled(kernel: ShapeKernel) -> bool:
    """True if the Meta kernel is the shared boxed one, which runs the real kernel on a sample. No code is generated."""
    return isinstance(kernel, PointwiseShape) and not kernel.is_ufunc


def _statements(kernel: ShapeKernel) -> list[str]:
    statements = described.check_inputs(kernel.function)
    if isinstance(kernel, DescribedShape):
        return statements + described.meta_statements(kernel.function)
    if isinstance(kernel, PointwiseShape):
        return statements + _ufunc_statements(kernel)
    return statements + _written_statements(kernel)


def _ufunc_statements(kernel: PointwiseShape) -> list[str]:
    func = kernel.function.func
    to_float = str(kernel.integers_become_float).lower()
    arguments = [f"/*integers_become_float=*/{to_float}"] + [a.name for a in func.tensors]
    result = f"torchgen_lib::pointwise_result({', '.join(arguments)})"
    return return_statement([result for _ in func.returns])


def _written_statements(kernel: WrittenShape) -> list[str]:
    f = kernel.function
    statements = kept.in_meta_kernel(f)
    if f.func.name.inplace and f.func.returns:
        statements.append(SELF_IS_META)
    if kernel.functional:
        statements += _fit_to_results(f, kernel.functional, casts=kernel.casts)
    statements += return_statement([_returned(f, result) for result in f.func.returns])
    if not statements:
        statements.append("// No shape changes.")
    return statements


def _returned(f: NativeFunction, result: Return) -> str:
    """Returns the C++ of a result that is a written argument, or is None."""
    if not result.is_write:
        return f"{result_type(result.type)}()"
    name = f.func.returned_argument(result).name
    if result.type == TENSOR:
        return name
    return f"torchgen_lib::as_result<{result_type(result.type)}>({name})"


def _fit_to_results(f: NativeFunction, functional: NativeFunction, *, casts: bool) -> list[str]:
    """Returns statements that call the functional form, and check or resize each written argument by its result."""
    signature = dispatcher_signature(f)
    result = signature.local("result")
    options = options_of_out(f.func.out[0], functional) if f.func.out else None
    arguments = translate(signature, dispatcher_signature(functional), options)
    statements = [f"const auto {result} = {operator_struct(functional)}::call({arguments});"]

    check_dtype = "check_castable_dtype" if casts else "check_same_dtype"
    fit_sizes = "resize_out_helper" if f.func.out else "check_same_sizes"
    written = f.func.mutations
    for argument, value in zip(written, tuple_parts(result, len(written)), strict=True):
        statements.append(f"torchgen_lib::{check_dtype}({argument.name}, {value});")
        statements.append(f"torchgen_lib::{fit_sizes}({argument.name}, {value});")
    return statements

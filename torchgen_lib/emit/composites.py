"""Kernels that compute one form of an operator by calling another.

The template supplies `clone_arg`, `resize_out_helper` and `copy_arg`, for tensors and for lists of them.
Only a library derives an in-place form, which needs `check_same_sizes` too.
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature, native_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.cpp.translate import options_of_out, translate
from torchgen_lib.emit.text import function, paragraphs, return_statement, schema_comment, tuple_parts
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.registration import DerivedKernel
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import TENSOR

_CONTIGUOUS_COPY = "clone(at::MemoryFormat::Contiguous)"
# A copy has no need of strides that allow the view. Functionalization, which changes strides, relies on that.
_VIEWS_OF_ANY_STRIDES = {(ATEN, "view"): "self.reshape_symint(size)"}


def definitions(kernels: Iterable[DerivedKernel]) -> str:
    return paragraphs(map(_definition, kernels))


def _definition(derived: DerivedKernel) -> str:
    f, kernel, target = derived
    sig = native_signature(f, kernel.supports_symint)
    body = _written_from_functional if f.func.mutations else _functional_from_mutating if f.generated else _copy_of_view
    return f"{schema_comment(f)}\n{function(f'TORCH_API {sig.definition(kernel.kernel)}', body(f, target, sig))}"


def _call(target: NativeFunction, sig: Signature, given: dict[str, str] | None = None) -> str:
    return f"{operator_struct(target)}::call({translate(sig, dispatcher_signature(target), given)})"


def _functional_from_mutating(f: NativeFunction, target: NativeFunction, sig: Signature) -> list[str]:
    written = [a for a in target.func.arguments if a.is_write]
    clones = {a.name: sig.local(f"{a.name}_clone") for a in written}
    statements = [f"auto {clones[a.name]} = {_clone(a)};" for a in written]
    call = _call(target, sig, clones)
    if target.func.name.inplace or not target.func.returns:
        statements.append(f"{call};")
        values = [clones["self"] for _ in target.func.returns]
    else:
        result = sig.local("result")
        statements.append(f"auto {result} = {call};")
        values = tuple_parts(result, len(target.func.returns))
    return statements + return_statement(values + [clones[a.name] for a in target.func.unreturned_mutations])


def _clone(argument: Argument) -> str:
    name = argument.name
    if argument.type.is_optional:
        return f"{name}.has_value() && {name}->defined() ? std::make_optional(clone_arg(*{name})) : std::nullopt"
    return f"clone_arg({name})"


def _written_from_functional(f: NativeFunction, target: NativeFunction, sig: Signature) -> list[str]:
    func = f.func
    result = sig.local("result")
    options = options_of_out(func.out[0], target) if func.out else None
    statements = [f"const auto {result} = {_call(target, sig, options)};"]
    for argument, value in zip(func.mutations, tuple_parts(result, len(target.func.returns)), strict=True):
        if argument in func.out:
            statements.append(f"resize_out_helper({argument.name}, {value});")
        elif func.name.inplace:
            statements.append(f"check_same_sizes({argument.name}, {value});")
        if argument.type.is_optional:
            statements.append(f"if ({value}.has_value()) copy_arg(*{argument.name}, *{value});")
        else:
            statements.append(f"copy_arg({argument.name}, {value});")
    return statements + return_statement([a.name for a in func.mutations[: len(func.returns)]])


def _copy_of_view(f: NativeFunction, view: NativeFunction, sig: Signature) -> list[str]:
    call = _VIEWS_OF_ANY_STRIDES.get((view.namespace, str(view.func.name))) or _call(view, sig)
    if [r.type for r in f.func.returns] == [TENSOR]:
        return [f"return {call}.{_CONTIGUOUS_COPY};"]
    parts, part = sig.local("parts"), sig.local("part")
    return [
        f"auto {parts} = {call};",
        f"for (auto& {part} : {parts}) {{",
        f"  {part} = {part}.{_CONTIGUOUS_COPY};",
        "}",
        f"return {parts};",
    ]

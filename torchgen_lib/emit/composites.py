"""The kernels that compute one form of an operator by calling another form, such as out= from functional.

The file that holds them must define `clone_arg`, `resize_out_helper` and `copy_arg`, for tensors and for lists of
tensors. A derived in-place form, which only a library can have, also needs `check_same_sizes`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from torchgen_lib.cpp.conventions import dispatcher_signature, native_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.cpp.translate import options_of_out, translate
from torchgen_lib.cpp.types import result_types
from torchgen_lib.emit.text import function, paragraphs, return_statement, schema_comment, tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.functionalization import has_aten_forms
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.registration import DerivedKernel
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import TENSOR

_CONTIGUOUS_COPY = "clone(at::MemoryFormat::Contiguous)"
# `view` refuses some strides, but `view_copy` must accept all, because functionalization changes strides.
_CALLS_IN_PLACE_OF_VIEWS = {(ATEN, "view"): "self.reshape_symint(size)"}


def definitions(kernels: Iterable[DerivedKernel]) -> str:
    """Returns the definition of each kernel."""
    return paragraphs([_definition(kernel) for kernel in kernels])


def _definition(derived: DerivedKernel) -> str:
    f = derived.function
    sig = native_signature(f, derived.kernel.supports_symint)
    if f.func.mutations:
        statements = _mutating_from_functional(f, derived.target, sig)
    elif f.generated and has_aten_forms(derived.target):
        statements = _functional_from_mutating(derived.target, sig)
    elif f.generated:
        statements = _functional_from_any_mutating(f, derived.target, sig)
    else:
        statements = _copy_from_view(f, derived.target, sig)
    head = f"TORCH_API {sig.definition(derived.kernel.kernel)}"
    return f"{schema_comment(f)}\n{function(head, statements)}"


def _call(target: NativeFunction, sig: Signature, given: Mapping[str, str] | None = None) -> str:
    """Returns a call of `target` from a function with the signature `sig`. `given` is as for `translate`."""
    return f"{operator_struct(target)}::call({translate(sig, dispatcher_signature(target), given)})"


def _functional_from_mutating(mutating: NativeFunction, sig: Signature) -> list[str]:
    """Returns statements that clone the written arguments, call the mutating form on the clones, and return them."""
    statements = []
    clones = {}
    for argument in mutating.func.arguments:
        if argument.is_write:
            clones[argument.name] = sig.local(f"{argument.name}_clone")
            statements.append(f"auto {clones[argument.name]} = {_clone(argument)};")

    call = _call(mutating, sig, clones)
    if not mutating.func.returns:
        statements.append(f"{call};")
        returned = []
    elif mutating.func.name.inplace:
        statements.append(f"{call};")
        returned = [clones["self"] for _ in mutating.func.returns]
    else:
        result = sig.local("result")
        statements.append(f"auto {result} = {call};")
        returned = tuple_parts(result, len(mutating.func.returns))
    returned += [clones[a.name] for a in mutating.func.unreturned_mutations]
    return statements + return_statement(returned)


def _functional_from_any_mutating(f: NativeFunction, mutating: NativeFunction, sig: Signature) -> list[str]:
    """Does the same for a library's operator whose types or results ATen's operators cannot have."""
    func = mutating.func
    clones = {a.name: sig.local(f"{a.name}_clone") for a in func.mutations}
    statements = [f"auto {clone} = torchgen_lib::clone_tensors({name});" for name, clone in clones.items()]
    call = _call(mutating, sig, clones)
    values = []
    if func.returns_nothing or not func.new_results:
        statements.append(f"{call};")
    else:
        result = sig.local("result")
        statements.append(f"auto {result} = {call};")
        for declared, value in zip(func.returns, tuple_parts(result, len(func.returns)), strict=True):
            if not declared.is_write:
                values.append(value)
            elif declared in func.new_results:
                clone = clones[func.returned_argument(declared).name]
                values.append(f'torchgen_lib::copy_of_written_result("{mutating.qualified_name}", {value}, {clone})')
    values += clones.values()
    typed_values = zip(result_types(f.func.returns), values, strict=True)
    return statements + return_statement([f"torchgen_lib::as_result<{type}>({value})" for type, value in typed_values])


def _clone(argument: Argument) -> str:
    name = argument.name
    if argument.type.is_optional:
        return f"{name}.has_value() && {name}->defined() ? std::make_optional(clone_arg(*{name})) : std::nullopt"
    return f"clone_arg({name})"


def _mutating_from_functional(f: NativeFunction, functional: NativeFunction, sig: Signature) -> list[str]:
    """Returns statements that call the functional form, and copy its results into the written arguments."""
    func = f.func
    result = sig.local("result")
    options = options_of_out(func.out[0], functional) if func.out else None
    statements = [f"const auto {result} = {_call(functional, sig, options)};"]
    values = tuple_parts(result, len(functional.func.returns))
    for argument, value in zip(func.mutations, values, strict=True):
        if argument in func.out:
            statements.append(f"resize_out_helper({argument.name}, {value});")
        elif func.name.inplace:
            statements.append(f"check_same_sizes({argument.name}, {value});")
        if argument.type.is_optional:
            statements.append(f"if ({value}.has_value()) copy_arg(*{argument.name}, *{value});")
        else:
            statements.append(f"copy_arg({argument.name}, {value});")
    returned = func.mutations[: len(func.returns)]
    return statements + return_statement([a.name for a in returned])


def _copy_from_view(f: NativeFunction, view: NativeFunction, sig: Signature) -> list[str]:
    """Returns the statements of a `_copy` operator, which calls the view and clones each tensor that it gives."""
    call = _CALLS_IN_PLACE_OF_VIEWS.get((view.namespace, str(view.func.name)))
    if call is None:
        call = _call(view, sig)
    if [r.type for r in f.func.returns] == [TENSOR]:
        return [f"return {call}.{_CONTIGUOUS_COPY};"]

    parts = sig.local("parts")
    part = sig.local("part")
    out = Writer()
    out.line(f"auto {parts} = {call};")
    with out.block(f"for (auto& {part} : {parts})"):
        out.line(f"{part} = {part}.{_CONTIGUOUS_COPY};")
    out.line(f"return {parts};")
    return out.lines

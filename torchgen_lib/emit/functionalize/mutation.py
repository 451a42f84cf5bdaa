"""The Functionalize kernel of an in-place, out= or mutable operator.

It calls the functional form, and records the results as the new values of the written arguments.
"""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.translate import options_of_out
from torchgen_lib.emit.functionalize.arguments import (
    IMPL,
    call_with,
    skip_functionalization,
    write_conversions,
    write_meta_call,
)
from torchgen_lib.emit.text import return_statement, tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.aten_exceptions import ACCUMULATE_IN_OUT_DTYPE, KEEP_OUT_STRIDES
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import NativeFunction


def statements(kernel: MutationKernel) -> list[str]:
    """Returns the body of the kernel."""
    f = kernel.function
    out = Writer()
    if f.func.name.inplace and not _takes_storage(f):
        # The functional form accepts shapes and dtypes that the in-place form must refuse.
        with out.block("if (!disable_meta_reference())"):
            write_meta_call(out, f)

    values = write_conversions(out, f, "current_value", "_value")
    can_record_writes = " && ".join([f"records_writes({a.name})" for a in f.func.mutations])
    with out.block(f"if (!({can_record_writes}))"):
        _write_plain_call(out, f, values)
    _write_functional_call(out, kernel, values)
    return out.lines


def _takes_storage(f: NativeFunction) -> bool:
    return "Storage" in [a.type.base for a in f.func.inputs]


def _returned_arguments(f: NativeFunction) -> list[str]:
    """Returns the names of the written arguments that the operator returns."""
    return [a.name for a in f.func.returned_mutations]


def _write_plain_call(out: Writer, f: NativeFunction, values: Mapping[str, str]) -> None:
    """Writes the case where a written argument is not a functional tensor. The operator then runs as it is."""
    read_only = [a.name for a in f.func.tensors if not a.is_write]
    if read_only:
        out.line(f"check_plain_write({', '.join(read_only)});")
    out.line(skip_functionalization(f))
    returned = _returned_arguments(f)
    if returned:
        out.line(f"{call_with(f, values)};")
        out.extend(return_statement(returned))
    else:
        out.line(f"return {call_with(f, values)};")


def _write_functional_call(out: Writer, kernel: MutationKernel, values: Mapping[str, str]) -> None:
    """Writes the usual case, which calls the functional form on the `values` of the tensors."""
    f = kernel.function
    functional = kernel.functional
    result = dispatcher_signature(f).local("result")
    arguments = {**values, **_arguments_taken_from_out(kernel, values)}
    out.line(f"{dispatcher_signature(functional).returns} {result};")
    with out.block():
        out.line(skip_functionalization(f))
        out.line(f"{result} = {call_with(functional, arguments)};")
        if (f.namespace, str(f.func.name)) in KEEP_OUT_STRIDES:
            _write_restride(out, result, values[f.func.out[0].name])

    # The functional form returns the operator's new results, and then the new value of each written argument.
    parts = tuple_parts(result, len(functional.func.returns))
    new_count = len(parts) - len(f.func.mutations)
    for argument, new_value in zip(f.func.mutations, parts[new_count:], strict=True):
        out.line(f"record_write({argument.name}, {new_value});")

    returned = _returned_arguments(f)
    if not returned:
        for declared, part in zip(f.func.returns[:new_count], parts[:new_count], strict=True):
            returned.append(f"{IMPL}::to_functional_tensor({part})" if declared.type.is_tensor_like else part)
    out.extend(return_statement(returned))


def _arguments_taken_from_out(kernel: MutationKernel, values: Mapping[str, str]) -> dict[str, str]:
    """Returns the arguments of the functional form, such as `dtype`, that the out= form reads from its `out` tensor."""
    f = kernel.function
    if not f.func.out:
        return {}
    first_out = f.func.out[0]
    out_value = values[first_out.name]
    arguments = options_of_out(first_out._replace(name=out_value), kernel.functional)
    if (f.namespace, str(f.func.name)) in ACCUMULATE_IN_OUT_DTYPE:
        arguments["dtype"] = f"dtype.value_or({out_value}.scalar_type())"
    return arguments


def _write_restride(out: Writer, result: str, out_value: str) -> None:
    """Writes a statement that gives `result` the strides of `out_value` if the sizes agree, else contiguous ones."""
    same_sizes = f"TORCH_GUARD_OR_FALSE(c10::sym_equals({out_value}.sym_sizes(), {result}.sym_sizes()))"
    same_strides = f"TORCH_GUARD_OR_FALSE(c10::sym_equals({out_value}.sym_strides(), {result}.sym_strides()))"
    out.line(f"{result} = {same_sizes}")
    out.line(f"    ? ({same_strides} ? {result} : at::_ops::copy::call({out_value}, {result}, false))")
    out.line(f"    : {result}.contiguous();")

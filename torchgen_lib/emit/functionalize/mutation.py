"""The kernel of an in-place, out= or mutable operator."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.translate import options_of_out
from torchgen_lib.emit.functionalize.arguments import (
    IMPL,
    Converted,
    below_functionalization,
    convert_tensors,
    on_meta_tensors,
)
from torchgen_lib.emit.text import block, return_statement, tuple_parts
from torchgen_lib.model.aten_exceptions import ACCUMULATE_IN_OUT_DTYPE, KEEP_OUT_STRIDES
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import NativeFunction


def statements(kernel: MutationKernel) -> list[str]:
    f = kernel.function
    values = convert_tensors(f, "current_value", "_value")
    recordable = " && ".join([f"records_writes({a.name})" for a in f.func.mutations])
    return [
        *_inplace_checks(f),
        *values.statements,
        *block(f"if (!({recordable}))", _plain_call(f, values)),
        *_functional_call(kernel, values),
    ]


def _inplace_checks(f: NativeFunction) -> list[str]:
    """The functional form accepts shapes and dtypes that the in-place one must refuse."""
    if not f.func.name.inplace or "Storage" in [a.type.base for a in f.func.inputs]:
        return []
    return block("if (!disable_meta_reference())", on_meta_tensors(f))


def _written_returns(f: NativeFunction) -> list[str]:
    return [a.name for a in f.func.mutations[: sum([r.is_write for r in f.func.returns])]]


def _plain_call(f: NativeFunction, values: Converted) -> list[str]:
    inputs = ", ".join([a.name for a in f.func.inputs if a.type.base == "Tensor" and not a.is_write])
    written = _written_returns(f)
    call = [f"{values.call(f)};", *return_statement(written)] if written else [f"return {values.call(f)};"]
    return [*([f"check_plain_write({inputs});"] if inputs else []), *below_functionalization(f, *call)]


def _functional_call(kernel: MutationKernel, values: Converted) -> list[str]:
    f, functional = kernel
    result = dispatcher_signature(f).local("result")
    call = [f"{result} = {_with_options(kernel, values).call(functional)};", *_restride(f, values, result)]
    parts = tuple_parts(result, len(functional.func.returns))
    new = len(parts) - len(f.func.mutations)
    returned = [
        f"{IMPL}::to_functional_tensor({part})" if r.type.is_tensor_like else part
        for r, part in zip(f.func.returns[:new], parts[:new], strict=True)
    ]
    return [
        f"{dispatcher_signature(functional).returns} {result};",
        *block("", below_functionalization(f, *call)),
        *[f"record_write({a.name}, {part});" for a, part in zip(f.func.mutations, parts[new:], strict=True)],
        *return_statement(_written_returns(f) or returned),
    ]


def _with_options(kernel: MutationKernel, values: Converted) -> Converted:
    """Adds what the functional form takes as an argument and the out= form from `out`."""
    f, functional = kernel
    if not f.func.out:
        return values
    out = f.func.out[0]._replace(name=values.names[f.func.out[0].name])
    options = options_of_out(out, functional)
    if (f.namespace, str(f.func.name)) in ACCUMULATE_IN_OUT_DTYPE:
        options["dtype"] = f"dtype.value_or({out.name}.scalar_type())"
    return Converted([], {**values.names, **options})


def _restride(f: NativeFunction, values: Converted, result: str) -> list[str]:
    if (f.namespace, str(f.func.name)) not in KEEP_OUT_STRIDES:
        return []
    out = values.names[f.func.out[0].name]
    same_sizes, same_strides = (
        f"TORCH_GUARD_OR_FALSE(c10::sym_equals({out}.sym_{what}(), {result}.sym_{what}()))"
        for what in ("sizes", "strides")
    )
    copy = f"{same_strides} ? {result} : at::_ops::copy::call({out}, {result}, false)"
    return [f"{result} = {same_sizes}", f"    ? ({copy})", f"    : {result}.contiguous();"]

"""The Functionalize kernel of a view operator.

It computes the view, or a copy in its place, and attaches a `ViewMeta` that records how the view was made.
"""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.emit.functionalize.arguments import (
    IMPL,
    call_with,
    skip_functionalization,
    write_conversions,
    write_meta_call,
)
from torchgen_lib.emit.functionalize.view_meta import class_name, has_many_outputs
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.functionalization import ViewKernel
from torchgen_lib.model.operator import NativeFunction


def statements(kernel: ViewKernel) -> list[str]:
    """Returns the body of the kernel."""
    f = kernel.function
    sig = dispatcher_signature(f)
    base = sig.names[0]
    reapply_views = sig.local("reapply_views")
    record = sig.local("record")
    restride = sig.local("restride")
    expected = sig.local("expected")
    result_type = dispatcher_signature(kernel.view_copy).returns
    out = Writer()

    # The base is not synced: a view does not read its base's values, and is brought up to date when it is read.
    values = write_conversions(out, f, "unwrap", "_value")
    call_view = call_with(f, values)
    with out.block(f"if (!{IMPL}::isFunctionalTensor({base}))"):
        out.line(skip_functionalization(f))
        if f.func.name.inplace:
            out.line(f"{call_view};")
            out.line(f"return {base};")
        else:
            out.line(f"return {call_view};")

    out.line(f"const bool {reapply_views} = {IMPL}::getFunctionalizationReapplyViewsTLS();")
    out.line(f"const auto {record} = {_new_view_meta(f, reapply_views)};")

    # Lazy backends do not track strides, so the result takes those of the same call on meta tensors.
    out.line(f"const bool {restride} = needs_meta_strides({base});")
    out.line(f"{result_type} {expected};")
    with out.block(f"if ({restride})"):
        write_meta_call(out, f, result=expected)

    if f.func.name.inplace:
        result = base
        out.line(f"{IMPL}::mutate_view_meta({base}, {record});")
    else:
        result = sig.local("result")
        out.line(f"{result_type} {result};")
        with out.block():
            out.line(skip_functionalization(f))
            out.line(f"{result} = {reapply_views} ? {call_view} : {call_with(kernel.view_copy, values)};")
        out.line(f"{result} = {IMPL}::create_functional_tensor_with_view_meta({result}, {base}, {record});")

    with out.block(f"if ({restride})"):
        out.line(f"{IMPL}::set_sizes_strides_offset({result}, {expected});")
    out.line(f"return {result};")
    return out.lines


def _new_view_meta(f: NativeFunction, reapply_views: str) -> str:
    """Returns the expression that records this call. Its arguments follow the constructor in `view_meta.py`."""
    arguments = [_has_symbolic_inputs(f)]
    if has_many_outputs(f):
        arguments.append("0")  # PyTorch calls `to_out_index` to get the record of each other output.
    arguments.append(reapply_views)
    arguments.append(f"inverse_mode({reapply_views})")
    arguments += dispatcher_signature(f).names[1:]
    return f"std::make_shared<{class_name(f)}>({', '.join(arguments)})"


def _has_symbolic_inputs(f: NativeFunction) -> str:
    """Returns the C++ condition that one of the call's SymInts is symbolic."""
    conditions = []
    for argument in f.func.arguments:
        if argument.type.base != "SymInt":
            continue
        if argument.type.is_optional:
            conditions.append(f"({argument.name}.has_value() && is_symbolic(*{argument.name}))")
        else:
            conditions.append(f"is_symbolic({argument.name})")
    return " || ".join(conditions) if conditions else "false"

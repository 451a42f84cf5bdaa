"""The kernel of a view operator."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.emit.functionalize.arguments import IMPL, below_functionalization, convert_tensors, on_meta_tensors
from torchgen_lib.emit.functionalize.view_meta import class_name, has_many_outputs
from torchgen_lib.emit.text import block
from torchgen_lib.model.functionalization import ViewKernel
from torchgen_lib.model.operator import NativeFunction


def statements(kernel: ViewKernel) -> list[str]:
    f = kernel.function
    sig = dispatcher_signature(f)
    base = sig.names[0]
    inplace = f.func.name.inplace
    reapply, record, expected, restride, result = map(
        sig.local, ("reapply_views", "record", "expected", "restride", "result")
    )
    # No sync: a view does not read its base's values, and is brought up to date when it is read.
    values = convert_tensors(f, "unwrap", "_value")
    plain = [f"{values.call(f)};", f"return {base};"] if inplace else [f"return {values.call(f)};"]
    result_type = dispatcher_signature(kernel.view_copy).returns
    if inplace:
        result = base
        apply = [f"{IMPL}::mutate_view_meta({base}, {record});"]
    else:
        call = f"{result} = {reapply} ? {values.call(f)} : {values.call(kernel.view_copy)};"
        wrap = f"{result} = {IMPL}::create_functional_tensor_with_view_meta({result}, {base}, {record});"
        apply = [f"{result_type} {result};", *block("", below_functionalization(f, call)), wrap]
    return [
        *values.statements,
        *block(f"if (!{IMPL}::isFunctionalTensor({base}))", below_functionalization(f, *plain)),
        f"const bool {reapply} = {IMPL}::getFunctionalizationReapplyViewsTLS();",
        f"const auto {record} = {_new_record(f, reapply)};",
        f"const bool {restride} = needs_meta_strides({base});",
        f"{result_type} {expected};",
        *block(f"if ({restride})", on_meta_tensors(f, f"{expected} = ")),
        *apply,
        *block(f"if ({restride})", [f"{IMPL}::set_sizes_strides_offset({result}, {expected});"]),
        f"return {result};",
    ]


def _new_record(f: NativeFunction, reapply: str) -> str:
    symbolic = [
        f"({a.name}.has_value() && is_symbolic(*{a.name}))" if a.type.is_optional else f"is_symbolic({a.name})"
        for a in f.func.arguments
        if a.type.base == "SymInt"
    ]
    arguments = [" || ".join(symbolic) or "false", *["0"] * has_many_outputs(f), reapply, f"inverse_mode({reapply})"]
    return f"std::make_shared<{class_name(f)}>({', '.join(arguments + dispatcher_signature(f).names[1:])})"

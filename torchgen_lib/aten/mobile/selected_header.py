"""Generates `selected_mobile_ops.h`, from which a build with `TEMPLATE_SELECTIVE_BUILD` knows what to compile."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.aten.mobile.load import Kept, Traced
from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, in_namespace, paragraphs
from torchgen_lib.emit.writer import Writer

NAME = "selected_mobile_ops.h"


@writes_text()
def header(task: Task[Kept]) -> str:
    """Returns the lists and the function that PyTorch's headers ask. A list that is not defined allows everything."""
    operators, traced = task.content
    macros = []
    if operators is not None:
        macros.append(_list_macro("TORCH_OPERATOR_WHITELIST", operators))
    if traced is not None:
        macros.append(_list_macro("TORCH_CUSTOM_CLASS_ALLOWLIST", traced.custom_classes))
        macros.append(_list_macro("TORCH_BUILD_FEATURE_ALLOWLIST", traced.build_features))
    body = paragraphs(["\n".join(macros), in_namespace("at", _dtype_function(traced))])
    return file_text(task.path, ["c10/core/ScalarType.h", "string_view"], (), body)


def _list_macro(name: str, items: Iterable[str]) -> str:
    return f"#define {name} {';'.join(sorted(items))};"


def _dtype_function(traced: Traced | None) -> str:
    parameters = "[[maybe_unused]] const char* kernel, [[maybe_unused]] at::ScalarType dtype"
    out = Writer()
    with out.block(f"inline constexpr bool should_include_kernel_dtype({parameters})"):
        if traced is None:
            out.line("return true;")
        else:
            for kernel, dtypes in sorted(traced.dtypes_by_kernel.items()):
                with out.block(f"if (std::string_view(kernel) == {string_literal(kernel)})"):
                    is_kept = " || ".join(f"dtype == at::ScalarType::{dtype}" for dtype in sorted(dtypes))
                    out.line(f"return {is_kept or 'false'};")
            out.line("return false;")
    return out.text()

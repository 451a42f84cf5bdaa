"""Writes `selected_op_variants.h`, which tells a kernel's switch over dtypes, at compile time, which cases to keep."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text
from torchgen_lib.emit.writer import Writer


class SelectedDtypes(NamedTuple):
    """The dtypes that the kernels keep, as values of `ScalarType`."""

    by_operator: Mapping[str, Sequence[int]]
    """The dtypes of each operator whose calls are all known. The key is as in `add.out` or `myops::scale.out`."""
    otherwise: Sequence[int]
    """The dtypes of every other operator. If empty, those keep all dtypes."""


@writes_text()
def selected_dtypes_header(task: Task[SelectedDtypes]) -> str:
    """Returns the definition of `should_include_kernel_dtype`."""
    parameters = "const char* operator_name, executorch::aten::ScalarType scalar_type"
    out = Writer()
    with out.block(f"inline constexpr bool should_include_kernel_dtype({parameters})"):
        out.line("[[maybe_unused]] const std::string_view name = operator_name;")
        out.line("[[maybe_unused]] const int code = static_cast<int>(scalar_type);")
        for name, codes in task.content.by_operator.items():
            out.line(f'if (name == "{name}") return {_is_one_of(codes)};')
        out.line(f"return {_is_one_of(task.content.otherwise)};")
    return file_text(task.path, task.includes, [], out.text())


def _is_one_of(codes: Sequence[int]) -> str:
    if not codes:
        return "true"
    return " || ".join(f"code == {code}" for code in codes)

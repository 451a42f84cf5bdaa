"""The statements that define operators' schemas in a `TORCH_LIBRARY` block."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.model.operator import NativeFunction


def definitions(functions: Sequence[NativeFunction]) -> list[str]:
    """Returns lines that define the tag lists, and then each schema: `m.def("relu(...) -> Tensor", tags_0);`."""
    # Operators with the same tags share a vector. A few dozen vectors compile much faster than one for each operator.
    distinct_tags = sorted({f.tags for f in functions if f.tags})
    variable_of = {tags: f"tags_{number}" for number, tags in enumerate(distinct_tags)}

    lines = []
    for tags, variable in variable_of.items():
        items = ", ".join(f"at::Tag::{tag}" for tag in tags)
        lines.append(f"const std::vector<at::Tag> {variable} = {{{items}}};")
    for f in functions:
        tags_argument = variable_of[f.tags] if f.tags else "{}"
        lines.append(f"m.def({string_literal(f.func.text)}, {tags_argument});")
    return lines

"""The statements that define schemas in a `TORCH_LIBRARY` block."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.model.operator import NativeFunction


def definitions(functions: Sequence[NativeFunction]) -> list[str]:
    # A few dozen vectors compile much faster than one for each operator.
    variables = {tags: f"tags_{i}" for i, tags in enumerate(sorted({f.tags for f in functions if f.tags}))}
    lines = [
        f"const std::vector<at::Tag> {variable} = {{{', '.join(f'at::Tag::{tag}' for tag in tags)}}};"
        for tags, variable in variables.items()
    ]
    return lines + [f"m.def({string_literal(str(f.func))}, {variables.get(f.tags, '{}')});" for f in functions]

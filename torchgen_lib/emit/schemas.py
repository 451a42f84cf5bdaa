"""The statements that define operators' schemas in a `TORCH_LIBRARY` block."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.model.operator import NativeFunction


def definitions(functions: Sequence[NativeFunction], *, keeps_effects: bool = False) -> list[str]:
    """Returns lines that define the tag lists, and then each schema: `m.def("relu(...) -> Tensor", tags_0);`.

    With `keeps_effects`, TorchScript does not drop the calls of an operator that returns and writes nothing.
    """
    # Operators with the same tags share a vector. A few dozen vectors compile much faster than one for each operator.
    distinct_tags = sorted({f.tags for f in functions if f.tags})
    variable_of = {tags: f"tags_{number}" for number, tags in enumerate(distinct_tags)}

    lines = []
    for tags, variable in variable_of.items():
        items = ", ".join(f"at::Tag::{tag}" for tag in tags)
        lines.append(f"const std::vector<at::Tag> {variable} = {{{items}}};")
    for f in functions:
        tags_argument = variable_of[f.tags] if f.tags else "{}"
        lines.append(f"m.def({_schema(f, keeps_effects)}, {tags_argument});")
    return lines


def _schema(f: NativeFunction, keeps_effects: bool) -> str:
    func = f.func
    text = string_literal(func.text)
    if not keeps_effects or not func.returns_nothing or func.has_annotations:
        return text
    # PyTorch takes this kind only for a schema without annotations.
    return f"torch::schema({text}, c10::AliasAnalysisKind::CONSERVATIVE)"

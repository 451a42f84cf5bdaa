"""`annotated_fn_args.py`: the required arguments of each function, from which PyTorch's tests make up calls."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from torchgen_lib.aten_bindings.exceptions import KEYWORDS_NOT_ANNOTATED
from torchgen_lib.aten_bindings.layout import SUBMODULES, TENSOR, TORCH
from torchgen_lib.aten_bindings.model import namespaces_of
from torchgen_lib.aten_bindings.signatures import type_name
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.versions import TorchVersion

# PyTorch's tests do not cover `torch.nested` and `torch.sparse`.
_NAMESPACES = (TORCH, *(SUBMODULES[name] for name in ("nn", "linalg", "special", "fft")), TENSOR)


class Annotated(NamedTuple):
    """The operators that have a binding, in the order of their file."""

    functions: Sequence[NativeFunction]
    version: TorchVersion


@fills_template("annotated_fn_args.py.in", reads=("variants", "python_module", "tags"))
def annotated_arguments(task: Task[Annotated]) -> Placeholders:
    """Writes one item of a dict for each function. It describes the overload that is declared last."""
    functions, version = task.content
    last_overloads: dict[str, dict[str, NativeFunction]] = {namespace.owner: {} for namespace in _NAMESPACES}
    for f in functions:
        for namespace in namespaces_of(f):
            if namespace.owner in last_overloads:
                last_overloads[namespace.owner][f.func.name.name] = f

    lines = []
    for owner, by_name in last_overloads.items():
        for name, f in by_name.items():
            lines.append(f"    {owner}.{name}: [{', '.join(_descriptions(f, version.string_type))}],")
    return {"annotated_args": lines}


def _descriptions(f: NativeFunction, string_type: str) -> list[str]:
    descriptions = [_description(a, False, string_type) for a in f.func.positional if a.default is None]
    if f.func.name.name not in KEYWORDS_NOT_ANNOTATED:
        descriptions += [_description(a, True, string_type) for a in f.func.keyword_only if a.default is None]
    return descriptions


@cache
def _description(argument: Argument, is_keyword_only: bool, string_type: str) -> str:
    """Returns the text of the dict that describes one argument."""
    description: dict[str, object] = {
        "is_kwarg_only": str(is_keyword_only),
        "name": argument.name,
        "simple_type": type_name(argument.type, string_type, with_size=False),
    }
    required = argument.type.elem if argument.type.is_optional else argument.type
    if required and required.size:
        description["size"] = required.size
    return repr(description)

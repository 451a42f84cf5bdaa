"""Writes `CheckSelection.cpp`, a program that asks the runtime's registry for each operator of a selection."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.executorch.model import DEFAULT_KEY
from torchgen_lib.support.file_manager import generated_comment
from torchgen_lib.support.own_templates import own_template


class WantedKernel(NamedTuple):
    """A kernel that the registry must have."""

    place: str
    """Where the selection names the operator, as `file:line:column`."""
    operator_name: str
    any_overload: bool
    """True if a kernel of any overload with this name will do."""
    key: str


class SelectionCheck(NamedTuple):
    """What the program does: it calls the registration functions, and then looks for the kernels."""

    registration_functions: Sequence[str]
    kernels: Sequence[WantedKernel]


@writes_text()
def selection_check_source(task: Task[SelectionCheck]) -> str:
    """Returns the program. Its logic is in `templates/executorch/CheckSelection.cpp`."""
    functions = task.content.registration_functions
    placeholders = {
        "generated_comment": generated_comment("YAML"),
        "declarations": [f"::executorch::runtime::Error {name}();" for name in functions],
        "rows": [_row(kernel) for kernel in task.content.kernels],
        "registrations": [f'passes &= succeeded(torch::executor::{name}(), "{name}");' for name in functions],
    }
    return own_template("executorch/CheckSelection.cpp").substitute(placeholders)


def _row(kernel: WantedKernel) -> str:
    any_overload = "true" if kernel.any_overload else "false"
    key = "nullptr" if kernel.key == DEFAULT_KEY else f'"{kernel.key}"'
    return f'{{{string_literal(kernel.place)}, "{kernel.operator_name}", {any_overload}, {key}}},'

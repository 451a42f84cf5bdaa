"""`CheckSelection.cpp`: a program that asks the runtime's registry for each operator of a selection."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.executorch.model import DEFAULT_KEY
from torchgen_lib.model.selection import Selection
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location
from torchgen_lib.support.file_manager import generated_comment
from torchgen_lib.support.own_templates import own_template

FILE = "CheckSelection.cpp"


def check_program(selections: Sequence[Selection], registration_functions: Sequence[str]) -> str:
    """Raises `InputError` if the selections name no operator, since that program could not fail."""
    rows = [row for selection in selections for row in _rows(selection)]
    if not rows:
        message = "the selection names no operator that a program calls, so there is nothing to check"
        raise InputError(Diagnostic(Location(FILE, 0), message))
    return own_template(f"executorch/{FILE}").substitute(
        {
            "generated_comment": generated_comment("YAML"),
            "declarations": [f"::executorch::runtime::Error {name}();" for name in registration_functions],
            "rows": list(dict.fromkeys(rows)),
            "registrations": [
                f'passes &= succeeded(torch::executor::{name}(), "{name}");' for name in registration_functions
            ],
        }
    )


def _rows(selection: Selection) -> Iterator[str]:
    for written in selection.written:
        name = written.text.removesuffix(".default")
        if name in selection.only_called_by_others:
            continue
        any_overload = written.has_all_overloads and "." not in written.text
        head = f'{string_literal(str(written.place))}, "{name}", {str(any_overload).lower()}'
        for key in selection.kernel_keys.get(name) or [DEFAULT_KEY]:
            wanted_key = "nullptr" if key == DEFAULT_KEY else f'"{key}"'
            yield f"{{{head}, {wanted_key}}},"

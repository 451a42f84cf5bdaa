"""Writes the C++ that keeps the derivative of a CompositeImplicitAutograd operator for which the backend has a kernel.

The logic is in `templates/backend/composites.inc`. This module writes the calls of it.
"""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.backend.model import AutogradChoice
from torchgen_lib.support.own_templates import own_template

HEADERS = ("ATen/core/LegacyTypeDispatch.h", "ATen/core/dispatch/Dispatcher.h", "c10/core/GradMode.h")
"""The headers that `support_code` needs."""


def support_code() -> str:
    """Returns the definitions of the C++ namespace `composites`."""
    return own_template("backend/composites.inc").pattern.rstrip()


def tracked(pointer: str) -> str:
    """Returns the C++ to register for the wrapper at `pointer`, so that autograd learns of its writes and views."""
    return f"torch::CppFunction::makeFromBoxedFunction<&composites::tracked<{pointer}>>()"


def registrations_by_key(choices: Sequence[AutogradChoice]) -> dict[str, list[str]]:
    """Returns the statements that register each `AutogradChoice`, by autograd key. They use a `torch::Library m`."""
    statements: dict[str, list[str]] = {}
    for choice in choices:
        uses_formula = "true" if choice.uses_atens_formula else "false"
        arguments = f'm, c10::DispatchKey::{choice.autograd_key}, "{choice.function.func.name}"'
        statement = f"composites::register_choice<{uses_formula}>({arguments});"
        statements.setdefault(choice.autograd_key, []).append(statement)
    return statements

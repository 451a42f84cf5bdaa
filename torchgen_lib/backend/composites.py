"""Keeps the derivative of a CompositeImplicitAutograd operator for which the backend has a kernel."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.backend.model import AutogradChoice
from torchgen_lib.emit.text import block, function, paragraphs
from torchgen_lib.model.operator import ATEN
from torchgen_lib.support.own_templates import own_template

HEADERS = ("ATen/core/LegacyTypeDispatch.h", "ATen/core/dispatch/Dispatcher.h", "c10/core/GradMode.h")


def support_code() -> str:
    return own_template("backend/composites.inc").pattern.rstrip()


def tracked(pointer: str) -> str:
    """Returns what to register in place of a wrapper, so that autograd learns of its writes and views."""
    return f"torch::CppFunction::makeFromBoxedFunction<&composites::tracked<{pointer}>>()"


def static_registration(choices: Sequence[AutogradChoice]) -> str:
    blocks = [function(f"TORCH_LIBRARY_IMPL({ATEN}, {key}, m)", lines) for key, lines in _lines_by_key(choices).items()]
    return paragraphs(blocks)


def deferred_registration(choices: Sequence[AutogradChoice]) -> list[str]:
    """Returns statements for the function that registers a lazy backend."""
    statements = []
    for key, lines in _lines_by_key(choices).items():
        statements += block("", [f"static auto m = MAKE_TORCH_LIBRARY_IMPL({ATEN}, {key});", *lines])
    return statements


def _lines_by_key(choices: Sequence[AutogradChoice]) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    for choice in choices:
        register = f"composites::register_choice<{str(choice.uses_atens_formula).lower()}>"
        line = f'{register}(m, c10::DispatchKey::{choice.autograd_key}, "{choice.function.func.name}");'
        lines.setdefault(choice.autograd_key, []).append(line)
    return lines

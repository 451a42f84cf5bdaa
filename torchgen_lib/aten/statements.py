"""Fits a list of C++ statements to one of ATen's templates."""

from __future__ import annotations

from collections.abc import Iterable


def without_last_semicolon(statements: Iterable[str]) -> str:
    """Returns the statements as one text, for a template that has a `;` of its own after the placeholder."""
    return "\n".join(statements).removesuffix(";")

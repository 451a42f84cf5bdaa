"""A fault in the text of a schema."""

from __future__ import annotations


class SchemaError(ValueError):
    """A fault in the text of a schema. It starts at `offset` and is `width` characters long."""

    def __init__(self, message: str, offset: int, width: int = 1, help: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset
        self.width = width
        self.help = help
        self.others: list[SchemaError] = []
        """The faults in the schema's later arguments and returns."""


def unexpected(text: str, offset: int, help: str | None = None) -> SchemaError:
    """Returns the error that `text` goes on after `offset`, where it should end."""
    rest = text[offset:].strip()
    return SchemaError(f"unexpected '{rest}'", text.index(rest, offset), len(rest), help)


def expected(what: str, text: str, offset: int, help: str | None = None) -> SchemaError:
    """Returns the error that `what` is missing at `offset`. It points at the first character that is not a space."""
    rest = text[offset:].lstrip()
    if not rest:
        return SchemaError(f"expected {what}", len(text), help=help)
    return SchemaError(f"expected {what}, found {rest[0]!r}", len(text) - len(rest), help=help)

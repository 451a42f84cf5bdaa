"""Text with `$name` placeholders, in the syntax of PyTorch's own templates."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, unreadable

_PLACEHOLDER = re.compile(r"\$(?:([^\W\d]\w*)|\{(,?)([^\W\d]\w*)(,?)\})")


class CodeTemplate:
    """Replaces `$name` and `${name}`.

    A placeholder that starts its line takes a block: each item of a list goes on a line of its own,
    and every line gets the placeholder's indentation. Elsewhere the items are joined by commas, and
    `${,name}` and `${name,}` put a comma before or after a list that is not empty.
    Values are never searched for placeholders.
    """

    def __init__(self, pattern: str, filename: str = "<template>") -> None:
        self.pattern = pattern
        self.filename = filename
        self._placeholders: list[tuple[str, str, str | None, re.Match[str]]] = []
        end = 0
        for match in _PLACEHOLDER.finditer(pattern):
            indentation = self._indentation(match, end)
            before = pattern[end : match.start() - len(indentation or "")]
            self._placeholders.append((before, match[1] or match[3], indentation, match))
            end = match.end()
        self._tail = pattern[end:]

    @staticmethod
    def from_file(path: str | os.PathLike[str]) -> CodeTemplate:
        name = os.fspath(path)
        try:
            with open(name, encoding="utf-8-sig") as file:
                return CodeTemplate(file.read(), name)
        except OSError as error:
            raise unreadable(name, error) from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(Diagnostic(Location(name, line), "this template is not UTF-8")) from None

    def substitute(self, env: Mapping[str, object] | None = None, /, **values: object) -> str:
        """Keywords win over `env`. A placeholder with no value raises `InputError`."""
        values = {**env, **values} if env else values
        pieces: list[str] = []
        for before, name, indentation, match in self._placeholders:
            if name not in values:
                raise self._unknown(match)
            value = values[name]
            pieces += (before, _inline(value, match) if indentation is None else _block(value, indentation))
        pieces.append(self._tail)
        return "".join(pieces)

    def _line_before(self, match: re.Match[str]) -> str:
        return self.pattern[self.pattern.rfind("\n", 0, match.start()) + 1 : match.start()]

    def _indentation(self, match: re.Match[str], end_of_last: int) -> str | None:
        _, line_break, before = self.pattern[end_of_last : match.start()].rpartition("\n")
        if end_of_last and not line_break:  # The last placeholder is on this line.
            return None
        return None if before.strip() or match[2] or match[4] else before

    def _unknown(self, match: re.Match[str]) -> InputError:
        line = self.pattern.count("\n", 0, match.start())
        location = Location(self.filename, line + 1, len(self._line_before(match)) + 1, self.pattern.split("\n")[line])
        message = f"no value for the placeholder '{match[1] or match[3]}'"
        return InputError(Diagnostic(location, message, None, len(match[0])))


def indent(text: str, indentation: str = "  ") -> str:
    """Indents every line but the empty ones."""
    return "\n".join([indentation + line if line else line for line in text.split("\n")])


def _block(value: object, indentation: str) -> str:
    text = "\n".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value)
    text = text.rstrip("\n")
    return indent(text, indentation) if indentation else text


def _inline(value: object, placeholder: re.Match[str]) -> str:
    if not isinstance(value, (list, tuple)):
        return str(value)
    if not value:
        return ""
    return ", " * bool(placeholder[2]) + ", ".join(map(str, value)) + ", " * bool(placeholder[4])

"""Text with `$name` placeholders, in the syntax of PyTorch's own templates."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, unreadable

_NAME = r"[^\W\d]\w*"
_PLACEHOLDER = re.compile(rf"\$(?:(?P<bare>{_NAME})|\{{(?P<comma_before>,?)(?P<braced>{_NAME})(?P<comma_after>,?)\}})")


class _Placeholder:
    """One `$name` in a template, with the text between the previous one and it."""

    def __init__(self, match: re.Match[str], end_of_previous: int) -> None:
        self.match = match
        self.name: str = match["bare"] or match["braced"]
        self.text_before = match.string[end_of_previous : match.start()]
        self.indentation: str | None = None
        """The indentation of a placeholder that starts its line, or None. It is left out of `text_before`."""
        _, line_break, line_so_far = self.text_before.rpartition("\n")
        is_first_on_its_line = bool(line_break) or end_of_previous == 0
        has_comma = match["comma_before"] or match["comma_after"]
        if is_first_on_its_line and not line_so_far.strip() and not has_comma:
            self.indentation = line_so_far
            self.text_before = self.text_before.removesuffix(line_so_far)


class CodeTemplate:
    """A text in which `substitute` replaces `$name` and `${name}`.

    A placeholder that starts its line takes a block: each item of a list goes on a line of its own,
    and every line gets the placeholder's indentation. Elsewhere the items are joined by commas, and
    `${,name}` and `${name,}` put a comma before or after a list that is not empty.
    Values are never searched for placeholders.
    """

    def __init__(self, pattern: str, filename: str = "<template>") -> None:
        self.pattern = pattern
        self.filename = filename
        self._placeholders: list[_Placeholder] = []
        end = 0
        for match in _PLACEHOLDER.finditer(pattern):
            self._placeholders.append(_Placeholder(match, end))
            end = match.end()
        self._tail = pattern[end:]

    @staticmethod
    def from_file(path: str | os.PathLike[str]) -> CodeTemplate:
        """Returns the template in a UTF-8 file, or raises `InputError`."""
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
        """Returns the text with the values put in. Keywords win over `env`. A missing value raises `InputError`."""
        if env:
            values = {**env, **values}
        pieces: list[str] = []
        for placeholder in self._placeholders:
            if placeholder.name not in values:
                raise self._no_value(placeholder)
            pieces.append(placeholder.text_before)
            if placeholder.indentation is None:
                pieces.append(_inline(values[placeholder.name], placeholder.match))
            else:
                pieces.append(_block(values[placeholder.name], placeholder.indentation))
        pieces.append(self._tail)
        return "".join(pieces)

    def _no_value(self, placeholder: _Placeholder) -> InputError:
        start, end = placeholder.match.span()
        line = self.pattern.count("\n", 0, start)
        line_start = self.pattern.rfind("\n", 0, start) + 1
        location = Location(self.filename, line + 1, start - line_start + 1, self.pattern.split("\n")[line])
        message = f"no value for the placeholder '{placeholder.name}'"
        return InputError(Diagnostic(location, message, width=end - start))


def indent(text: str, indentation: str = "  ") -> str:
    """Returns the text with every line indented, except the empty ones."""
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
    text = ", ".join(map(str, value))
    if placeholder["comma_before"]:
        text = ", " + text
    if placeholder["comma_after"]:
        text += ", "
    return text

"""Builds C++ line by line and keeps track of the indentation, so that an emitter can be plain `if`s and `for`s.

out = Writer()
with out.block("if (x.defined())"):
    out.line("use(x);")
    if is_checked:
        out.line("check(x);")
"""

from __future__ import annotations

from collections.abc import Iterable

_ONE_LEVEL = "  "


class Writer:
    """Collects the lines of a piece of C++."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._indentation = ""
        self._block_ends: list[str] = []

    def line(self, text: str = "") -> None:
        """Adds one line at the current indentation. An empty line is not indented."""
        self.lines.append(self._indentation + text if text else "")

    def extend(self, lines: Iterable[str]) -> None:
        """Adds several lines at the current indentation."""
        for text in lines:
            self.lines.append(self._indentation + text if text else "")

    def block(self, head: str = "", end: str = "}") -> Writer:
        """Opens `head {`, for a `with` statement. What its body adds is indented, and the line `end` follows it."""
        self.lines.append(f"{self._indentation}{head} {{" if head else f"{self._indentation}{{")
        self._indentation += _ONE_LEVEL
        self._block_ends.append(end)
        return self

    def text(self) -> str:
        """Returns the lines as one text, with no line break at its end."""
        return "\n".join(self.lines)

    # `contextlib.contextmanager` would cost several times as much, and ATen has tens of thousands of blocks.
    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        self._indentation = self._indentation.removesuffix(_ONE_LEVEL)
        self.line(self._block_ends.pop())

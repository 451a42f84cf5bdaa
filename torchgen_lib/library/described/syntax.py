"""Parses the Python expression in a YAML value, and makes faults that point into it."""

from __future__ import annotations

import ast
import warnings

from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import expected

LONGEST_TEXT = 1000
DEEPEST_NESTING = 40
TOO_DEEP = f"this expression is nested more than {DEEPEST_NESTING} levels deep"
WRITE_A_META_KERNEL = "simplify it, or name a `Meta` kernel in place of `results`"
_AS_SPACES = str.maketrans("\n\r\t\f", "    ")


class Source:
    """One expression. It is parsed between `before` and `after`, which must make it one bracketed whole."""

    def __init__(self, node: Node, before: str = "(", after: str = ")") -> None:
        if not isinstance(node.value, str):
            fault = expected(node, "an expression")
            if node.value is not None:
                fault.help = "put it in quotes"
            raise fault
        if len(node.value) > LONGEST_TEXT:
            raise Fault(node, f"this expression is longer than {LONGEST_TEXT} characters", WRITE_A_META_KERNEL, 0)
        if not node.value.strip():
            raise Fault(node, "expected an expression here")
        self.node = node
        self._length = len(node.value)
        self._start = len(before)
        self._code = before + node.value.translate(_AS_SPACES) + after
        self.tree = self._parse()

    def text_of(self, part: ast.expr) -> str:
        """Returns a part of the expression as the user wrote it, on one line."""
        start, end = self._span(part)
        return self._code[self._start :][start:end]

    def fault(self, part: ast.expr, message: str, help: str | None = None) -> Fault:
        """Returns a fault that marks a part of the expression."""
        start, end = self._span(part)
        return Fault(self.node, message, help, start, end - start)

    def _span(self, part: ast.expr) -> tuple[int, int]:
        # Python's columns count bytes.
        encoded = self._code.encode()
        start = len(encoded[: part.col_offset].decode()) - self._start
        end = len(encoded[: part.end_col_offset].decode()) - self._start
        return max(start, 0), min(end, self._length)

    def _parse(self) -> ast.expr:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.parse(self._code, mode="eval").body
        except SyntaxError as error:
            offset = min(max((error.offset or 1) - 1 - self._start, 0), self._length - 1)
            message = f"this is not a Python expression: {error.msg}"
            raise Fault(self.node, message, self._help_for_syntax(), offset) from None
        except ValueError:
            raise Fault(self.node, "this expression has a character that Python cannot read") from None
        except (MemoryError, RecursionError):
            raise Fault(self.node, TOO_DEEP, WRITE_A_META_KERNEL) from None

    def _help_for_syntax(self) -> str | None:
        if self._code.count("(") != self._code.count(")"):
            return "close each parenthesis; YAML cuts a value at a comma, unless the whole value is in quotes"
        if any(operator in self._code for operator in ("&&", "||", "?")):
            return "write `and`, `or`, `not` and `a if condition else b`, as in Python"
        return None

"""Puts the YAML parser's errors in a writer's terms, and finds where reading can go on."""

from __future__ import annotations

import re
from typing import Any

import yaml

from torchgen_lib.load.yaml.node import Fault, Mark, Node
from torchgen_lib.load.yaml.text import Lines

MAX_DEPTH = 32
TOO_DEEP = f"YAML is nested more than the limit of {MAX_DEPTH} deep"
IN_QUOTES = "put the whole value in quotes"

_ENTRY_START = re.compile(r"^-(?=\s)", re.M)
_JOINED_KEY = re.compile(r"[ -]*\w[\w, ]*:(?=[^ \t:])(?!.*: )")
# The parser notices these only later, often at the end of the file. By its context: the problem, and help.
_UNCLOSED = {
    "while scanning a quoted scalar": ("this quote is never closed", None),
    "while scanning a simple key": ("this line has no ': '", "write `key: value`, with a space after the colon"),
    **dict.fromkeys(
        ("while parsing a flow sequence", "while parsing a flow mapping"),
        ("this bracket is not closed, or lacks a comma", f"if it is text, {IN_QUOTES}"),
    ),
}


def syntax_fault(error: yaml.MarkedYAMLError, text: str) -> Fault:
    mark: Any = error.problem_mark or error.context_mark or Mark(0, 0)
    problem, context, help = error.problem or "", error.context or "", None
    if "nesting depth" in problem:  # The parser looks ahead, and may meet its own limit before ours.
        return Fault(Node(None, mark), TOO_DEEP)
    if context in _UNCLOSED and error.context_mark:
        mark, (problem, help) = error.context_mark, _UNCLOSED[context]
    lines = Lines(text)
    line = lines.at(mark.line)
    if problem.startswith("mapping values") and ": " not in line[: mark.column] and (fault := _joined_key(lines, mark)):
        return fault
    help = _advice_on_line(line) or help or _advice(problem, context, line[: mark.column])
    return Fault(Node(None, mark), f"invalid YAML: {problem}", help)


def _joined_key(lines: Lines, mark: Mark) -> Fault | None:
    """With no space after its colon, the line above is plain text that runs on into this one."""
    above = next((n for n in reversed(range(mark.line)) if lines.at(n).strip()), None)
    if above is None or not (key := _JOINED_KEY.match(lines.at(above))):
        return None
    return Fault(Node(None, Mark(above, key.end())), "invalid YAML: this ':' has no space after it", "put one there")


def _advice_on_line(line: str) -> str | None:
    if line.lstrip(" ").startswith("\t"):
        return "YAML is indented with spaces, not tabs"
    if line.startswith("```"):
        return "remove Markdown's code fence"
    return "this is the marker of a merge conflict" if line.startswith(("<" * 7, "=" * 7, ">" * 7)) else None


def _advice(problem: str, context: str, before: str) -> str | None:
    """`before` is the line up to the fault."""
    if "escape" in problem or "decimal" in problem:
        return "between double quotes YAML reads a backslash itself; write two, or use single quotes"
    if "\xa0" in before:
        return "replace U+00A0, no-break space, with plain ASCII"
    if problem.startswith("mapping values"):
        return f"if the ': ' is text, {IN_QUOTES}" if ": " in before else "line this key up with those beside it"
    if "block" in context and not before.strip():
        return "line this up with the keys or the entries beside it"
    if "block" in context or "alias" in context or "cannot start any token" in problem:
        return f"if this is text, {IN_QUOTES}"
    return None


def after_entry(text: str, line: int) -> str:
    """The text from the next entry of the outermost list, with blank lines in place of what comes before."""
    rest = "".join(text.split("\n", line + 1)[line + 1 :])
    start = _ENTRY_START.search(rest)
    return "\n" * (line + 1 + rest.count("\n", 0, start.start())) + rest[start.start() :] if start else ""

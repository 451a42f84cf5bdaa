"""Rewords the YAML parser's errors for whoever wrote the file, and finds where reading can go on after one."""

from __future__ import annotations

import re

import yaml

from torchgen_lib.load.yaml.limits import MAX_DEPTH
from torchgen_lib.load.yaml.lines import Lines
from torchgen_lib.load.yaml.node import Fault, Mark, Node

TOO_DEEP = f"YAML is nested more than the limit of {MAX_DEPTH} deep"
IN_QUOTES = "put the whole value in quotes"

_ENTRY_START = re.compile(r"^-(?=\s)", re.M)
_KEY_WITHOUT_SPACE = re.compile(r"[ -]*\w[\w, ]*:(?=[^ \t:])(?!.*: )")
_UNCLOSED_BRACKET = ("this bracket is not closed, or lacks a comma", f"if it is text, {IN_QUOTES}")
# The message and the help for an unclosed quote, key or bracket, by the context in the parser's error. The parser
# notices these late, often at the end of the file, so they are reported where they start.
_UNCLOSED = {
    "while scanning a quoted scalar": ("this quote is never closed", None),
    "while scanning a simple key": ("this line has no ': '", "write `key: value`, with a space after the colon"),
    "while parsing a flow sequence": _UNCLOSED_BRACKET,
    "while parsing a flow mapping": _UNCLOSED_BRACKET,
}


def syntax_fault(error: yaml.MarkedYAMLError, lines: Lines) -> Fault:
    """Returns the fault for an error that the parser raised on a file with these lines."""
    problem = error.problem or ""
    context = error.context or ""
    place = error.problem_mark or error.context_mark or Mark(0, 0)
    help = None
    if "nesting depth" in problem:  # The parser looks ahead, and may meet its own limit before ours.
        return Fault(Node(None, Mark(place.line, place.column)), TOO_DEEP)
    if context in _UNCLOSED and error.context_mark:
        place = error.context_mark
        problem, help = _UNCLOSED[context]

    line = lines[place.line]
    before = line[: place.column]
    if problem.startswith("mapping values") and ": " not in before:
        fault = _missing_space_above(lines, place.line)
        if fault:
            return fault
    help = _help_for_line(line) or help or _help_for_problem(problem, context, before)
    return Fault(Node(None, Mark(place.line, place.column)), f"invalid YAML: {problem}", help)


def _missing_space_above(lines: Lines, number: int) -> Fault | None:
    """Returns a fault if the line above is like `key:value`. YAML takes that for text, and fails a line later."""
    above = number - 1
    while above >= 0 and not lines[above].strip():
        above -= 1
    if above < 0:
        return None
    key = _KEY_WITHOUT_SPACE.match(lines[above])
    if key is None:
        return None
    return Fault(Node(None, Mark(above, key.end())), "invalid YAML: this ':' has no space after it", "put one there")


def _help_for_line(line: str) -> str | None:
    if line.lstrip(" ").startswith("\t"):
        return "YAML is indented with spaces, not tabs"
    if line.startswith("```"):
        return "remove Markdown's code fence"
    if line.startswith(("<" * 7, "=" * 7, ">" * 7)):
        return "this is the marker of a merge conflict"
    return None


def _help_for_problem(problem: str, context: str, before: str) -> str | None:
    """Returns help for the parser's words. `before` is the line up to the fault."""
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


def from_next_entry(text: str, line: int) -> str:
    """Returns the text from the first top-level `- ` below `line`. Blank lines before it keep the line numbers."""
    rest = "".join(text.split("\n", line + 1)[line + 1 :])
    entry = _ENTRY_START.search(rest)
    if entry is None:
        return ""
    lines_skipped = line + 1 + rest.count("\n", 0, entry.start())
    return "\n" * lines_skipped + rest[entry.start() :]

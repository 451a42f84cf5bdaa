"""Small pieces of C++ text that every emitter uses. For nested blocks, see `writer.py`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.file_manager import generated_comment

ALLOW_UNUSED_PARAMETERS = """\
// A function here takes all the arguments of its operator, whether or not it needs them.
#pragma GCC diagnostic ignored "-Wunused-parameter"\
"""
"""For a source file. It goes after the includes, so that the user's headers keep their warnings."""


def function(head: str, statements: Iterable[str]) -> str:
    """Returns a function's definition: `head {`, each statement on an indented line, and `}`."""
    body = "\n  ".join(statements)
    return f"{head} {{\n  {body}\n}}"


def paragraphs(texts: Iterable[str]) -> str:
    """Joins the texts with a blank line between them. Empty texts are left out."""
    return "\n\n".join([text for text in texts if text])


def in_namespace(name: str, body: str) -> str:
    """Returns `body` inside a C++ namespace, or "" if `body` is empty. The name "" means the anonymous namespace."""
    if not body:
        return ""
    head = f"namespace {name}" if name else "namespace"
    return f"{head} {{\n\n{body}\n\n}} // {head}"


def include_lines(headers: Iterable[str]) -> list[str]:
    """Returns an `#include <header>` line for each header."""
    return [f"#include <{header}>" for header in headers]


def file_text(path: str, system_headers: Iterable[str], own_headers: Iterable[str], body: str) -> str:
    """Returns a whole C++ file: the "generated" comment, `#pragma once` if `path` ends in `.h`, includes and `body`.

    `system_headers` are bare paths. Each of `own_headers` already has its quotes or angle brackets.
    """
    head = f"// {generated_comment('YAML')}"
    if path.endswith(".h"):
        head += "\n#pragma once"
    system_includes = "\n".join(include_lines(system_headers))
    own_includes = "\n".join(f"#include {header}" for header in own_headers)
    return paragraphs([head, system_includes, own_includes, body]) + "\n"


def schema_comment(f: NativeFunction) -> str:
    """Returns a comment such as `// aten::relu(Tensor self) -> Tensor`."""
    return f"// {f.namespace}::{f.func.text}"


def library_block(namespace: str, key: str, callables: Mapping[NativeFunction, str]) -> str:
    """Returns a `TORCH_LIBRARY_IMPL` block that registers each operator's kernel, or "" if there are no operators."""
    if not callables:
        return ""
    return function(f"TORCH_LIBRARY_IMPL({namespace}, {key}, m)", impl_lines(callables))


def impl_lines(callables: Mapping[NativeFunction, str]) -> list[str]:
    """Returns a line such as `m.impl("add.Tensor", &wrapper);` for each operator and the C++ that names its kernel."""
    return [f'm.impl("{f.func.name}", {kernel});' for f, kernel in callables.items()]


def tuple_parts(variable: str, count: int) -> list[str]:
    """Returns an expression for each of the `count` results that a call has stored in `variable`.

    One result is the variable itself. Several are `std::get<0>(variable)`, `std::get<1>(variable)` and so on.
    """
    if count == 1:
        return [variable]
    return [f"std::get<{i}>({variable})" for i in range(count)]


def return_statement(values: list[str]) -> list[str]:
    """Returns the line `return a;` for one value, `return {a, b};` for several, and no line for none."""
    if not values:
        return []
    if len(values) == 1:
        return [f"return {values[0]};"]
    return [f"return {{{', '.join(values)}}};"]

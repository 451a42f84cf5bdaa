"""Shapes of C++ text that every emitter uses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.file_manager import generated_comment

Env = Mapping[str, object]
"""The values for a template's placeholders."""


def function(head: str, statements: Iterable[str]) -> str:
    """A definition; each statement is one line."""
    body = "\n  ".join(statements)
    return f"{head} {{\n  {body}\n}}"


def paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join([text for text in texts if text])


def in_namespace(name: str, body: str) -> str:
    """The anonymous namespace has the name ''. An empty body gives no text."""
    spaced = f" {name}" if name else ""
    return f"namespace{spaced} {{\n\n{body}\n\n}} // namespace{spaced}" if body else ""


def include_lines(headers: Iterable[str]) -> list[str]:
    return [f"#include <{header}>" for header in headers]


def file_text(path: str, system_headers: Iterable[str], own_headers: Iterable[str], body: str) -> str:
    """`own_headers` have their quotes or brackets."""
    head = f"// {generated_comment('YAML')}\n" + "#pragma once\n" * path.endswith(".h")
    includes = ["\n".join(include_lines(system_headers)), "\n".join(f"#include {header}" for header in own_headers)]
    return paragraphs([head.rstrip(), *includes, body]) + "\n"


def schema_comment(f: NativeFunction) -> str:
    return f"// {f.namespace}::{f.func}"


def library_block(namespace: str, key: str, callables: Mapping[NativeFunction, str]) -> str:
    """Registers a kernel for each operator. No operators give no text."""
    return function(f"TORCH_LIBRARY_IMPL({namespace}, {key}, m)", impl_lines(callables)) if callables else ""


def impl_lines(callables: Mapping[NativeFunction, str]) -> list[str]:
    return [f'm.impl("{f.func.name}", {kernel});' for f, kernel in callables.items()]


def block(head: str, statements: Iterable[str]) -> list[str]:
    """The lines of `head { statements }`."""
    return [f"{head} {{" if head else "{", *["  " + statement for statement in statements], "}"]


def tuple_parts(variable: str, count: int) -> list[str]:
    """The values in a call's result, which is a tuple only if there are several."""
    return [variable] if count == 1 else [f"std::get<{i}>({variable})" for i in range(count)]


def return_statement(values: list[str]) -> list[str]:
    """None for no values."""
    return [f"return {{{', '.join(values)}}};"] if len(values) > 1 else [f"return {value};" for value in values]

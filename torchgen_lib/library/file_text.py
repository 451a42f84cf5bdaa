"""Puts the comment, the includes and the include guard around the C++ of a library's file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.emit.output import fill_own_template
from torchgen_lib.emit.text import ALLOW_UNUSED_PARAMETERS, include_lines, paragraphs
from torchgen_lib.model.operator import NativeFunction

ONLY_GENERATED_CODE = "torchgen_lib/detail/generated_source.h"
"""The first header of a source that includes no header of the user's."""


def source_text(system_headers: Iterable[str], own_headers: Iterable[str], body: str) -> str:
    """Returns a whole source file."""
    return _file(_with_includes(system_headers, own_headers, paragraphs([ALLOW_UNUSED_PARAMETERS, body])))


def empty_source_text() -> str:
    """Returns a source that the build expects but that has no code. It includes nothing, so it compiles at once."""
    return _file("")


def header_text(
    kind: str, functions: Sequence[NativeFunction], system_headers: Iterable[str], own_headers: Iterable[str], body: str
) -> str:
    """Returns a whole header about `functions`.

    It uses an include guard: the build copies headers, and `#pragma once` treats copies as different files. The guard
    has the name of the first operator, which no other library can have.
    """
    text = _with_includes(system_headers, own_headers, body)
    if not functions:
        return _file(text)
    first = functions[0]
    guard = f"TORCHGEN_LIB_{kind}_{first.namespace}_{first.func.name.identifier}"
    return _file(f"#ifndef {guard}\n#define {guard}\n\n{text}\n\n#endif")


def _with_includes(system_headers: Iterable[str], own_headers: Iterable[str], body: str) -> str:
    own_includes = [f'#include "{header}"' for header in own_headers]
    return paragraphs(["\n".join(include_lines(system_headers)), "\n".join(own_includes), body])


def _file(text: str) -> str:
    return fill_own_template("library/LibraryFile.cpp", text=text)

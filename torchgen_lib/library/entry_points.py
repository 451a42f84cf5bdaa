"""The `call` and `redispatch` functions of a library's `_ops` structs, by which C++ enters the dispatcher."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.signature import prepend
from torchgen_lib.emit.operators import KEY_SET_PARAMETER
from torchgen_lib.emit.text import paragraphs, schema_comment
from torchgen_lib.model.operator import NativeFunction

HEADER = "torchgen_lib/detail/handles.h"


def definitions(functions: Iterable[NativeFunction]) -> str:
    """Returns both functions of each operator, for the library's namespace `_ops`."""
    return paragraphs([_definition(f) for f in functions])


def _definition(f: NativeFunction) -> str:
    sig = dispatcher_signature(f)
    struct = f.func.name.identifier
    handle = f"torchgen_lib::handle<_ops::{struct}>()"
    arguments = ", ".join(sig.names)
    return f"""\
{schema_comment(f)}
{sig.definition(f"{struct}::call")} {{
  return {handle}.call({arguments});
}}

{sig.returns} {struct}::redispatch({prepend(KEY_SET_PARAMETER, sig.plain)}) {{
  return {handle}.redispatch({prepend("dispatchKeySet", arguments)});
}}"""

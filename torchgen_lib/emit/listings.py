"""Lists of every operator, for C++ and for the tools that read them as text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.types import STRING
from torchgen_lib.model.dispatch import IMPLICIT, IMPLICIT_NESTED
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.versions import TorchVersion

# The roots of `__and__` and its like are operators in C++, and cannot name a symbol.
_NOT_IDENTIFIERS = {"and", "or", "xor", "not", "compl", "bitand", "bitor"}


def operator_symbols(functions: Sequence[NativeFunction]) -> str:
    names = {(f.namespace, name) for f in functions for name in (f.func.name.name, f.func.name.root)}
    return _macro_body(item for item in names if item[1] not in _NOT_IDENTIFIERS)


def argument_symbols(functions: Sequence[NativeFunction]) -> str:
    return _macro_body(("attr", name) for name in {a.name for f in functions for a in f.func.arguments})


def _macro_body(symbols: Iterable[tuple[str, str]]) -> str:
    return " \\\n".join([f"_({namespace}, {name})" for namespace, name in sorted(symbols)])


def name_pairs(functions: Iterable[NativeFunction]) -> list[str]:
    return [f'{{"{f.namespace}::{f.func.name.name}", "{f.func.name.overload_name}"}},' for f in functions]


def registration_declarations(functions: Iterable[NativeFunction], version: TorchVersion) -> list[str]:
    """What a backend can register. `dispatch` says whether backends differ, `default` whether one kernel serves all."""
    lines = []
    for f in functions:
        declaration = dispatcher_signature(f).definition(f.func.kernel_name).replace(STRING, version.string_type)
        dispatch = not (f.decomposes and {IMPLICIT, IMPLICIT_NESTED}.issuperset(f.dispatch_keys))
        default = f.has_fallback or f.structured_delegate is not None
        schema = json.dumps(f"{f.namespace}::{f.func}")
        lines.append(f'{declaration}; // {{"schema": {schema}, "dispatch": "{dispatch}", "default": "{default}"}}')
    return lines

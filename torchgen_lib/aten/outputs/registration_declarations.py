"""Generates `RegistrationDeclarations.h`, the list of all that a backend can register. Tools read it as text."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.types import STRING
from torchgen_lib.emit import (
    reads,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.model.dispatch import IMPLICIT, IMPLICIT_NESTED
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.versions import TorchVersion


class Listing(NamedTuple):
    """The operators to list."""

    functions: Sequence[NativeFunction]
    version: TorchVersion


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    yield Task("RegistrationDeclarations.h", header, Listing(index.functions, index.options.version))


@fills_template("RegistrationDeclarations.h", reads.CPP_TYPES | {"dispatch_keys"})
def header(task: Task[Listing]) -> Placeholders:
    return {"registration_declarations": [_line(f, task.content.version) for f in task.content.functions]}


def _line(f: NativeFunction, version: TorchVersion) -> str:
    """Returns the operator's line: its C++ declaration, followed by a comment that holds JSON.

    In the JSON, `dispatch` says whether a backend may need a kernel of its own, and `default` whether the operator has
    a kernel that serves every backend.
    """
    declaration = dispatcher_signature(f).definition(f.func.kernel_name).replace(STRING, version.string_type)
    only_decomposes = f.decomposes and {IMPLICIT, IMPLICIT_NESTED}.issuperset(f.dispatch_keys)
    has_default = f.has_fallback or f.structured_delegate is not None
    schema = json.dumps(f"{f.namespace}::{f.func}")
    return f'{declaration}; // {{"schema": {schema}, "dispatch": "{not only_decomposes}", "default": "{has_default}"}}'

"""The values that a view operator's call keeps, so that the view can be made again from another base."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.signature import Parameter, parameter
from torchgen_lib.emit.functionalize.view_meta import OWNING_LISTS, has_many_outputs
from torchgen_lib.model.operator import NativeFunction

VIEW_INDEX = "view_idx"
"""The C++ variable that says which of its views is meant, for an operator such as `split`."""


def view_func_class(f: NativeFunction) -> str:
    """Returns the class that replays this view: `SelectIntViewFunc` for `select.int`, `_ConjViewFunc` for `_conj`."""
    identifier = f.func.name.identifier
    prefix = "_" if identifier.startswith("_") else ""
    return f"{prefix}{identifier.title().replace('_', '')}ViewFunc"


def kept_values(f: NativeFunction) -> list[Parameter]:
    """Returns the arguments after `self`, and then the view's index if the operator returns a list of views."""
    values = list(dispatcher_signature(f).parameters[1:])
    if has_many_outputs(f):
        values.append(parameter(VIEW_INDEX, "int64_t"))
    return values


def owning_copy(value: Parameter) -> str:
    """Returns C++ for a copy of the value that outlives the call: `size.vec()` for an `IntArrayRef size`."""
    return f"{value.name}.vec()" if value.type in OWNING_LISTS else value.name

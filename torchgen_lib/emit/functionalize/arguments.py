"""The pieces that both kinds of kernel use to call an operator on converted tensors: unwrapped ones, or meta ones."""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.operator import NativeFunction

IMPL = "at::functionalization::impl"
"""The namespace of PyTorch's functions for functional tensors."""


def write_conversions(out: Writer, f: NativeFunction, conversion: str, suffix: str) -> dict[str, str]:
    """Writes a line such as `auto self_meta = to_meta(self);` for each tensor argument.

    Returns the new variable of each of those arguments, by the argument's name.
    """
    sig = dispatcher_signature(f)
    variables = {}
    for argument in f.func.arguments:
        if argument.type.is_tensor_like:
            variable = sig.local(argument.name + suffix)
            out.line(f"auto {variable} = {conversion}({argument.name});")
            variables[argument.name] = variable
    return variables


def call_with(target: NativeFunction, replacements: Mapping[str, str]) -> str:
    """Returns a call of `target` that passes each argument's replacement if it has one, and otherwise its name.

    The forms of an operation have the same argument names and types, so nothing else needs converting.
    """
    arguments = ", ".join([replacements.get(a.name, a.name) for a in target.func.arguments])
    return f"{operator_struct(target)}::call({arguments})"


def write_meta_call(out: Writer, f: NativeFunction, result: str | None = None) -> None:
    """Writes a call of the operator on meta tensors, which runs its checks and computes its strides but no values.

    The call's result is assigned to the variable `result`, if one is given.
    """
    meta_tensors = write_conversions(out, f, "to_meta", "_meta")
    out.line(f"const MetaCallGuard {dispatcher_signature(f).local('guard')};")
    call = call_with(f, meta_tensors)
    out.line(f"{result} = {call};" if result else f"{call};")


def skip_functionalization(f: NativeFunction) -> str:
    """Returns the statement that turns functionalization off until the end of its block."""
    return f"const AutoDispatchSkipFunctionalize {dispatcher_signature(f).local('guard')};"

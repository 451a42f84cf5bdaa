"""A kernel's tensor arguments in another form: unwrapped, or on the meta device."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.model.operator import NativeFunction

IMPL = "at::functionalization::impl"


class Converted(NamedTuple):
    statements: list[str]
    names: dict[str, str]
    """The local variable of each tensor argument."""

    def call(self, target: NativeFunction) -> str:
        """The forms of an operation have the same names and types, so no other argument needs translating."""
        arguments = ", ".join([self.names.get(a.name, a.name) for a in target.func.arguments])
        return f"{operator_struct(target)}::call({arguments})"


def convert_tensors(f: NativeFunction, conversion: str, suffix: str) -> Converted:
    local = dispatcher_signature(f).local
    names = {a.name: local(a.name + suffix) for a in f.func.arguments if a.type.base == "Tensor"}
    return Converted([f"auto {variable} = {conversion}({name});" for name, variable in names.items()], names)


def on_meta_tensors(f: NativeFunction, assignment: str = "") -> list[str]:
    """The body of a block that runs the operator for its checks and strides alone."""
    meta = convert_tensors(f, "to_meta", "_meta")
    guard = dispatcher_signature(f).local("guard")
    return [*meta.statements, f"const MetaCallGuard {guard};", f"{assignment}{meta.call(f)};"]


def below_functionalization(f: NativeFunction, *statements: str) -> list[str]:
    return [f"const AutoDispatchSkipFunctionalize {dispatcher_signature(f).local('guard')};", *statements]

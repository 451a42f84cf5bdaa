"""A stub through which kernels that PyTorch compiles ahead of time can serve an operator before its own kernel."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup


class AotStub(NamedTuple):
    key: str
    name: str
    """The start of its C++ names."""
    function: NativeFunction
    group: NativeFunctionsGroup | None
    """If the operator is structured. The stub then serves each form, and takes the arguments of `impl`."""
    unconditional: bool
    """Whether it runs even where the user has turned these kernels off."""

    @property
    def served(self) -> list[NativeFunction]:
        return self.group.functions if self.group else [self.function]

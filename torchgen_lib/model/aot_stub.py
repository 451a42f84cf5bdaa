"""Stubs for the kernels that PyTorch compiles ahead of time (AOT). Such a kernel is tried before the usual one."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup


class AotStub(NamedTuple):
    """The function pointer through which one operator reaches its ahead-of-time kernel on one dispatch key."""

    key: str
    name: str
    """The word with which its C++ names start, as in `<name>_aot_stub`."""
    function: NativeFunction
    group: NativeFunctionsGroup | None
    """The operator's forms, if it is structured. The stub then serves them all, and takes the arguments of `impl`."""
    unconditional: bool
    """True if it runs even where the user has turned these kernels off."""

    @property
    def served(self) -> list[NativeFunction]:
        """Returns the operators whose wrappers try this stub."""
        return self.group.functions if self.group else [self.function]

"""One call as an autograd kernel sees it: the C++ expressions for its inputs and outputs."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import prepend
from torchgen_lib.emit.operators import KEY_SET_PARAMETER
from torchgen_lib.emit.text import block, return_statement, tuple_parts
from torchgen_lib.model.operator import NativeFunction

VERSION_KEY = "ADInplaceOrView"


def kernel_name(f: NativeFunction, key: str) -> str:
    return f"wrapper_{key}_{f.func.name.identifier}"


class Call:
    def __init__(self, f: NativeFunction, result: str = "result") -> None:
        self.function = f
        self.signature = dispatcher_signature(f)
        self.local = self.signature.local
        self.written = [a.name for a in f.func.mutations]
        self.result = self.local(result)
        self._new = sum(not r.is_write for r in f.func.returns)
        self.outputs = (tuple_parts(self.result, self._new) if self._new else []) + self.written
        """In the order of `outputs_of`."""

    def head(self, name: str) -> str:
        return f"{self.signature.returns} {name}({prepend(KEY_SET_PARAMETER, self.signature.plain)})"

    def is_written(self, position: int) -> bool:
        return position >= self._new

    def redispatch(self, below: str, first: Sequence[str] = ()) -> list[str]:
        """Calls the kernels under the key `below`: Autograd, or ADInplaceOrView. `first` may return instead."""
        keys = "c10::after_autograd_keyset" if below == "Autograd" else "c10::after_ADInplaceOrView_keyset"
        lines = [*first, f"const {self._guard(below)} {self.local('guard')};"]
        if self._new:
            return [*block(f"auto {self.result} = [&]", [*lines, f"return {self.expression(keys)};"])[:-1], "}();"]
        return block("", [*lines, f"{self.expression(keys)};"])

    def expression(self, keys: str) -> str:
        """The call of the kernels of these keys."""
        return f"{self._callee()}({prepend(f'dispatchKeySet & {keys}', self.arguments())})"

    def _guard(self, below: str) -> str:
        return "torchgen_lib::WithoutAutograd"

    def _callee(self) -> str:
        return f"ad::handle<{operator_struct(self.function)}>().redispatch"

    def arguments(self) -> str:
        arguments = self.function.func.arguments
        return ", ".join(
            f"torchgen_lib::if_defined({a.name})" if a.type.text == "Tensor?" else a.name for a in arguments
        )

    def return_statement(self) -> list[str]:
        return return_statement([self.result] if self._new else self.written[: len(self.function.func.returns)])

"""One call as an autograd kernel sees it: the C++ expressions for its inputs and outputs."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import prepend
from torchgen_lib.emit.operators import KEY_SET_PARAMETER
from torchgen_lib.emit.text import return_statement, tuple_parts
from torchgen_lib.model.operator import NativeFunction


class Call:
    def __init__(self, f: NativeFunction) -> None:
        self.function = f
        self.signature = dispatcher_signature(f)
        self.local = self.signature.local
        self.written = [a.name for a in f.func.mutations]
        self._result = self.local("result")
        self._new = sum(not r.is_write for r in f.func.returns)
        self.outputs = (tuple_parts(self._result, self._new) if self._new else []) + self.written
        """In the order of `outputs_of`."""

    def head(self, name: str) -> str:
        return f"{self.signature.returns} {name}({prepend(KEY_SET_PARAMETER, self.signature.plain)})"

    def is_written(self, position: int) -> bool:
        return position >= self._new

    def redispatch(self, below: str) -> list[str]:
        """Calls the kernels under the key `below`: Autograd, or ADInplaceOrView."""
        f = self.function
        arguments = [
            f"torchgen_lib::if_defined({a.name})" if a.type.text == "Tensor?" else a.name for a in f.func.arguments
        ]
        keys = "c10::after_autograd_keyset" if below == "Autograd" else "c10::after_ADInplaceOrView_keyset"
        guard = "Autograd" if below == "Autograd" and self.written else "ADInplaceOrView"
        call = f"{operator_struct(f)}::redispatch({', '.join([f'dispatchKeySet & {keys}', *arguments])});"
        scope = f"  const at::AutoDispatchBelow{guard} {self.local('guard')};"
        if self._new:
            return [f"auto {self._result} = [&] {{", scope, f"  return {call}", "}();"]
        return ["{", scope, f"  {call}", "}"]

    def return_statement(self) -> list[str]:
        return return_statement([self._result] if self._new else self.written[: len(self.function.func.returns)])

"""A call of one of PyTorch's own operators, as its autograd kernel sees it."""

from __future__ import annotations

from torchgen_lib.aten_autograd.model import is_view, writes_results
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit.autograd_call import Call
from torchgen_lib.model.operator import NativeFunction


class BuiltinCall(Call):
    """Of one of PyTorch's own operators. Its outputs are what it returns, and its arguments go on as they came."""

    def __init__(self, f: NativeFunction) -> None:
        super().__init__(f, "returned")  # A formula's `result` may be one item of several.
        self.outputs = self.outputs[: len(f.func.returns)]
        self.needs_version_key = writes_results(f) or is_view(f)

    def _guard(self, below: str) -> str:
        if below == "Autograd" and self.needs_version_key:
            return "at::AutoDispatchBelowAutograd"
        return "at::AutoDispatchBelowADInplaceOrView"

    def _callee(self) -> str:
        return f"{operator_struct(self.function)}::redispatch"

    def arguments(self) -> str:
        return ", ".join(self.signature.names)

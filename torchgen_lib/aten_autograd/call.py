"""How an Autograd, ADInplaceOrView or Tracer kernel of ATen passes its call on to the next kernel."""

from __future__ import annotations

from functools import cache

from torchgen_lib.aten_autograd.model import is_view, writes_results
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.emit.autograd_call import Call
from torchgen_lib.model.operator import NativeFunction


class BuiltinCall(Call):
    """The C++ expressions for one call of an ATen operator.

    It differs from `Call` in two ways: only the returned values count as outputs, and the arguments are passed on
    unchanged.
    """

    def __init__(self, f: NativeFunction) -> None:
        # The variable is not called `result`, since in a formula that may be one result of several.
        super().__init__(f, "returned")
        self.outputs = self.outputs[: len(f.func.returns)]

    def arguments(self) -> str:
        return ", ".join(self.signature.names)

    def guard_type(self, below: str) -> str:
        # A write or a view has yet to pass through its ADInplaceOrView kernel. Any other call can skip that key too.
        if below == "Autograd" and (writes_results(self.function) or is_view(self.function)):
            return "at::AutoDispatchBelowAutograd"
        return "at::AutoDispatchBelowADInplaceOrView"

    def callee(self) -> str:
        return f"{operator_struct(self.function)}::redispatch"


@cache
def call_of(f: NativeFunction) -> BuiltinCall:
    """Returns the operator's call. Its three kernels share the result, so do not change it."""
    return BuiltinCall(f)

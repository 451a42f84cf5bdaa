"""One autograd kernel: its operator, the entry that serves it, and how that entry's names are spelt in it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from torchgen_lib.aten_autograd.call import BuiltinCall
from torchgen_lib.aten_autograd.model import Derivative, inputs_with_gradients
from torchgen_lib.emit.text import block
from torchgen_lib.model.derivative import is_foreach, outputs_of
from torchgen_lib.model.operator import NativeFunction


class Kernel:
    def __init__(self, f: NativeFunction, derivative: Derivative) -> None:
        self.function = f
        self.info, self.node_class = derivative
        self.call = BuiltinCall(f)
        self.inplace = f.func.name.inplace
        self.by_item = self.inplace and is_foreach(f)
        """Whether each item of `self` is differentiated as if by a call of its own."""
        self.edges = [a.name for a in inputs_with_gradients(self.info)] or list(self.info.inputs)
        self.values = self._values()
        """The C++ for each of the entry's arguments and outputs that is not simply its name."""

    def _values(self) -> Mapping[str, str]:
        entry = self.info.function
        if not self.by_item:
            outputs = zip(outputs_of(entry), self.call.outputs, strict=False)
            return {name: value for output, value in outputs for name in output.names}
        if entry is self.function:
            return {"self": "self.at(i)"}
        pairs = zip(entry.func.inputs, self.function.func.inputs, strict=False)
        return {a.name: f"{b.name}.at(i)" if b.type.is_list else b.name for a, b in pairs} | {"result": "self.at(i)"}

    def listed(self, names: Iterable[str]) -> str:
        return ", ".join([self.values.get(name, name) for name in names])

    def where_differentiable(self, test: str) -> str:
        return f"({self.info.condition}) && {test}" if self.info.condition else test

    def variable(self, name: str) -> str:
        """A local variable that lasts over the call."""
        return f"{self.call.local(name)}[i]" if self.by_item else self.call.local(name)

    def declaration(self, type: str, name: str) -> str:
        name = self.call.local(name)
        return f"std::vector<{type}> {name}(self.size());" if self.by_item else f"{type} {name};"

    def step(self, statements: list[str]) -> list[str]:
        return for_each_item(statements) if self.by_item else statements


def for_each_item(statements: list[str], items: str = "self") -> list[str]:
    return statements and block(f"for (const auto i : c10::irange({items}.size()))", statements)

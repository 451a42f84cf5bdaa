"""The facts that all parts of one Autograd kernel need: the operator, its derivatives entry, and the C++ for names."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from torchgen_lib.aten_autograd.call import call_of
from torchgen_lib.aten_autograd.model import Derivative, inputs_with_gradients
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.derivative import is_foreach, outputs_of
from torchgen_lib.model.operator import NativeFunction

ORIGINAL_SELF = "original_self"
"""The variable in which an in-place kernel keeps a copy of `self` from before the call."""


class KernelContext:
    """Describes the kernel of one operator for one Autograd key.

    The entry may be written for another operator: the kernels of `sin_` and `_foreach_sin_` use that of `sin`.
    """

    def __init__(self, f: NativeFunction, derivative: Derivative) -> None:
        self.function = f
        self.info = derivative.info
        self.node_class = derivative.node
        self.call = call_of(f)
        self.inplace = f.func.name.inplace
        self.by_item = self.inplace and is_foreach(f)
        """True for an in-place foreach operator. Each item of `self` then gets a backward node of its own."""
        self.edges = [a.name for a in inputs_with_gradients(self.info)] or list(self.info.inputs)
        """The names of the inputs that the node has edges to: those with a formula, or else all differentiable ones."""
        self.expressions = self._item_expressions() if self.by_item else self._output_expressions()
        """The C++ for each of the entry's arguments and outputs, where it is not simply the name."""

    def _output_expressions(self) -> dict[str, str]:
        expressions = {}
        for output, expression in zip(outputs_of(self.info.function), self.call.outputs, strict=False):
            for name in output.names:
                expressions[name] = expression
        return expressions

    def _item_expressions(self) -> dict[str, str]:
        if self.info.function is self.function:
            return {"self": "self.at(i)"}
        # The entry is the item operator's, such as `sin` for `_foreach_sin_`. The arguments correspond by position.
        expressions = {}
        for in_entry, own in zip(self.info.function.func.inputs, self.function.func.inputs, strict=False):
            expressions[in_entry.name] = f"{own.name}.at(i)" if own.type.is_list else own.name
        expressions["result"] = "self.at(i)"
        return expressions

    def expression(self, name: str) -> str:
        """Returns the C++ for one of the entry's arguments or outputs."""
        return self.expressions.get(name, name)

    def argument_list(self, names: Iterable[str]) -> str:
        """Returns the C++ for several of the entry's arguments or outputs, separated by commas."""
        return ", ".join([self.expressions.get(name, name) for name in names])

    def where_differentiable(self, test: str) -> str:
        """Returns the C++ condition `test`. If `output_differentiability` is a condition, that must hold too."""
        if not self.info.conditions:
            return test
        return f"({self.info.conditions[0].formula}) && {test}"

    def declaration(self, cpp_type: str, name: str) -> str:
        """Returns the declaration of a kernel's local variable. If `by_item`, it is a vector with one for each item."""
        name = self.call.local(name)
        if self.by_item:
            return f"std::vector<{cpp_type}> {name}(self.size());"
        return f"{cpp_type} {name};"

    def variable(self, name: str) -> str:
        """Returns the C++ that reads a variable made by `declaration`: `node`, or `node[i]` if `by_item`."""
        name = self.call.local(name)
        return f"{name}[i]" if self.by_item else name

    def each_item(self, out: Writer) -> AbstractContextManager[None]:
        """Opens a loop over the items of `self` if `by_item`, for a `with` statement. Otherwise it adds nothing."""
        return loop_over_items(out, "self" if self.by_item else None)


def loop_over_items(out: Writer, items: str | None) -> AbstractContextManager[None]:
    """Opens a loop in which `i` counts the items of a list, for a `with` statement. With no list, it adds nothing."""
    if items is None:
        return nullcontext()
    return out.block(f"for (const auto i : c10::irange({items}.size()))")

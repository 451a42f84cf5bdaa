"""The part that all autograd kernels share: they pass the call on to the kernels below them, and return its results."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import prepend
from torchgen_lib.emit.operators import KEY_SET_PARAMETER
from torchgen_lib.emit.text import return_statement, tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.derivative import new_result_positions
from torchgen_lib.model.operator import NativeFunction

VERSION_KEY = "ADInplaceOrView"
"""The dispatch key whose kernels bump the version counters of written tensors, and track views."""


def kernel_name(f: NativeFunction, key: str) -> str:
    """Returns the name of the operator's generated kernel for a dispatch key: `wrapper_Autograd_add_Tensor`."""
    return f"wrapper_{key}_{f.func.name.identifier}"


class Call:
    """The C++ expressions for one call of a library's operator, inside its autograd kernel.

    ATen's operators use a subclass, which overrides `arguments`, `_guard` and `callee`.
    """

    def __init__(self, f: NativeFunction, result: str = "result") -> None:
        self.function = f
        self.signature = dispatcher_signature(f)
        self.local = self.signature.local
        self.written = [a.name for a in f.func.mutations]
        """The names of the arguments that the operator writes."""
        self.result = self.local(result)
        """The variable that holds what the call returns, unless that is only written arguments, by reference."""
        returned = tuple_parts(self.result, len(f.func.returns))
        new_results = [returned[position] for position in new_result_positions(f)]
        self._new_result_count = len(new_results)
        self._returns_references = not f.func.new_results and f.func.is_conventional
        self.outputs = new_results + self.written
        """An expression for each output, in the order of `model.derivative.outputs_of`."""

    def head(self, name: str) -> str:
        """Returns the head of a kernel with this name. Its first parameter is the dispatch key set."""
        return f"{self.signature.returns} {name}({prepend(KEY_SET_PARAMETER, self.signature.plain)})"

    def is_written(self, position: int) -> bool:
        """True if the output at this position is an argument that the operator writes."""
        return position >= self._new_result_count

    def redispatch(self, below: str, first: Sequence[str] = ()) -> list[str]:
        """Returns a block that calls the kernels after the dispatch key `below`: Autograd or ADInplaceOrView.

        If the call returns values, the block is a lambda whose value is stored in `self.result`. The statements `first`
        start the block, and may return a value in place of the call.
        """
        keys = "c10::after_autograd_keyset" if below == "Autograd" else "c10::after_ADInplaceOrView_keyset"
        call = f"{self.expression(keys)};"
        head, end = "", "}"
        if not self._returns_references:
            call = f"return {call}"
            head, end = f"auto {self.result} = [&]", "}();"
        out = Writer()
        with out.block(head, end):
            out.extend(first)
            out.line(f"const {self.guard_type(below)} {self.local('guard')};")
            out.line(call)
        return out.lines

    def expression(self, keys: str) -> str:
        """Returns the expression that dispatches the call again, to those of its keys that are in the set `keys`."""
        arguments = prepend(f"dispatchKeySet & {keys}", self.arguments())
        return f"{self.callee()}({arguments})"

    def arguments(self) -> str:
        """Returns the arguments to pass on. An optional tensor that is undefined is passed as absent."""
        arguments = []
        for argument in self.function.func.arguments:
            if argument.type.text == "Tensor?":
                arguments.append(f"torchgen_lib::if_defined({argument.name})")
            else:
                arguments.append(argument.name)
        return ", ".join(arguments)

    def return_statement(self) -> list[str]:
        """Returns the kernel's `return` line, or no line if the operator returns nothing."""
        if not self._returns_references:
            return return_statement([self.result])
        return return_statement(self.written[: len(self.function.func.returns)])

    def guard_type(self, below: str) -> str:
        """Returns the type of the guard that keeps autograd from recording what the kernels below it call."""
        return "torchgen_lib::WithoutAutograd"

    def callee(self) -> str:
        """Returns the C++ function that dispatches the call again."""
        return f"ad::handle<{operator_struct(self.function)}>().redispatch"

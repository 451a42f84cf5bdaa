"""The parts of a ufunc that its CPU and CUDA loops share: the dispatch stub, and the switch over dtypes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from torchgen_lib.cpp.conventions import impl_signature, structured_parameter
from torchgen_lib.cpp.signature import Signature, parameter
from torchgen_lib.emit.text import function
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import TENSOR
from torchgen_lib.model.ufunc import DTYPE_CLASSES

_INTEGER_DTYPES = frozenset(("Bool", *DTYPE_CLASSES["Integral"]))


def is_passed_as_opmath(argument: Argument) -> bool:
    """True if the ufunc's function gets this argument as `opmath_t`, the type in which it computes."""
    return argument.type.text in ("Tensor", "Scalar")


class Stub:
    """A ufunc's dispatch stub, and the C++ around it.

    The stub is the function pointer through which PyTorch picks the loop for a device and an instruction set. A call
    goes from the structured kernel (`impl`) through the stub to the `switch` over dtypes, and on to a `loop_template`.
    A library's kernels have no stub in between. Those for CUDA call the `switch` themselves.
    """

    def __init__(self, group: NativeFunctionsGroup, operator: str | None = None, *, is_generic: bool = False) -> None:
        self.group = group
        self.operator = operator or group.out.func.name.name
        """The word with which the generated C++ names start."""
        self.is_generic = is_generic
        """True for a library's ufunc, whose function is one template that need not handle Half.

        ATen's has overloads.
        """
        self.name = f"{self.operator}_stub"
        self.switch_name = f"{self.operator}_kernel"
        self.inputs = group.functional.func.inputs
        self.tensors = [a for a in self.inputs if a.type == TENSOR]
        self.constants = [a for a in self.inputs if a.type != TENSOR]
        """The inputs that are the same for every element."""
        self.local = impl_signature(group).local
        self.iter = self.local("iter")
        """The name of the `TensorIterator` parameter, which holds the tensors."""
        parameters = [parameter(self.iter, "TensorIteratorBase&")]
        parameters += [structured_parameter(a) for a in self.constants]
        self.signature = Signature("void", parameters)
        """The signature of the stub, the switch and the loops."""
        self._floats = [a for a in self.constants if a.type.text == "float"]

    def call(self, function: str, type: str, arguments: Iterable[str]) -> str:
        """Returns a call of the ufunc's own function on values of this C++ type: `ufunc::add(self, other, alpha)`."""
        if self.is_generic and self._floats:
            # Naming the type lets the template take a `float` argument either as that type or as a double.
            function = f"{function}<{type}>"
        return f"ufunc::{function}({', '.join(arguments)})"

    def float_argument_checks(self, function: str) -> list[str]:
        """Returns statements that raise an error if a `float` argument would change on conversion to an integer dtype.

        Each check is compiled only if `function` takes that argument as its template type, and not as a double.
        """
        if not self.is_generic or not self._has_integer_dtype():
            return []
        out = Writer()
        for checked in self._floats:
            with out.block(f"if constexpr (requires {{ {self._call_with_probe(function, checked)}; }})"):
                out.line(f'torchgen_lib::check_is_value_of<opmath_t>("{checked.name}", {checked.name});')
        return out.lines

    def _has_integer_dtype(self) -> bool:
        return any(_INTEGER_DTYPES.intersection(loop.dtypes) for loop in self.group.out.ufunc_inner_loop)

    def _call_with_probe(self, function: str, probed: Argument) -> str:
        """Returns a call that compiles only if `function` takes the argument `probed` as an integer `opmath_t`."""
        arguments = []
        for argument in self.inputs:
            if argument.name == probed.name:
                arguments.append("{torchgen_lib::IntegerProbe<opmath_t>()}")
            elif is_passed_as_opmath(argument):
                arguments.append("opmath_t()")
            else:
                arguments.append(argument.name)
        return self.call(function, "opmath_t", arguments)

    def private_name(self, name: str) -> str:
        """Returns a name for a generated helper that no other ufunc in its source has.

        One source can hold several of a library's ufuncs, and two of them can share a function.
        """
        return f"{self.operator}_{name}" if self.is_generic else name

    def declaration(self) -> str:
        """Returns the declaration of the stub and of its pointer type."""
        return f"""\
using {self.operator}_fn = void (*)({", ".join(self.signature.types)});
DECLARE_DISPATCH({self.operator}_fn, {self.name})"""

    def impl(self, kernel: BackendMetadata, callee: str, *first_arguments: str) -> str:
        """Returns the structured kernel, which calls `callee` with `first_arguments` and then the stub's arguments."""
        arguments = [*first_arguments, "*this"]
        arguments += [a.name for a in self.constants]
        return f"""\
TORCH_IMPL_FUNC({kernel.kernel})({impl_signature(self.group).plain}) {{
  {callee}({", ".join(arguments)});
}}"""

    def switch(self, label: str, loops: Mapping[str, str]) -> str:
        """Returns the function that calls the right loop. `loops` has the name of a function template for each dtype.

        For any other dtype the function raises an error, in which `label` names the operator.
        """
        arguments = ", ".join(self.signature.names)
        lines = ["AT_DISPATCH_SWITCH(", f"    {self.iter}.common_dtype(),", f'    "{label}",']
        for dtype, loop in loops.items():
            lines.append(f"    AT_DISPATCH_CASE(at::ScalarType::{dtype}, [&] {{ {loop}<scalar_t>({arguments}); }})")
        lines.append(");")
        return function(self.signature.definition(self.switch_name), lines)

    def loop_template(self, name: str, statements: list[str]) -> str:
        """Returns a function template over `scalar_t` that has the stub's signature and this body."""
        return f"template <typename scalar_t>\n{function(self.signature.definition(name), statements)}"

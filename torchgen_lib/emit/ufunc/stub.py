"""What the CPU and CUDA loops share: the dispatch stub, and the switch over dtypes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from torchgen_lib.cpp.conventions import impl_signature, structured_parameter
from torchgen_lib.cpp.signature import Signature, parameter
from torchgen_lib.emit.text import function
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.types import TENSOR
from torchgen_lib.model.ufunc import DTYPE_CLASSES


class Stub:
    """The function pointer by which PyTorch picks the loop for a device and an instruction set."""

    def __init__(self, group: NativeFunctionsGroup, operator: str | None = None, *, is_generic: bool = False) -> None:
        """A generic function is one template for all types, which need not know Half. ATen's are overloaded."""
        self.group = group
        self.operator = operator or group.out.func.name.name
        self.is_generic = is_generic
        self.name = f"{self.operator}_stub"
        self.inputs = group.functional.func.inputs
        self.tensors = [a for a in self.inputs if a.type == TENSOR]
        self.constants = [a for a in self.inputs if a.type != TENSOR]
        self.local = impl_signature(group).local
        self.iter = self.local("iter")
        iterator = parameter(self.iter, "TensorIteratorBase&")
        self.signature = Signature("void", [iterator, *map(structured_parameter, self.constants)])

    def call(self, function: str, type: str, arguments: Iterable[str]) -> str:
        # With the type named, a template can take a `float` argument as that type or as a double.
        named = self.is_generic and any(a.type.text == "float" for a in self.constants)
        return f"ufunc::{function}{f'<{type}>' if named else ''}({', '.join(arguments)})"

    def float_argument_checks(self, function: str) -> list[str]:
        """Statements that refuse a `float` argument which `function` takes as an integer `T`, unless it is one."""
        dtypes = {dtype for loop in self.group.out.ufunc_inner_loop for dtype in loop.dtypes}
        if not self.is_generic or dtypes.isdisjoint(("Bool", *DTYPE_CLASSES["Integral"])):
            return []
        statements = []
        floats = [a for a in self.constants if a.type.text == "float"]
        for checked in floats:
            arguments = {a.name: "opmath_t()" if a.type.text in ("Tensor", "Scalar") else a.name for a in self.inputs}
            arguments[checked.name] = "{torchgen_lib::IntegerProbe<opmath_t>()}"
            statements += [
                f"if constexpr (requires {{ {self.call(function, 'opmath_t', arguments.values())}; }}) {{",
                f'  torchgen_lib::check_is_value_of<opmath_t>("{checked.name}", {checked.name});',
                "}",
            ]
        return statements

    def private_name(self, name: str) -> str:
        """One source can have several of a library's ufuncs, and two of those can share a function."""
        return f"{self.operator}_{name}" if self.is_generic else name

    def declaration(self) -> str:
        pointer = f"{self.operator}_fn"
        types = ", ".join(p.type for p in self.signature.parameters)
        return f"using {pointer} = void (*)({types});\nDECLARE_DISPATCH({pointer}, {self.name})"

    def impl(self, kernel: BackendMetadata, callee: str, *first_arguments: str) -> str:
        arguments = ", ".join([*first_arguments, "*this", *(a.name for a in self.constants)])
        head = f"TORCH_IMPL_FUNC({kernel.kernel})({impl_signature(self.group).plain})"
        return function(head, [f"{callee}({arguments});"])

    @property
    def switch_name(self) -> str:
        return f"{self.operator}_kernel"

    def switch(self, label: str, loops: Mapping[str, str]) -> str:
        """Calls the function template that `loops` has for the dtype. An unsupported dtype's error has `label`."""
        arguments = ", ".join(self.signature.names)
        cases = [
            f"    AT_DISPATCH_CASE(at::ScalarType::{dtype}, [&] {{ {loop}<scalar_t>({arguments}); }})"
            for dtype, loop in loops.items()
        ]
        head = ["AT_DISPATCH_SWITCH(", f"    {self.iter}.common_dtype(),", f'    "{label}",']
        return function(self.signature.definition(self.switch_name), [*head, *cases, ");"])

    def loop_template(self, name: str, statements: list[str]) -> str:
        return f"template <typename scalar_t>\n{function(self.signature.definition(name), statements)}"

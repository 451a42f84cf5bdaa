"""An operator's arguments as a lazy IR node has them: tensors and scalars become values, and the rest is owned."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.backend.lazy.model import OPERATOR_PROPERTIES
from torchgen_lib.cpp.types import STRING, owning_type
from torchgen_lib.model.schema import Argument, FunctionSchema, Return
from torchgen_lib.model.types import Type

DEFAULT_VALUE = "torch::lazy::Value"


class LazyArgument(NamedTuple):
    name: str
    type: Type
    lazy_type: str
    """The C++ type that the node's constructor takes."""
    is_lazy_value: bool
    """Whether it is an operand of the node. Otherwise it is a member."""

    @property
    def is_optional(self) -> bool:
        return self.type.is_optional

    @property
    def member_type(self) -> str:
        return self.lazy_type.replace(STRING, "::std::string")


class LazyIrSchema:
    """What the methods of the lazy generators are told of a node."""

    def __init__(
        self,
        func: FunctionSchema,
        *,
        symint: bool,
        properties: tuple[str, ...] = OPERATOR_PROPERTIES,
        opkind: str | None = None,
        value_class: str = DEFAULT_VALUE,
    ) -> None:
        self.func = func
        self.symint = symint
        self.properties = properties
        self.returns: tuple[Return, ...] = func.returns
        self.aten_name = func.name.name
        self.node_name = "".join(map(str.capitalize, func.name.identifier.split("_")))
        self.symbol = opkind or f'c10::Symbol::fromQualString("aten::{func.name.name}")'
        self._value_class = value_class
        self.positional_args = tuple(map(self._argument, func.positional))
        self.keyword_args = tuple(map(self._argument, func.keyword_only + func.out))

    def filtered_args(self, *, values: bool = True, scalars: bool = True) -> list[LazyArgument]:
        """The operands, the members, or both, in the order of the schema."""
        return [a for a in self.positional_args + self.keyword_args if (values if a.is_lazy_value else scalars)]

    @property
    def node_ctor_inputs(self) -> str:
        """The constructor's arguments but for the shapes, in a generated kernel."""
        return ", ".join(map(self._constructor_input, self.filtered_args()))

    def _argument(self, argument: Argument) -> LazyArgument:
        name, type = argument.name, argument.type
        is_single = "[" not in type.text
        is_value = {
            "Tensor": True,
            "Scalar": "TreatScalarsAsConstants" not in self.properties,
            "SymInt": self.symint and is_single,
        }.get(type.base, False)
        if not is_value:
            owned = owning_type(type).replace("c10::SymInt", "int64_t")
            # A list of views does not convert to the list of strings that the node keeps.
            return LazyArgument(name, type, owned if is_single else owned.replace(STRING, "::std::string"), False)
        value = DEFAULT_VALUE if type.is_list else self._value_class
        return LazyArgument(name, type, f"::std::optional<{value}>" if type.is_optional else value, True)

    def _constructor_input(self, argument: LazyArgument) -> str:
        name, type = argument.name, argument.type
        inner = f"(*{name})" if type.is_optional else name
        if type.base == "Scalar" and argument.is_lazy_value:
            return f"node_{name}"
        if type.is_tensor_like and type.is_list:
            return f"lazy_{name}_tensorlist"
        if type.is_tensor_like:
            name, value = f"lazy_{name}", f"lazy_{name}->GetIrValue()"
        elif type.base == "SymInt" and self.symint:
            value = f"torch::lazy::GetSymInt{'Value' if argument.is_lazy_value else 'ArrayRefValue'}({inner})"
        elif "[" in type.text:
            vector = argument.lazy_type.removeprefix("::std::optional<")[: -1 if type.is_optional else None]
            value = f"{vector}({inner}.begin(), {inner}.end())"
        else:
            return name
        return f"{name} ? ::std::make_optional({value}) : ::std::nullopt" if type.is_optional else value

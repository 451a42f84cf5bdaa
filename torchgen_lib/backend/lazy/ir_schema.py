"""Describes an operator's arguments as a lazy IR node has them.

Tensors and scalars are the node's *operands*: values that other nodes compute. Every other argument is a *member* of
the node's class, in a type that owns its data.
"""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.backend.lazy.model import OPERATOR_PROPERTIES
from torchgen_lib.cpp.types import STRING, owning_type
from torchgen_lib.model.schema import Argument, FunctionSchema, Return
from torchgen_lib.model.types import Type

DEFAULT_VALUE_CLASS = "torch::lazy::Value"


class LazyArgument(NamedTuple):
    """One argument of a node's constructor."""

    name: str
    type: Type
    lazy_type: str
    """The C++ type that the node's constructor takes."""
    is_lazy_value: bool
    """True for an operand of the node, and False for a member."""

    @property
    def is_optional(self) -> bool:
        return self.type.is_optional

    @property
    def member_type(self) -> str:
        """Returns the C++ type in which the node keeps a member. A string is passed as a view, but kept as a copy."""
        return self.lazy_type.replace(STRING, "::std::string")


class LazyIrSchema:
    """The description of one IR node, which the lazy generators' methods receive. See `docs/lazy.md`."""

    def __init__(
        self,
        func: FunctionSchema,
        *,
        symint: bool,
        properties: tuple[str, ...] = OPERATOR_PROPERTIES,
        opkind: str | None = None,
        value_class: str = DEFAULT_VALUE_CLASS,
    ) -> None:
        self.func = func
        self.symint = symint
        self.properties = properties
        self.returns: tuple[Return, ...] = func.returns
        self.aten_name = func.name.name
        self.node_name = "".join(word.capitalize() for word in func.name.identifier.split("_"))
        self.symbol = opkind or f'c10::Symbol::fromQualString("aten::{func.name.name}")'
        self._value_class = value_class
        self.positional_args = tuple(self._lazy_argument(argument) for argument in func.positional)
        self.keyword_args = tuple(self._lazy_argument(argument) for argument in func.keyword_only + func.out)

    def filtered_args(self, *, values: bool = True, scalars: bool = True) -> list[LazyArgument]:
        """Returns the operands (`values`), the members (`scalars`) or both, in the order of the schema."""
        arguments = []
        for argument in self.positional_args + self.keyword_args:
            is_wanted = values if argument.is_lazy_value else scalars
            if is_wanted:
                arguments.append(argument)
        return arguments

    @property
    def node_ctor_inputs(self) -> str:
        """Returns the arguments that a generated kernel gives to the node's constructor, without the shapes."""
        return ", ".join(self._constructor_input(argument) for argument in self.filtered_args())

    def _is_operand(self, type: Type) -> bool:
        if type.base == "Scalar":
            return "TreatScalarsAsConstants" not in self.properties
        if type.base == "SymInt":
            return self.symint and not _has_list(type)
        return type.base == "Tensor"

    def _lazy_argument(self, argument: Argument) -> LazyArgument:
        type = argument.type
        is_operand = self._is_operand(type)
        if is_operand:
            lazy_type = DEFAULT_VALUE_CLASS if type.is_list else self._value_class
            if type.is_optional:
                lazy_type = f"::std::optional<{lazy_type}>"
        else:
            lazy_type = owning_type(type).replace("c10::SymInt", "int64_t")
            if _has_list(type):
                # A list of views does not convert to the list of strings that the node keeps.
                lazy_type = lazy_type.replace(STRING, "::std::string")
        return LazyArgument(argument.name, type, lazy_type, is_operand)

    def _constructor_input(self, argument: LazyArgument) -> str:
        """Returns one argument of the constructor. It may use a variable that `lazy_tensor_decls` has declared."""
        name = argument.name
        type = argument.type
        if type.base == "Scalar" and argument.is_lazy_value:
            return f"node_{name}"
        if type.is_tensor_like and type.is_list:
            return f"lazy_{name}_tensorlist"
        if type.is_tensor_like:
            return if_present(argument, f"lazy_{name}", f"lazy_{name}->GetIrValue()")

        content = f"(*{name})" if type.is_optional else name
        if type.base == "SymInt" and self.symint:
            converter = "GetSymIntValue" if argument.is_lazy_value else "GetSymIntArrayRefValue"
            return if_present(argument, name, f"torch::lazy::{converter}({content})")
        if _has_list(type):
            vector = argument.lazy_type
            if type.is_optional:
                vector = vector.removeprefix("::std::optional<").removesuffix(">")
            return if_present(argument, name, f"{vector}({content}.begin(), {content}.end())")
        return name


def operands_of(schema: LazyIrSchema) -> list[LazyArgument]:
    return schema.filtered_args(scalars=False)


def optional_operands_of(schema: LazyIrSchema) -> list[LazyArgument]:
    return [operand for operand in operands_of(schema) if operand.is_optional]


def members_of(schema: LazyIrSchema) -> list[LazyArgument]:
    return schema.filtered_args(values=False)


def device_sources(schema: LazyIrSchema) -> list[str]:
    """Returns the names of the arguments from which a kernel can learn its device: the tensors, then the devices."""
    arguments = schema.filtered_args()
    tensors = [argument.name for argument in arguments if argument.type.is_tensor_like]
    devices = [argument.name for argument in arguments if argument.type.base == "Device"]
    return tensors + devices


def if_present(argument: LazyArgument, condition: str, value: str) -> str:
    """Returns the C++ `value`, or for an optional argument, an optional that has `value` if `condition` holds."""
    if argument.is_optional:
        return f"{condition} ? ::std::make_optional({value}) : ::std::nullopt"
    return value


def _has_list(type: Type) -> bool:
    """True for a list or an optional list."""
    return "[" in type.text

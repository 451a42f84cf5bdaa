"""The types of the schema language."""

from __future__ import annotations

from typing import NamedTuple

BASE_TYPES = (
    "Tensor",
    "Scalar",
    "int",
    "float",
    "bool",
    "str",
    "SymInt",
    "SymBool",
    "ScalarType",
    "Layout",
    "Device",
    "DeviceIndex",
    "MemoryFormat",
    "QScheme",
    "Generator",
    "Storage",
    "Stream",
    "DimVector",
    "Dimname",
)


class Type(NamedTuple):
    """A base type, or an optional or a list of another type."""

    text: str
    """As written, without alias annotation: `SymInt[2]?`."""
    base: str
    """The innermost type: `SymInt`."""
    elem: Type | None = None
    """What the optional or the list holds."""
    size: int | None = None
    """The length of a sized list."""

    def __str__(self) -> str:
        return self.text

    @property
    def is_optional(self) -> bool:
        return self.text[-1] == "?"

    @property
    def is_list(self) -> bool:
        return self.text[-1] == "]"

    @property
    def is_tensor_like(self) -> bool:
        return self.base == "Tensor"


def base_type(name: str) -> Type:
    return Type(name, name)


def optional_of(elem: Type) -> Type:
    return Type(f"{elem.text}?", elem.base, elem)


def list_of(elem: Type, size: int | None = None) -> Type:
    return Type(f"{elem.text}[{size or ''}]", elem.base, elem, size)


TENSOR = base_type("Tensor")


class Annotation(NamedTuple):
    """Which storage a tensor shares, and whether it is written: the `a!` of `Tensor(a!)`."""

    alias_set: tuple[str, ...]
    is_write: bool
    alias_set_after: tuple[str, ...] = ()

    def __str__(self) -> str:
        text = "|".join(self.alias_set) + "!" * self.is_write
        return f"{text} -> {'|'.join(self.alias_set_after)}" if self.alias_set_after else text


def annotated(type: Type, annotation: Annotation | None) -> str:
    if annotation is None:
        return type.text
    return f"{type.base}({annotation}){type.text[len(type.base) :]}"

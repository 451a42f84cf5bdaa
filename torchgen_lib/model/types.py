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
    """A base type, or an optional or a list of another type. The examples below are for `SymInt[2]?`."""

    text: str
    """The type as a schema writes it, without any alias annotation: `SymInt[2]?`."""
    base: str
    """The innermost type: `SymInt`."""
    elem: Type | None = None
    """The type that the optional or the list holds: `SymInt[2]`. It is None for a base type."""
    size: int | None = None
    """The length, if the type itself is a list with a size, as `SymInt[2]` is."""

    def __str__(self) -> str:
        return self.text

    @property
    def is_optional(self) -> bool:
        """True if the outermost type is an optional: for `int[]?`, but not for `Tensor?[]`."""
        return self.text[-1] == "?"

    @property
    def is_list(self) -> bool:
        """True if the outermost type is a list: for `Tensor?[]`, but not for `int[]?`."""
        return self.text[-1] == "]"

    @property
    def is_tensor_like(self) -> bool:
        """True for `Tensor`, and for any optional or list of it."""
        return self.base == "Tensor"


def base_type(name: str) -> Type:
    """Returns the type with this name, which is one of `BASE_TYPES`."""
    return Type(name, name)


def optional_of(elem: Type) -> Type:
    """Returns the type `elem?`."""
    return Type(f"{elem.text}?", elem.base, elem)


def list_of(elem: Type, size: int | None = None) -> Type:
    """Returns the type `elem[]` or `elem[size]`."""
    return Type(f"{elem.text}[{size or ''}]", elem.base, elem, size)


TENSOR = base_type("Tensor")


class Annotation(NamedTuple):
    """An alias annotation, such as the `a!` of `Tensor(a!)`. It says what a tensor aliases, and if it is written."""

    alias_set: tuple[str, ...]
    """The letters before any `->`. Tensors with the same letter share memory."""
    is_write: bool
    alias_set_after: tuple[str, ...] = ()
    """The letters or the `*` after `->`, which say what the tensor aliases after the call."""

    def __str__(self) -> str:
        text = "|".join(self.alias_set)
        if self.is_write:
            text += "!"
        if self.alias_set_after:
            text += " -> " + "|".join(self.alias_set_after)
        return text


def annotated(type: Type, annotation: Annotation | None) -> str:
    """Returns a type as a schema writes it, with the annotation after the base type: `Tensor(a!)[]`."""
    if annotation is None:
        return type.text
    suffixes = type.text.removeprefix(type.base)
    return f"{type.base}({annotation}){suffixes}"

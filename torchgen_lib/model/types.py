"""The types of the schema language."""

from __future__ import annotations

import re
from collections.abc import Sequence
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
"""The base types of ATen's schemas."""
LIBRARY_BASE_TYPES = (
    "complex",
    "None",
    "Any",
    "AnyClassType",
    "AnyEnumType",
    "Capsule",
    "Quantizer",
    "ConstQuantizerPtr",
)
"""The other base types that PyTorch's parser knows."""
GENERIC_TYPES = {
    "Dict": "Dict(str, Tensor)",
    "Union": "Union(int, str)",
    "Future": "Future(Tensor)",
    "Await": "Await(Tensor)",
    "RRef": "RRef(Tensor)",
}
"""The types that take other types in parentheses, each with an example."""
TUPLE = "tuple"
"""The base of a tuple, such as `(Tensor, int)`."""
CLASS_PREFIX = "__torch__.torch.classes."
"""The start of a custom class's name."""
ALIAS_LETTERS = "abcdefghijklmnopqrstuvwxyz"
"""The names that an alias set can have in ATen."""
FLAT_SYMINT = re.compile(r"SymInt(\[\d*\])?\??")
"""Matches the types of SymInt that C++ can pass unboxed."""

_DISPATCHED = re.compile(r"Tensor\??(\[\d*\])?")


class Type(NamedTuple):
    """A base type, or an optional or a list of another type. The examples below are for `SymInt[2]?`."""

    text: str
    """The type as a schema writes it, without any alias annotation: `SymInt[2]?`."""
    base: str
    """The innermost type: `SymInt`. For a type with `parts`, it is `TUPLE` or one of `GENERIC_TYPES`."""
    elem: Type | None = None
    """The type that the optional or the list holds: `SymInt[2]`. It is None for a base type."""
    size: int | None = None
    """The length, if the type itself is a list with a size, as `SymInt[2]` is."""
    parts: tuple[Type, ...] = ()
    """The types in the parentheses of the innermost type, such as a `Dict`'s key and value."""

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
        """True for the types in which the dispatcher sees tensors: `Tensor`, `Tensor?`, `Tensor[]` and `Tensor?[]`."""
        return self.base == "Tensor" and (self.elem is None or _DISPATCHED.fullmatch(self.text) is not None)

    @property
    def holds_tensors(self) -> bool:
        """True if a value of this type can have a tensor inside it, as one of `Dict(str, Tensor[])` or `Any` can."""
        if self.base in (TUPLE, "Dict", "Union"):
            return any(part.holds_tensors for part in self.parts)
        return self.base in ("Tensor", "Any")

    @property
    def is_class(self) -> bool:
        """True if the innermost type is a custom class."""
        return self.base.startswith(CLASS_PREFIX)


def base_type(name: str) -> Type:
    """Returns the base type or the custom class with this name."""
    return Type(name, name)


def compound_of(base: str, parts: Sequence[Type]) -> Type:
    """Returns the tuple of these types if `base` is `TUPLE`, or else a type such as `Dict(str, Tensor)`."""
    name = "" if base == TUPLE else base
    return Type(f"{name}({', '.join(part.text for part in parts)})", base, parts=tuple(parts))


def optional_of(elem: Type) -> Type:
    """Returns the type `elem?`."""
    return Type(f"{elem.text}?", elem.base, elem, parts=elem.parts)


def list_of(elem: Type, size: int | None = None) -> Type:
    """Returns the type `elem[]` or `elem[size]`."""
    return Type(f"{elem.text}[{'' if size is None else size}]", elem.base, elem, size, elem.parts)


TENSOR = base_type("Tensor")
NONE = base_type("None")


class Annotation(NamedTuple):
    """An alias annotation, such as the `a!` of `Tensor(a!)`. It says what a tensor aliases, and if it is written."""

    alias_set: tuple[str, ...]
    """The names before any `->`. Tensors with the same name share memory, and `*` may share it with any."""
    is_write: bool
    alias_set_after: tuple[str, ...] = ()
    """The names or the `*` after `->`, which say what the tensor aliases after the call."""

    def __str__(self) -> str:
        text = "|".join(self.alias_set)
        if self.is_write:
            text += "!"
        if self.alias_set_after:
            text += " -> " + "|".join(self.alias_set_after)
        return text

    @property
    def spelling(self) -> str:
        """Returns the annotation as it follows a type: `(a!)`, or just `!`."""
        return f"({self})" if self.alias_set else "!"

    @property
    def names(self) -> tuple[str, ...]:
        """Returns the alias sets on both sides of the arrow."""
        return self.alias_set + self.alias_set_after


WRITTEN_ALONE = Annotation((), is_write=True)
"""The annotation of `Tensor!`, PyTorch's short way to write a tensor that is written and aliases no other."""


def annotated(type: Type, annotation: Annotation | None) -> str:
    """Returns a type as a schema writes it, with the annotation after the base type: `Tensor(a!)[]`."""
    if annotation is None:
        return type.text
    suffixes = type.text.removeprefix(type.base)
    return f"{type.base}{annotation.spelling}{suffixes}"

"""An operator's schema: its name, arguments and returns. `str()` of any part gives the text that declares it.

In this schema, `self` and `other` are positional, `alpha` is keyword-only, and `out` is an out argument:

    add.out(Tensor self, Tensor other, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property
from typing import NamedTuple

from torchgen_lib.model.types import Annotation, Type, annotated

FUNCTIONAL_SUFFIX = "_functional"
"""The suffix of a derived functional form whose plain name is taken by the form that writes its arguments."""

# Python's augmented assignments: `__iand__` is the in-place form of `__and__`.
_AUGMENTED_ASSIGNMENTS = frozenset(
    ("iadd", "iand", "idiv", "ilshift", "imod", "imul", "ior", "ipow", "irshift", "isub", "ixor")
)
_TENSOR_OPTIONS = [("dtype", "ScalarType"), ("layout", "Layout"), ("device", "Device"), ("pin_memory", "bool")]


class OperatorName(NamedTuple):
    """The name of one overload. The examples below are for `add_.Tensor`."""

    name: str
    """The part before the dot: `add_`."""
    overload_name: str
    """The part after the dot, or "" if there is none: `Tensor`."""
    root: str
    """The name that all the forms and overloads of the operation share: `add`."""
    inplace: bool
    identifier: str
    """The name and the overload name as one C++ identifier: `add__Tensor`."""

    @staticmethod
    def parse(text: str) -> OperatorName:
        """Returns the name that `text`, such as `add_.Tensor`, spells. It does not check the characters."""
        name, _, overload_name = text.partition(".")
        if _is_dunder(name):
            word = name[2:-2]
            inplace = word in _AUGMENTED_ASSIGNMENTS
            root = word.removeprefix("i") if inplace else word
        else:
            inplace = name.endswith("_")
            root = name.removesuffix("_" if inplace else FUNCTIONAL_SUFFIX)
        identifier = f"{name}_{overload_name}" if overload_name else name
        return OperatorName(name, overload_name, root, inplace, identifier)

    def __str__(self) -> str:
        return f"{self.name}.{self.overload_name}" if self.overload_name else self.name

    @property
    def plain_name(self) -> str:
        """Returns the name without its in-place or derived marker: `add` for `add_`, `__and__` for `__iand__`."""
        return f"__{self.root}__" if _is_dunder(self.name) else self.root


def _is_dunder(name: str) -> bool:
    """True if the name is one word between double underscores, as `__and__` is."""
    return name.startswith("__") and name.endswith("__") and len(name) > 4 and "_" not in name[2:-2]


class Argument(NamedTuple):
    """One argument of a schema, such as `Tensor(a!) out` or `int dim=0`."""

    name: str
    type: Type
    default: str | None = None
    """The text after `=`."""
    annotation: Annotation | None = None

    def __str__(self) -> str:
        text = f"{annotated(self.type, self.annotation)} {self.name}"
        return text if self.default is None else f"{text}={self.default}"

    @property
    def is_write(self) -> bool:
        """True if the operator writes this argument."""
        return self.annotation is not None and self.annotation.is_write


class Return(NamedTuple):
    """One result of a schema, such as `Tensor` or `Tensor(a!) values`."""

    name: str | None
    type: Type
    annotation: Annotation | None = None

    def __str__(self) -> str:
        text = annotated(self.type, self.annotation)
        return f"{text} {self.name}" if self.name else text

    @property
    def is_write(self) -> bool:
        """True if this result is an argument that the operator has written."""
        return self.annotation is not None and self.annotation.is_write


class SchemaKind(Enum):
    """Where an operator puts its results: in new tensors, in `self`, in out arguments, or in other arguments."""

    functional = "functional"
    inplace = "in-place"
    out = "out="
    mutable = "mutable"


@dataclass(frozen=True)
class FunctionSchema:
    """The parsed `func:` line of an operator."""

    name: OperatorName
    positional: tuple[Argument, ...]
    """The arguments before `*`."""
    keyword_only: tuple[Argument, ...]
    """The arguments after `*` that are not written."""
    out: tuple[Argument, ...]
    """The arguments after `*` that are written."""
    returns: tuple[Return, ...]
    namespace: str | None = None
    """The `myops` of `myops::softclip`, where the text has one."""

    # The fields below follow from those above. Nearly every command reads them, and computing them at construction
    # is cheaper than `cached_property`, which takes a lock before Python 3.12.
    inputs: tuple[Argument, ...] = field(init=False, repr=False, compare=False)
    """Every argument but the out arguments."""
    arguments: tuple[Argument, ...] = field(init=False, repr=False, compare=False)
    """Every argument, in the order of the schema."""
    mutations: tuple[Argument, ...] = field(init=False, repr=False, compare=False)
    """The written arguments, in the order in which the functional form returns their new values."""
    tensor_options: tuple[Argument, ...] = field(init=False, repr=False, compare=False)
    """The arguments `dtype, layout, device, pin_memory`, which C++ can pass as one `TensorOptions`, or else ()."""
    kind: SchemaKind = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        inputs = self.positional + self.keyword_only
        mutations = self._find_mutations()
        # A frozen dataclass refuses plain assignment, even here.
        vars(self).update(
            inputs=inputs,
            arguments=inputs + self.out,
            mutations=mutations,
            tensor_options=self._find_tensor_options(),
            kind=self._find_kind(mutations),
        )

    @staticmethod
    def parse(text: str) -> FunctionSchema:
        """Returns the schema that `text` spells, or raises `SchemaError`, which has the offset of the fault."""
        from torchgen_lib.model.schema_parser import parse_schema  # That module imports this one.

        return parse_schema(text)

    def __str__(self) -> str:
        return self.text

    @cached_property
    def text(self) -> str:
        """Returns the schema as text, with canonical spacing."""
        arguments = [_text_of(a) for a in self.arguments]
        if self.keyword_only or self.out:
            arguments.insert(len(self.positional), "*")
        returns = ", ".join([_text_of(r) for r in self.returns])
        if len(self.returns) != 1:
            returns = f"({returns})"
        prefix = f"{self.namespace}::" if self.namespace else ""
        return f"{prefix}{self.name}({', '.join(arguments)}) -> {returns}"

    @cached_property
    def has_symint(self) -> bool:
        """True if an input is a SymInt, or an optional or a list of them."""
        return "SymInt" in [a.type.base for a in self.inputs]

    @property
    def kernel_name(self) -> str:
        """Returns the kernel's name for an entry that names none: `add`, `add_` or `add_out`."""
        return f"{self.name.name}_out" if self.out else self.name.name

    @property
    def self_argument(self) -> Argument | None:
        """Returns the positional argument called `self`, or None if there is none."""
        for argument in self.positional:
            if argument.name == "self":
                return argument
        return None

    @property
    def tensors(self) -> list[Argument]:
        """Returns the inputs that are tensors, optional tensors, or lists of either."""
        return [a for a in self.inputs if a.type.is_tensor_like]

    @property
    def returned_mutations(self) -> tuple[Argument, ...]:
        """Returns the written arguments that the operator also returns."""
        written_returns = [r for r in self.returns if r.is_write]
        return self.mutations[: len(written_returns)]

    @property
    def unreturned_mutations(self) -> tuple[Argument, ...]:
        """Returns the written arguments that the operator does not return, such as a running mean."""
        if not self.mutations:
            return ()
        return self.mutations[len(self.returned_mutations) :]

    def _find_mutations(self) -> tuple[Argument, ...]:
        written = [a for a in self.out + self.positional if a.annotation and a.annotation.is_write]
        if len(written) > 1:
            # The arguments that are returned come first. Within each of the two parts, `self` comes first.
            returned = [r.annotation for r in self.returns]
            written.sort(key=lambda a: (a.annotation not in returned, a.name != "self"))
        return tuple(written)

    def _find_tensor_options(self) -> tuple[Argument, ...]:
        for start, first in enumerate(self.keyword_only):
            if first.name == "dtype":
                run = self.keyword_only[start : start + len(_TENSOR_OPTIONS)]
                if [(a.name, a.type.text.removesuffix("?")) for a in run] == _TENSOR_OPTIONS:
                    return run
        return ()

    def _find_kind(self, mutations: tuple[Argument, ...]) -> SchemaKind:
        if self.name.inplace:
            return SchemaKind.inplace
        if self.out:
            return SchemaKind.out
        for argument in mutations:
            # A written `self` alone does not count: `record_stream(Tensor(a!) self, ...)` changes no value.
            if argument.name != "self":
                return SchemaKind.mutable
        return SchemaKind.functional


@cache
def _text_of(part: Argument | Return) -> str:
    """Returns `str(part)`. It is cached because most arguments appear in many schemas."""
    return str(part)

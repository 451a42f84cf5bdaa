"""An operator's schema: its name, arguments and returns. `str()` of any part gives the text that declares it.

In this schema, `self` and `other` are positional, `alpha` is keyword-only, and `out` is an out argument:

    add.out(Tensor self, Tensor other, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from typing import NamedTuple

from torchgen_lib.model.types import FLAT_SYMINT, NONE, Annotation, Type, annotated
from torchgen_lib.support.lazy_attribute import lazy_attribute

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
    """True if the name ends in `_`, and the schema is that of an in-place form."""
    identifier: str
    """The name and the overload name as one C++ identifier: `add__Tensor`."""
    cpp_name: str
    """The name of the C++ function. It is `name`, unless C++ or another operator has taken that."""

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
        return OperatorName(name, overload_name, root, inplace, identifier, name)

    def __str__(self) -> str:
        return f"{self.name}.{self.overload_name}" if self.overload_name else self.name

    @property
    def plain_name(self) -> str:
        """Returns the name without its in-place or derived marker: `add` for `add_`, `__and__` for `__iand__`."""
        is_marked = self.root != self.name and _is_dunder(self.name)
        return f"__{self.root}__" if is_marked else self.root


def _is_dunder(name: str) -> bool:
    """True if the name is one word between double underscores, as `__and__` is."""
    return name.startswith("__") and name.endswith("__") and len(name) > 4 and "_" not in name[2:-2]


class Argument(NamedTuple):
    """One argument of a schema, such as `Tensor(a!) out` or `int dim=0`."""

    name: str
    """The name in C++. It is the `schema_name`, unless C++ has taken that."""
    type: Type
    default: str | None = None
    """The text after `=`."""
    annotation: Annotation | None = None
    """What the annotations in the type say of its tensors. It is None for a type that holds no tensor."""
    spelled_type: str = ""
    """The type with its annotations, unless it is simply `annotation` after the word `Tensor`: `Tensor[](a!)`."""
    renamed_from: str = ""
    """The name in the schema, if it is not `name`."""

    def __str__(self) -> str:
        text = f"{self.spelled_type or annotated(self.type, self.annotation)} {self.schema_name}"
        return text if self.default is None else f"{text}={self.default}"

    @property
    def schema_name(self) -> str:
        """Returns the name under which PyTorch knows the argument."""
        return self.renamed_from or self.name

    def with_cpp_name(self, name: str) -> Argument:
        """Returns the same argument of the schema, with this name in C++."""
        return self._replace(name=name, renamed_from="" if name == self.schema_name else self.schema_name)

    @property
    def is_write(self) -> bool:
        """True if the operator writes this argument."""
        return self.annotation is not None and self.annotation.is_write


class Return(NamedTuple):
    """One result of a schema, such as `Tensor` or `Tensor(a!) values`."""

    name: str | None
    type: Type
    annotation: Annotation | None = None
    """It is None if the result aliases no argument. Unless it says that the result is written, the result is a view."""
    spelled_type: str = ""
    """The type with its annotations, unless it is simply `annotation` after the word `Tensor`."""

    def __str__(self) -> str:
        text = self.spelled_type or annotated(self.type, self.annotation)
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

    # A kind is the key of many dicts, and Enum's own hash is written in Python.
    __hash__ = object.__hash__


@dataclass(frozen=True, init=False)
class FunctionSchema:
    """The parsed `func:` line of an operator."""

    name: OperatorName
    positional: tuple[Argument, ...]
    """The arguments before `*`."""
    keyword_only: tuple[Argument, ...]
    """The arguments after `*`, but for the out arguments."""
    out: tuple[Argument, ...]
    """The written arguments after `*`, if the schema is that of an out= form."""
    returns: tuple[Return, ...]
    namespace: str | None = None
    """The `myops` of `myops::softclip`, where the text has one."""
    is_conventional: bool = field(default=True, compare=False)
    """False if it returns written arguments, but not as ATen's operators do. C++ then returns them by value."""

    # The fields below follow from those above. Nearly every command reads them, and computing them at construction
    # is cheaper than at their first use.
    inputs: tuple[Argument, ...] = field(init=False, repr=False, compare=False)
    """Every argument but the out arguments."""
    arguments: tuple[Argument, ...] = field(init=False, repr=False, compare=False)
    """Every argument, in the order of the schema."""
    mutations: tuple[Argument, ...] = field(init=False, repr=False, compare=False)
    """The written arguments, in the order in which the functional form returns their new values."""
    tensor_options: tuple[Argument, ...] = field(init=False, repr=False, compare=False)
    """The arguments `dtype, layout, device, pin_memory`, which C++ can pass as one `TensorOptions`, or else ()."""
    kind: SchemaKind = field(init=False, repr=False, compare=False)

    def __init__(
        self,
        name: OperatorName,
        positional: tuple[Argument, ...],
        keyword_only: tuple[Argument, ...],
        out: tuple[Argument, ...],
        returns: tuple[Return, ...],
        namespace: str | None = None,
        is_conventional: bool = True,
    ) -> None:
        # A frozen dataclass refuses plain assignment, even here.
        assign = object.__setattr__
        assign(self, "name", name)
        assign(self, "positional", positional)
        assign(self, "keyword_only", keyword_only)
        assign(self, "out", out)
        assign(self, "returns", returns)
        assign(self, "namespace", namespace)
        assign(self, "is_conventional", is_conventional)
        inputs = positional + keyword_only
        assign(self, "inputs", inputs)
        assign(self, "arguments", inputs + out)
        assign(self, "mutations", self._find_mutations(inputs))
        assign(self, "tensor_options", self._find_tensor_options() if keyword_only else ())
        assign(self, "kind", self._find_kind(self.mutations))

    @staticmethod
    def parse(text: str) -> FunctionSchema:
        """Returns the schema that `text` spells, or raises `SchemaError`, which has the offset of the fault."""
        from torchgen_lib.model.schema_parser import parse_schema  # That module imports this one.

        return parse_schema(text)

    def __str__(self) -> str:
        return self.text

    @lazy_attribute
    def text(self) -> str:
        """Returns the schema as text, with canonical spacing."""
        arguments = list(map(_text_of, self.arguments))
        if self.keyword_only or self.out:
            arguments.insert(len(self.positional), "*")
        returns = ", ".join(map(_text_of, self.returns))
        if len(self.returns) != 1 or returns.startswith("("):
            returns = f"({returns})"
        prefix = f"{self.namespace}::" if self.namespace else ""
        return f"{prefix}{self.name}({', '.join(arguments)}) -> {returns}"

    @lazy_attribute
    def has_symint(self) -> bool:
        """True if an input is a `SymInt`, a `SymInt[]`, or an optional one: the types that C++ has in two forms."""
        return any(FLAT_SYMINT.fullmatch(a.type.text) for a in self.inputs if a.type.base == "SymInt")

    @lazy_attribute
    def kernel_name(self) -> str:
        """Returns the kernel's name for an entry that names none: `add`, `add_` or `add_out`."""
        return f"{self.name.cpp_name}_out" if self.out else self.name.cpp_name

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
    def tensor_holders(self) -> list[Argument]:
        """Returns the inputs that can have tensors inside them: the `tensors` and the `hidden_tensors`."""
        return [a for a in self.inputs if a.type.holds_tensors]

    @property
    def hidden_tensors(self) -> list[Argument]:
        """Returns the inputs that hold tensors where the dispatcher does not look, such as a tuple or `Tensor[]?`."""
        return [a for a in self.tensor_holders if not a.type.is_tensor_like]

    @property
    def device_argument(self) -> Argument | None:
        """Returns the first input of the type `Device` or `Device?`, or None if there is none."""
        for argument in self.inputs:
            if argument.type.text in ("Device", "Device?"):
                return argument
        return None

    @property
    def returns_nothing(self) -> bool:
        """True for `-> ()`, and for `-> None`, which PyTorch counts as one result."""
        return [r.type for r in self.returns] in ([], [NONE])

    @property
    def has_annotations(self) -> bool:
        """True if an alias annotation stands anywhere in the schema, even where it says nothing of a tensor."""
        parts: list[Argument | Return] = [*self.arguments, *self.returns]
        return any(part.annotation or part.spelled_type for part in parts)

    @property
    def alias_names(self) -> set[str]:
        """Returns the names that a new alias set in the schema must avoid."""
        names: set[str] = set()
        parts: list[Argument | Return] = [*self.arguments, *self.returns]
        for part in parts:
            if part.annotation:
                names.update(part.annotation.names)
            # Only the spelling has the annotation of a type that holds no tensor, as in `str(a)`.
            names.update(re.findall(r"\w+", part.spelled_type))
        return names

    def aliased_by(self, result: Return) -> list[Argument]:
        """Returns the arguments with which a result may share memory."""
        if result.annotation is None:
            return []
        names = set(result.annotation.alias_set)
        if "*" in names:
            return [a for a in self.arguments if a.type.holds_tensors]
        return [a for a in self.arguments if a.annotation and names.intersection(a.annotation.names)]

    def returned_argument(self, result: Return) -> Argument:
        """Returns the argument that a written result is. If it is optional and the result is not, it may be absent."""
        return self.aliased_by(result)[0]

    @lazy_attribute
    def new_results(self) -> list[Return]:
        """Returns the results that are not certain to be a written argument. A functional form returns them first."""
        return [r for r in self.returns if not r.is_write or self.returned_argument(r).type != r.type]

    @property
    def returned_mutations(self) -> tuple[Argument, ...]:
        """Returns the written arguments that the operator also returns, and that are no `new_results`."""
        written_returns = [r for r in self.returns if r.is_write]
        if self.is_conventional:
            return self.mutations[: len(written_returns)]
        returned = [self.returned_argument(r) for r in written_returns if r not in self.new_results]
        return tuple(a for a in self.mutations if a in returned)

    @property
    def unreturned_mutations(self) -> tuple[Argument, ...]:
        """Returns the written arguments that the operator does not return, such as a running mean."""
        if not self.mutations:
            return ()
        returned = self.returned_mutations
        return tuple([a for a in self.mutations if a not in returned])

    def with_cpp_names(self, names: Mapping[str, str]) -> FunctionSchema:
        """Returns the same schema with other names in C++ for some arguments. The keys are the schema's names."""

        def renamed(arguments: tuple[Argument, ...]) -> tuple[Argument, ...]:
            return tuple(a.with_cpp_name(names.get(a.schema_name, a.name)) for a in arguments)

        return replace(
            self, positional=renamed(self.positional), keyword_only=renamed(self.keyword_only), out=renamed(self.out)
        )

    def _find_mutations(self, inputs: tuple[Argument, ...]) -> tuple[Argument, ...]:
        written = [a for a in self.out + inputs if a.annotation and a.annotation.is_write]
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

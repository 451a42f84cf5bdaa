"""An operator's schema: its name, arguments and returns. Each part prints back to its source."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property
from typing import NamedTuple

from torchgen_lib.model.types import Annotation, Type, annotated

FUNCTIONAL_SUFFIX = "_functional"
# Python's augmented assignments: `__iand__` is the in-place form of `__and__`.
_AUGMENTED = frozenset(
    f"i{name}" for name in ["add", "and", "div", "lshift", "mod", "mul", "or", "pow", "rshift", "sub", "xor"]
)
_TENSOR_OPTIONS = [("dtype", "ScalarType"), ("layout", "Layout"), ("device", "Device"), ("pin_memory", "bool")]


class OperatorName(NamedTuple):
    """`add_.Tensor` has the name `add_`, the overload name `Tensor` and the root `add`."""

    name: str
    overload_name: str
    root: str
    inplace: bool
    identifier: str
    """The name and overload as one C++ identifier: `add__Tensor`."""

    @staticmethod
    def parse(text: str) -> OperatorName:
        name, _, overload = text.partition(".")
        if _is_dunder(name):
            inplace = name[2:-2] in _AUGMENTED
            root = name[2 + inplace : -2]
        else:
            inplace = name.endswith("_")
            root = name[:-1] if inplace else name.removesuffix(FUNCTIONAL_SUFFIX)
        return OperatorName(name, overload, root, inplace, f"{name}_{overload}" if overload else name)

    def __str__(self) -> str:
        return f"{self.name}.{self.overload_name}" if self.overload_name else self.name

    @property
    def plain_name(self) -> str:
        """The name without its mark of an in-place or derived functional form."""
        return f"__{self.root}__" if _is_dunder(self.name) else self.root


def _is_dunder(name: str) -> bool:
    return name[:2] == "__" == name[-2:] and len(name) > 4 and "_" not in name[2:-2]


class Argument(NamedTuple):
    name: str
    type: Type
    default: str | None = None
    annotation: Annotation | None = None

    def __str__(self) -> str:
        text = f"{annotated(self.type, self.annotation)} {self.name}"
        return text if self.default is None else f"{text}={self.default}"

    @property
    def is_write(self) -> bool:
        return self.annotation is not None and self.annotation.is_write


class Return(NamedTuple):
    name: str | None
    type: Type
    annotation: Annotation | None = None

    def __str__(self) -> str:
        text = annotated(self.type, self.annotation)
        return f"{text} {self.name}" if self.name else text

    @property
    def is_write(self) -> bool:
        return self.annotation is not None and self.annotation.is_write


_text_of = cache(str)


class SchemaKind(Enum):
    """Where an operator puts its result."""

    functional = "functional"
    inplace = "in-place"
    out = "out="
    mutable = "mutable"


@dataclass(frozen=True)
class FunctionSchema:
    name: OperatorName
    positional: tuple[Argument, ...]
    keyword_only: tuple[Argument, ...]
    """The arguments after `*` that are not written."""
    out: tuple[Argument, ...]
    """The arguments after `*` that are written."""
    returns: tuple[Return, ...]
    namespace: str | None = None
    """The `myops` of `myops::softclip`, where the text has one."""

    @staticmethod
    def parse(text: str) -> FunctionSchema:
        """Raises `SchemaError`, which has the offset of the fault."""
        from torchgen_lib.model.schema_parser import parse_schema  # It builds this class.

        return parse_schema(text)

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        arguments = list(map(_text_of, self.arguments))
        if self.keyword_only or self.out:
            arguments.insert(len(self.positional), "*")
        returns = ", ".join(map(_text_of, self.returns))
        if len(self.returns) != 1:
            returns = f"({returns})"
        prefix = f"{self.namespace}::" if self.namespace else ""
        return f"{prefix}{self.name}({', '.join(arguments)}) -> {returns}"

    @cached_property
    def arguments(self) -> tuple[Argument, ...]:
        """Every argument, in the order of the schema."""
        return self.positional + self.keyword_only + self.out

    @cached_property
    def inputs(self) -> tuple[Argument, ...]:
        """Every argument but the out= ones."""
        return self.positional + self.keyword_only

    @property
    def kernel_name(self) -> str:
        """What its kernel is called where nothing names one: `add`, `add_`, `add_out`."""
        return f"{self.name.name}_out" if self.out else self.name.name

    @property
    def self_argument(self) -> Argument | None:
        for argument in self.positional:
            if argument.name == "self":
                return argument
        return None

    @cached_property
    def tensor_options(self) -> tuple[Argument, ...]:
        """The run `dtype, layout, device, pin_memory`, which C++ passes as one `TensorOptions`; or ()."""
        for start in range(len(self.keyword_only) - 3):
            run = self.keyword_only[start : start + 4]
            if [(a.name, a.type.text.removesuffix("?")) for a in run] == _TENSOR_OPTIONS:
                return run
        return ()

    @cached_property
    def has_symint(self) -> bool:
        return "SymInt" in [a.type.base for a in self.inputs]

    @cached_property
    def kind(self) -> SchemaKind:
        if self.name.inplace:
            return SchemaKind.inplace
        if self.out:
            return SchemaKind.out
        # A written `self` alone does not count: `record_stream(Tensor(a!) self, ...)` changes no value.
        if any(a.annotation and a.is_write and a.name != "self" for a in self.positional):
            return SchemaKind.mutable
        return SchemaKind.functional

    @cached_property
    def mutations(self) -> tuple[Argument, ...]:
        """The written arguments, in the order in which the functional form returns their new values."""
        written = [a for a in self.out + self.positional if a.annotation and a.is_write]
        if len(written) > 1:
            returned = [r.annotation for r in self.returns]
            written.sort(key=lambda a: (a.annotation not in returned, a.name != "self"))
        return tuple(written)

    @property
    def tensors(self) -> list[Argument]:
        """The inputs that are tensors or lists of them."""
        return [a for a in self.inputs if a.type.is_tensor_like]

    @property
    def unreturned_mutations(self) -> tuple[Argument, ...]:
        return self.mutations and self.mutations[sum([r.is_write for r in self.returns]) :]

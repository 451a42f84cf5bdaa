"""An operator as declared, and the groups that related operators form."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from typing import NamedTuple

from torchgen_lib.model.autocast import Autocast
from torchgen_lib.model.dispatch import EXPLICIT, EXPLICIT_NON_FUNCTIONAL, IMPLICIT, BackendIndex
from torchgen_lib.model.results import Check, Result
from torchgen_lib.model.schema import Argument, FunctionSchema, SchemaKind
from torchgen_lib.model.ufunc import UfuncInnerLoop
from torchgen_lib.support.diagnostics import Diagnostic, Location
from torchgen_lib.support.lazy_attribute import lazy_attribute

ATEN = "aten"
RANDOM_TAG = "nondeterministic_seeded"
"""The tag of an operator that draws random numbers."""


def cpp_namespace_of(namespace: str) -> str:
    """Returns the C++ namespace of an operator namespace: `at` for `aten`, and otherwise the same name."""
    return "at" if namespace == ATEN else namespace


class Precomputed(NamedTuple):
    """Values that a structured meta function hands to the kernel."""

    replaces: str | None
    """The argument that they replace in the kernel's signature. If None, they are added after the inputs."""
    values: tuple[Argument, ...]


# Compared and hashed by identity, which makes an operator a cheap key for what is derived from it.
@dataclass(frozen=True, eq=False)
class NativeFunction:
    """One overload of an operator."""

    namespace: str

    # The YAML keys of the same names, with their defaults. `load/keys.py` describes each.
    func: FunctionSchema
    variants: tuple[str, ...] = ("function",)
    tags: tuple[str, ...] = ()
    device_check: bool = True
    device_guard: bool = True
    python_module: str | None = None
    category_override: str | None = None
    manual_cpp_binding: bool = False
    manual_kernel_registration: bool = False
    use_const_ref_for_mutable_tensors: bool = False
    cpp_no_default_args: tuple[str, ...] = ()
    structured: bool = False
    structured_delegate: str | None = None
    structured_inherits: str | None = None
    precomputed: tuple[Precomputed, ...] = ()
    ufunc_inner_loop: tuple[UfuncInnerLoop, ...] = ()
    autogen: tuple[str, ...] = ()
    doc: str | None = None
    vmap: str | None = None
    functionalize: bool = False
    results: tuple[Result, ...] = ()
    checks: tuple[Check, ...] = ()
    autocast: Autocast | None = None

    # What the loader works out.
    dispatch_keys: tuple[str, ...] = ()
    """The dispatch keys for which its own entry has a kernel."""
    abstract: bool = True
    """False if it decomposes into other operators on every backend."""
    generated: bool = False
    """True if the loader derived it from another entry, as `autogen` asks."""
    location: Location | None = None

    @staticmethod
    def with_fields(values: Mapping[str, object]) -> NativeFunction:
        """Returns `NativeFunction(**values)`, for the loader. A frozen dataclass's own constructor is far slower."""
        f = object.__new__(NativeFunction)
        # The class has the defaults. An operator without a dict of its own is small, and so stays in the CPU's cache.
        for name, value in values.items():
            object.__setattr__(f, name, value)
        return f

    @property
    def root_name(self) -> str:
        """Returns the name that all forms and overloads share: `add` for `add_.Tensor`."""
        return self.func.name.root

    @lazy_attribute
    def cpp_namespace(self) -> str:
        return cpp_namespace_of(self.namespace)

    @property
    def qualified_name(self) -> str:
        """Returns the name with its namespace and overload: `aten::add.Tensor`."""
        return f"{self.namespace}::{self.func.name}"

    @property
    def decomposes(self) -> bool:
        """True if it has a CompositeImplicitAutograd kernel, and so gets its derivative from what that calls."""
        return IMPLICIT in self.dispatch_keys

    @property
    def has_fallback(self) -> bool:
        """True if it has a composite kernel, which serves every backend that has no kernel of its own."""
        return not {IMPLICIT, EXPLICIT, EXPLICIT_NON_FUNCTIONAL}.isdisjoint(self.dispatch_keys)

    @property
    def is_structured_variant(self) -> bool:
        """True for every form of a structured operator."""
        return self.structured or self.structured_delegate is not None

    @property
    def uses_dimname(self) -> bool:
        """True if it takes or returns a `Dimname`, which only a torch with named tensors has."""
        base_types = [a.type.base for a in self.func.inputs] + [r.type.base for r in self.func.returns]
        return "Dimname" in base_types


FIELD_DEFAULTS = {field.name: field.default for field in fields(NativeFunction) if field.default is not MISSING}
"""The default of each field of an operator. `namespace` and `func` have none."""


class NativeFunctionsGroup(NamedTuple):
    """The forms of an operation that has at least a functional and an out= form."""

    functional: NativeFunction
    out: NativeFunction
    inplace: NativeFunction | None = None
    mutable: NativeFunction | None = None

    @property
    def functions(self) -> list[NativeFunction]:
        """Returns the forms that exist, in the order of the fields."""
        return [f for f in self if f is not None]

    @property
    def root_name(self) -> str:
        return self.functional.root_name

    @property
    def structured(self) -> bool:
        return self.out.structured


Forms = Mapping[SchemaKind, NativeFunction]
"""A family: the forms of one operation, by their kind."""


class NativeFunctionsViewGroup(NamedTuple):
    """A view operator, the operator that copies instead, and the one that turns `self` into the view."""

    view: NativeFunction
    view_copy: NativeFunction | None = None
    view_inplace: NativeFunction | None = None


@dataclass(frozen=True)
class OperatorSet:
    """The operators that one operator file declares and derives."""

    native_functions: tuple[NativeFunction, ...]
    backend_indices: Mapping[str, BackendIndex]
    """The kernels of each dispatch key that has any."""
    groups: tuple[NativeFunctionsGroup, ...]
    view_groups: tuple[NativeFunctionsViewGroup, ...]
    tags: tuple[str, ...]
    """The tags that the tags file defines."""
    families: tuple[Forms, ...] = ()
    """The forms of each operation. Every operator is in one family; unlike a group, a family may lack any form."""


def fault_at(f: NativeFunction, message: str, help: str | None = None) -> Diagnostic:
    """Returns an error that points at the operator's schema."""
    return Diagnostic(f.location or Location("<generated>"), message, help)


def root_of(f: NativeFunction) -> str:
    """Returns the operator's root name. It is a function so that it can be a key for sorting and grouping."""
    return f.func.name.root

"""Which operators Python can call, and the signatures through which it calls them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from torchgen_lib.aten_autograd.model import AtenDerivatives, Derivative, is_derived_foreach
from torchgen_lib.aten_bindings.exceptions import (
    TAKES_NUMBERS_AS_TENSORS,
    UNBOUND_NAMES,
    UNBOUND_PREFIXES,
    UNBOUND_SUFFIXES,
)
from torchgen_lib.aten_bindings.layout import SUBMODULES, TENSOR, TORCH, Namespace
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument, FunctionSchema
from torchgen_lib.support.diagnostics import Location


class Call(NamedTuple):
    """A way to call an operator from Python: with its own schema, or with one from `deprecated.yaml`."""

    function: NativeFunction
    values: Sequence[str]
    """For each of the operator's inputs, the name of the parameter that gives it, or else a constant."""


class Deprecated(NamedTuple):
    """An entry of `deprecated.yaml`: an old signature that Python still accepts."""

    schema: FunctionSchema
    call: Call
    location: Location


class Overload(NamedTuple):
    """One signature of a Python function."""

    signature: str
    """The text that PyTorch's parser reads: `add(Tensor input, Tensor other, *, Scalar alpha=1, Tensor out=None)`."""
    parameters: Sequence[Argument]
    """The parameters that come from the schema. `out` follows them, and then a factory's options."""
    plain: Call
    """What runs without `out=`."""
    out: Call | None
    """What runs with `out=`, if the signature has it."""


class Binding(NamedTuple):
    """One Python function or method."""

    name: str
    overloads: Sequence[Overload]
    """The signatures, in the order in which they are tried."""
    needs_parser: bool
    """False if the function has one signature, and that has no parameters."""

    @property
    def cpp_name(self) -> str:
        """Returns the name of the C++ function that Python calls. PyTorch's hand-written code calls some too."""
        return f"THPVariable_{self.name}"


@cache
def namespaces_of(f: NativeFunction) -> tuple[Namespace, ...]:
    """Returns the Python modules and classes in which the operator gets a generated binding."""
    if not _is_bound(f):
        return ()
    if f.python_module is not None:
        return (SUBMODULES[f.python_module],) if f.python_module in SUBMODULES else ()
    namespaces = []
    if "function" in f.variants:
        namespaces.append(TORCH)
    if "method" in f.variants:
        namespaces.append(TENSOR)
    return tuple(namespaces)


def _is_bound(f: NativeFunction) -> bool:
    # A derived form is slow, and is there for compilers. But the `*_copy` of a view was public before it was derived.
    if "generated" in f.tags and "view_copy" not in f.tags:
        return False
    if f.func.name.overload_name == "Scalar" and f.root_name in TAKES_NUMBERS_AS_TENSORS:
        return False
    name = f.func.kernel_name
    return not (name in UNBOUND_NAMES or name.startswith(UNBOUND_PREFIXES) or name.endswith(UNBOUND_SUFFIXES))


@cache
def result_names(f: NativeFunction) -> list[str]:
    """Returns the fields of the named tuple that the operator returns, or nothing if it returns no named tuple."""
    returns = f.func.returns
    if len(returns) < 2:
        return []
    return [r.name for r in returns if r.name]


def has_python_class(node: Derivative, derivatives: AtenDerivatives) -> bool:
    """False for the node of a foreach operator with no entry of its own. Python shows that as `CppFunction`."""
    return not is_derived_foreach(node, derivatives)


def takes_options_from_tensor(f: NativeFunction) -> bool:
    """True for a factory such as `zeros_like` or `new_zeros`: an option that is left out is that of its input."""
    name = f.func.kernel_name
    return f.category_override in ("new", "like") or name.startswith("new_") or name.endswith("_like")

"""Describes lazy IR nodes: the properties that one can have, what it can hold, and where its shapes come from."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.model.dispatch import EXPLICIT_NON_FUNCTIONAL, META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.types import TENSOR

# A node has at most one property of each group.
_GROUPS = (
    ("ShapePrecompute", "ShapeCompute", "ShapeCache"),
    ("Lower", "LowerDeclOnly"),
    ("CanBeReused", "CanBeReusedDeclOnly"),
    ("CreateFn", "CreateFnDeclOnly"),
    ("TreatScalarsAsConstants",),
)
_GROUP_OF = {name: group for group in _GROUPS for name in group}
PROPERTIES = tuple(_GROUP_OF)
OPERATOR_PROPERTIES = ("ShapePrecompute", "Lower", "CanBeReused")
"""The properties of every node that stands for an operator."""
NON_NATIVE_PROPERTIES = ("ShapeCache", "LowerDeclOnly", "CanBeReused")
"""The default properties of a node under `non_native`."""

_OPERAND_TYPES = ("Tensor", "Tensor?", "Tensor[]", "Scalar", "Scalar?")
# A node can hash these types, and lists and optionals of them, so they can be its members.
_MEMBER_TYPES = ("int", "SymInt", "float", "bool", "str", "ScalarType", "Layout", "Device", "MemoryFormat", "Generator")


def with_properties(defaults: Iterable[str], chosen: Iterable[str]) -> tuple[str, ...]:
    """Returns the defaults and the chosen properties. A later property replaces an earlier one of its group."""
    by_group = {_GROUP_OF[name]: name for name in (*defaults, *chosen)}
    return tuple(by_group.values())


def node_problems(func: FunctionSchema) -> list[str]:
    """Returns the reasons why this schema cannot be an IR node, if there are any."""
    problems = []
    for argument in func.arguments:
        if argument.type.text not in _OPERAND_TYPES and argument.type.base not in _MEMBER_TYPES:
            problems.append(f"an IR node cannot hold `{argument.type} {argument.name}`")
    if not func.returns or any(result.type != TENSOR for result in func.returns):
        problems.append("an IR node has a fixed number of results, each a tensor")
    return problems


def meta_key(f: NativeFunction) -> str | None:
    """Returns the dispatch key whose kernel gives this operator's shapes from meta tensors, or None if none does."""
    if "view_copy" in f.tags and EXPLICIT_NON_FUNCTIONAL in f.dispatch_keys:
        return EXPLICIT_NON_FUNCTIONAL
    if f.is_structured_variant:
        return META
    return None

"""What can be asked of a lazy IR node."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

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
PROPERTIES = tuple(name for group in _GROUPS for name in group)
OPERATOR_PROPERTIES = ("ShapePrecompute", "Lower", "CanBeReused")
NON_NATIVE_PROPERTIES = ("ShapeCache", "LowerDeclOnly", "CanBeReused")

_HASHABLE = ("int", "SymInt", "float", "bool", "str", "ScalarType", "Layout", "Device", "MemoryFormat", "Generator")


def with_properties(defaults: Iterable[str], chosen: Iterable[str]) -> tuple[str, ...]:
    """A later property replaces an earlier one of its group."""
    return tuple({group: name for name in (*defaults, *chosen) for group in _GROUPS if name in group}.values())


def node_problems(func: FunctionSchema) -> Iterator[str]:
    """Why this schema cannot be an IR node."""
    for a in func.arguments:
        if a.type.text not in ("Tensor", "Tensor?", "Tensor[]", "Scalar", "Scalar?") and a.type.base not in _HASHABLE:
            yield f"an IR node cannot hold `{a.type} {a.name}`"
    if not func.returns or any(r.type != TENSOR for r in func.returns):
        yield "an IR node has a fixed number of results, each a tensor"

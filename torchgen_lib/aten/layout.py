"""Names ATen's files: the groups that are cut into shards, and the headers that have a special place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.support.sharding import shard_names, split_into_shards

T = TypeVar("T")

# The file groups, as `--shards` names them. Each dispatch key is a file group too.
OPERATORS = "Operators"
SCHEMAS = "RegisterSchema"
COMPOSITES = "CompositeViewCopyKernels"
FUNCTIONALIZATION = "RegisterFunctionalization"
SOURCE_GROUPS = (OPERATORS, SCHEMAS, COMPOSITES, FUNCTIONALIZATION)
HEADERS = "headers"
"""The per-operator headers, which only the build rules cut into shards."""

# These defaults give the file names that a build written for torchgen expects.
_DEFAULT_COUNTS = {"CPU": 4, OPERATORS: 5, FUNCTIONALIZATION: 4}
_UNNUMBERED_IF_ALONE = (SCHEMAS, COMPOSITES)

TENSOR_BODY = "core/TensorBody.h"
METHOD_OPERATORS = "MethodOperators.h"
TAG_ENUM = "core/enum_tag.h"
CORE_HEADERS = (TENSOR_BODY, METHOD_OPERATORS, TAG_ENUM)
"""The generated headers that come with `Tensor`, so that nearly every source includes them."""

DECLARATIONS = "Declarations.yaml"

# The parts, as `--generate` names them. PyTorch's build makes one call for each.
HEADERS_PART = "headers"
SOURCES_PART = "sources"
DECLARATIONS_PART = "declarations_yaml"
PARTS = (HEADERS_PART, SOURCES_PART, DECLARATIONS_PART)
# Only generated sources include these, and PyTorch's build expects them from `--generate sources`.
_HEADERS_AMONG_SOURCES = ("FunctionalInverses.h", "ViewMetaClasses.h")


def is_header(path: str) -> bool:
    return path.endswith(".h")


def part_of(path: str) -> str:
    """Returns the part that this file belongs to."""
    if is_header(path) and path not in _HEADERS_AMONG_SOURCES:
        return HEADERS_PART
    return DECLARATIONS_PART if path == DECLARATIONS else SOURCES_PART


class Layout(NamedTuple):
    """The number of shards in each file group."""

    counts: Mapping[str, int]
    """The counts that differ from the defaults, by file group."""
    always_numbered: bool = False
    """True if a group with one shard still numbers it, as in `RegisterSchema_0.cpp`. The build rules ask for this."""

    def count(self, group: str) -> int:
        return self.counts.get(group) or _DEFAULT_COUNTS.get(group, 1)

    def shards(self, group: str, items: Iterable[T], root_name: Callable[[T], str]) -> dict[str, list[T]]:
        """Returns the items of each shard in the group, by the shard's path. An item's root name decides its shard."""
        stem = f"Register{group}" if group in DISPATCH_KEYS else group
        count = self.count(group)
        names = shard_names(stem, count, always_numbered=self.always_numbered or group not in _UNNUMBERED_IF_ALONE)
        shards = split_into_shards(items, root_name, count)
        return {f"{name}.cpp": shard for name, shard in zip(names, shards, strict=True)}

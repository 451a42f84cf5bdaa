"""Into how many shards each family of files is cut, and what those are called."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from torchgen_lib.model.dispatch import DISPATCH_KEYS

OPERATORS = "Operators"
SCHEMAS = "RegisterSchema"
COMPOSITES = "CompositeViewCopyKernels"
FUNCTIONALIZATION = "RegisterFunctionalization"
HEADERS = "headers"
SOURCE_FAMILIES = (OPERATORS, SCHEMAS, COMPOSITES, FUNCTIONALIZATION)

# With these, the files have the names that builds written for torchgen list.
_DEFAULT_COUNTS = {"CPU": 4, OPERATORS: 5, FUNCTIONALIZATION: 4}
_UNNUMBERED = (SCHEMAS, COMPOSITES)


class Layout(NamedTuple):
    counts: Mapping[str, int]
    """By dispatch key or family."""
    always_numbered: bool = False

    def count(self, name: str) -> int:
        return self.counts.get(name) or _DEFAULT_COUNTS.get(name, 1)

    def source_paths(self, name: str) -> list[str]:
        stem = f"Register{name}" if name in DISPATCH_KEYS else name
        if name in _UNNUMBERED and self.count(name) == 1 and not self.always_numbered:
            return [f"{stem}.cpp"]
        return [f"{stem}_{index}.cpp" for index in range(self.count(name))]

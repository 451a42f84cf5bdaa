"""Which dispatch keys are generated, and into how many shards each family of files is cut."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from torchgen_lib.model.dispatch import DISPATCH_KEYS

OPERATORS = "Operators"
SCHEMAS = "RegisterSchema"
COMPOSITES = "CompositeViewCopyKernels"
HEADERS = "headers"
SOURCE_FAMILIES = (OPERATORS, SCHEMAS, COMPOSITES)

# With these, the files have the names that builds written for torchgen list.
_DEFAULT_COUNTS = {"CPU": 4, OPERATORS: 5}
_UNNUMBERED = (SCHEMAS, COMPOSITES)


class Layout(NamedTuple):
    dispatch_keys: tuple[str, ...]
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

    @property
    def ignored_keys(self) -> list[str]:
        return [key.name for key in DISPATCH_KEYS.values() if key.opt_in and key.name not in self.dispatch_keys]


def keys_of_platforms(platforms: Collection[str]) -> tuple[str, ...]:
    """The keys that are always generated, and those of the platforms that are asked for."""
    return tuple(key.name for key in DISPATCH_KEYS.values() if key.opt_in is None or key.opt_in in platforms)

"""Which of ATen's autograd files an operator's code goes into."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from torchgen_lib.aten_autograd import model as rules
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.sharding import shard_of, split_into_shards

T = TypeVar("T")

NODES, KERNELS, WRITES_AND_VIEWS, TRACING = "Functions", "VariableType", "ADInplaceOrViewType", "TraceType"
# With these, the files have the names that builds written for torchgen list.
DEFAULT_COUNTS = {NODES: 1, KERNELS: 10, WRITES_AND_VIEWS: 2, TRACING: 10}


class AutogradLayout(NamedTuple):
    counts: Mapping[str, int] = DEFAULT_COUNTS
    always_numbered: bool = False

    def paths(self, family: str) -> list[str]:
        if family == NODES and self.counts[family] == 1 and not self.always_numbered:
            return [f"{family}.cpp"]
        return [f"{family}_{number}.cpp" for number in range(self.counts[family])]

    def files_of(self, functions: Iterable[NativeFunction], has_formulas: bool) -> list[str]:
        """The files with code of these operators."""
        files = {}
        for f in filter(rules.is_generated_for, functions):
            families = {
                NODES: has_formulas and f.abstract,
                KERNELS: f.abstract,
                WRITES_AND_VIEWS: f.abstract and rules.has_version_kernel(f),
                TRACING: True,
            }
            paths = [f"{NODES}.h"] * families[NODES] + ["ViewFuncs.h", "ViewFuncs.cpp"] * (
                f.abstract and rules.is_view(f)
            )
            paths += [self._path(family, f) for family, has_code in families.items() if has_code]
            files.update(dict.fromkeys(paths + ["variable_factories.h"] * rules.is_factory(f)))
        return sorted(files)

    def _path(self, family: str, f: NativeFunction) -> str:
        return self.paths(family)[shard_of(rules.formula_root(f), self.counts[family])]

    def shards(self, family: str, items: Iterable[T], function: Callable[[T], NativeFunction]) -> dict[str, list[T]]:
        """The operators that share a formula share a shard, so an edit of it reaches one of each family."""
        split = split_into_shards(items, lambda item: rules.formula_root(function(item)), self.counts[family])
        return dict(zip(self.paths(family), split, strict=True))

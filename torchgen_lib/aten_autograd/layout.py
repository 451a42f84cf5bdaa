"""The names of ATen's autograd files, and which of them an operator's code goes into."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from torchgen_lib.aten_autograd.model import (
    formula_root,
    has_inplace_or_view_kernel,
    is_factory,
    is_generated_for,
    is_view,
)
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.sharding import shard_names, shard_of, split_into_shards

Item = TypeVar("Item")

# The file groups, each of which is cut into shards.
NODES = "Functions"
KERNELS = "VariableType"
INPLACE_OR_VIEW = "ADInplaceOrViewType"
TRACING = "TraceType"

# The files that are never cut.
NODES_HEADER = "Functions.h"
KERNELS_HEADER = "VariableType.h"
VIEW_FUNCS_HEADER = "ViewFuncs.h"
VIEW_FUNCS_SOURCE = "ViewFuncs.cpp"
FACTORIES_HEADER = "variable_factories.h"

HEADER_FOLDER = "torch/csrc/autograd/generated"
"""The folder from which the headers are included."""

# These counts give the file names that a build written for torchgen expects.
DEFAULT_COUNTS = {NODES: 1, KERNELS: 10, INPLACE_OR_VIEW: 2, TRACING: 10}


class AutogradLayout(NamedTuple):
    """How the file groups are cut into shards."""

    counts: Mapping[str, int] = DEFAULT_COUNTS
    """The number of shards in each file group."""
    always_numbered: bool = False
    """True if a single shard of `Functions` is called `Functions_0.cpp`. The other groups always have numbers."""

    def paths(self, file_group: str) -> list[str]:
        """Returns the file name of each shard of a group."""
        is_numbered = self.always_numbered or file_group != NODES
        names = shard_names(file_group, self.counts[file_group], always_numbered=is_numbered)
        return [f"{name}.cpp" for name in names]

    def shards(
        self, file_group: str, items: Iterable[Item], operator_of: Callable[[Item], NativeFunction]
    ) -> dict[str, list[Item]]:
        """Returns the items of each shard, by its file name.

        Operators that share a formula share a shard, so an edit of the formula reaches one shard of each group.
        """
        shards = split_into_shards(items, lambda item: formula_root(operator_of(item)), self.counts[file_group])
        return dict(zip(self.paths(file_group), shards, strict=True))

    def files_of(self, functions: Iterable[NativeFunction], has_formulas: bool) -> list[str]:
        """Returns the sorted names of the files that hold code of these operators."""
        files = set()
        for f in functions:
            if not is_generated_for(f):
                continue
            files.add(self._shard_with(f, TRACING))
            if is_factory(f):
                files.add(FACTORIES_HEADER)
            if not f.abstract:
                continue  # A composite is differentiated through the operators that it calls.
            files.add(self._shard_with(f, KERNELS))
            if has_formulas:
                files.update([NODES_HEADER, self._shard_with(f, NODES)])
            if has_inplace_or_view_kernel(f):
                files.add(self._shard_with(f, INPLACE_OR_VIEW))
            if is_view(f):
                files.update([VIEW_FUNCS_HEADER, VIEW_FUNCS_SOURCE])
        return sorted(files)

    def _shard_with(self, f: NativeFunction, file_group: str) -> str:
        number = shard_of(formula_root(f), self.counts[file_group])
        return self.paths(file_group)[number]

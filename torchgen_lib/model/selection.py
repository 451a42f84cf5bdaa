"""The operators that a selective build registers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import Location


class SelectedName(NamedTuple):
    """An operator's name as a selection spells it, kept so that a misspelt name can be reported at its place."""

    text: str
    has_all_overloads: bool
    place: Location


class Selection(NamedTuple):
    """A set of operators, given by their names."""

    everything: bool = False
    """True if every operator is selected."""
    overloads: frozenset[str] = frozenset()
    """The single overloads that are selected, such as `aten::add.Tensor`."""
    names: frozenset[str] = frozenset()
    """The names that are selected with all their overloads, such as `aten::add`."""
    only_called_by_others: frozenset[str] = frozenset()
    """The selected operators that other operators call, but no program does. They get no unboxing."""
    kernel_keys: Mapping[str, tuple[str, ...]] = {}
    """The dtypes and dimension orders with which an ExecuTorch program calls each operator, where those are known."""
    written: tuple[SelectedName, ...] = ()
    """Every name as it was written, to be checked against the operators that exist."""
    external: frozenset[str] = frozenset()
    """The names that are accepted as they are written, although this run does not know their operators."""
    only_with_kernel_keys: tuple[SelectedName, ...] = ()
    """The names that stand only under `et_kernel_metadata`. Something wider, such as `aten::add`, selects them."""
    not_for_training: frozenset[str] = frozenset()
    """The selected names and overloads that need no gradients, and so no autograd kernel."""

    def has(self, f: NativeFunction) -> bool:
        """True if the operator is selected."""
        if self.everything:
            return True
        return f"{f.namespace}::{f.func.name.name}" in self.names or f.qualified_name in self.overloads

    def for_training(self) -> Selection:
        """Returns the selected operators that need autograd kernels."""
        return self._replace(
            overloads=self.overloads - self.not_for_training,
            names=self.names - self.not_for_training,
            not_for_training=frozenset(),
        )

    def with_all_overloads(self) -> Selection:
        """Returns the selection in which `aten::add.Tensor` stands for every overload of `aten::add`."""
        return self._replace(names=self.names | {name.partition(".")[0] for name in self.overloads})

    def union(self, other: Selection) -> Selection:
        """Returns the operators that either selection has. The fields for ExecuTorch and training are dropped."""
        return Selection(
            everything=self.everything or other.everything,
            overloads=self.overloads | other.overloads,
            names=self.names | other.names,
            written=self.written + other.written,
            external=self.external | other.external,
        )


EVERYTHING = Selection(everything=True)

"""The operators that a selective build registers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import Location


class SelectedName(NamedTuple):
    """A name as a selection spells it."""

    text: str
    has_all_overloads: bool
    place: Location


class Selection(NamedTuple):
    everything: bool = False
    overloads: frozenset[str] = frozenset()
    """Single overloads, as `aten::add.Tensor`."""
    names: frozenset[str] = frozenset()
    """Names with all of their overloads, as `aten::add`."""
    only_called_by_others: frozenset[str] = frozenset()
    """The operators that no program calls. This and the next are for ExecuTorch, and not part of a `union`."""
    kernel_keys: Mapping[str, tuple[str, ...]] = {}
    """The dtypes and dimension orders with which a program calls each operator, where those are known."""
    written: tuple[SelectedName, ...] = ()
    external: frozenset[str] = frozenset()
    """Names that are right as they are written, though this run does not know their operators."""
    only_with_kernel_keys: tuple[SelectedName, ...] = ()
    """The names that have kernel keys, and are selected under a wider name."""

    def has(self, f: NativeFunction) -> bool:
        name = f.func.name
        return (
            self.everything or f"{f.namespace}::{name.name}" in self.names or f"{f.namespace}::{name}" in self.overloads
        )

    def union(self, other: Selection) -> Selection:
        return Selection(
            self.everything or other.everything,
            self.overloads | other.overloads,
            self.names | other.names,
            written=self.written + other.written,
            external=self.external | other.external,
        )


EVERYTHING = Selection(everything=True)

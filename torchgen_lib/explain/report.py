"""What is known of an operator. As JSON, each record is an object with these fields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Kernel(NamedTuple):
    key: str
    name: str | None
    """Qualified, or None for one that is generated and has no name."""
    why: str
    """direct, structured, structured delegate, ufunc, composite, autogen, view copy or generated."""


class Formula(NamedTuple):
    names: str
    text: str
    key: str
    """The dispatch key, or `Default`."""
    place: str


class Overload(NamedTuple):
    name: str
    schema: str
    place: str
    signatures: Sequence[str]
    kernels: Sequence[Kernel]
    runs: Mapping[str, str | None]
    """For CPU, CUDA and Meta, the key whose kernel runs; None if there is none."""
    registered_by_hand: bool
    formulas: Sequence[Formula] = ()
    formulas_of: str | None = None
    """The operator whose entry has them."""
    nodes: Sequence[str] = ()
    """The classes of ATen's backward nodes, which Python shows as `grad_fn`."""


class Finding(NamedTuple):
    """Something in PyTorch's source, and what it leads to."""

    kind: str
    name: str
    place: str
    notes: Sequence[str] = ()
    leads_to: Sequence[Finding] = ()
    keys: Sequence[str] = ()
    """The dispatch keys of a kernel that the YAML names."""


class Report(NamedTuple):
    operator: str
    overloads: Sequence[Overload]
    files: Sequence[str]
    """The generated files that an edit of these overloads can change."""
    changes_core: bool
    """Whether a new signature changes the headers that nearly every source reads."""
    autograd_files: Sequence[str] = ()
    """The same as `files`, of those that the `autograd` command writes."""
    python: Sequence[Finding] = ()
    cpp: Sequence[Finding] = ()
    not_found: Sequence[str] = ()
    """The kernels of which the source that was searched has no definition."""


def as_json(value: object) -> object:
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: as_json(item) for key, item in value.items()}
    return [as_json(item) for item in value] if isinstance(value, (list, tuple)) else value

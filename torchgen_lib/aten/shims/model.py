"""The operators that are to have shims, and the shims that they get."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import Location

DISPATCHED = "aten"
"""In the place of a dispatch key, this stands for the shims that call the dispatcher and so serve every device."""
SHIM_KEYS = ("CPU", "CUDA", "MPS", "XPU", DISPATCHED)
"""Each of these has a header and a source."""


class Revision(NamedTuple):
    """One version of an operator's shim. A C function cannot gain an argument, so new arguments need a new one."""

    number: int
    new_arguments: dict[str, Location]
    """The arguments that the earlier revisions lack, each with its place in the list."""
    since: str | None
    """The macro of the first release that has it, such as `TORCH_VERSION_2_12_0`, or None if all have it."""


class ListedOperator(NamedTuple):
    """One entry of a list in `fallback_ops.py`."""

    name: str
    """The name as Python has it: `aten.add.Tensor`, or `aten.abs.default`."""
    revisions: list[Revision]
    """The newest comes first."""
    location: Location


class ShimLists(NamedTuple):
    """The two lists in `fallback_ops.py`."""

    for_devices: list[ListedOperator]
    dispatched: list[ListedOperator]


class Shim(NamedTuple):
    """One C function."""

    name: str
    """Its name, such as `aoti_torch_cpu_add_Tensor`."""
    function: NativeFunction
    key: str
    """The dispatch key whose kernel it calls, or `DISPATCHED`."""
    left_out: tuple[str, ...]
    """The arguments that only later revisions take. It passes their defaults."""
    since: str | None
    resolves_bits: bool
    """True if it copies an input that has the conjugate or the negative bit, as the dispatcher would have done."""

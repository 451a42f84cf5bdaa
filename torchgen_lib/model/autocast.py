"""What the key `autocast` says of an operator."""

from __future__ import annotations

from typing import NamedTuple

POLICIES = ("float32", "lower_precision", "promote")


class Autocast(NamedTuple):
    """The casts around an operator's calls while autocast is on. Arguments are named as in the schema."""

    inputs: str
    """One of `POLICIES`: the dtype to which the floating inputs are cast."""
    keep: tuple[str, ...] = ()
    """The arguments that are not cast."""
    results_like: str | None = None
    """The argument to whose original dtype the floating results are cast."""

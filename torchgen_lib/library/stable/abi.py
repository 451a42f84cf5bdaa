"""What follows from `--stable-abi VERSION`, the oldest torch on which a library runs."""

from __future__ import annotations

import re
from collections.abc import Collection

OLDEST = (2, 11)


def minor_version(text: str) -> tuple[int, int]:
    """Returns `(2, 11)` for `2.11`."""
    major, minor = text.split(".")
    return int(major), int(minor)


def stable_abi_problem(text: str) -> str | None:
    """Returns why the text cannot name the oldest torch of a library, or None if it can."""
    if not re.fullmatch(r"[1-9]\.(0|[1-9][0-9]?)", text):
        return f"'{text}' is not a minor version of torch, such as 2.11"
    if minor_version(text) < OLDEST:
        return f"the oldest torch that a library can run on is {OLDEST[0]}.{OLDEST[1]}, not {text}"
    return None


def target_version(stable_abi: str) -> str:
    """Returns the value of the macro `TORCH_TARGET_VERSION`, which hides from a compile all that is newer."""
    major, minor = minor_version(stable_abi)
    return f"0x{major:02x}{minor:02x}000000000000"


def glue_library(module: str, torch_version: str) -> str:
    """Returns the file name of the glue for a minor version of torch. The module looks for `lib<module>_glue*.so`."""
    return f"lib{module}_glue_{torch_version.replace('.', '_')}.so"


def usable_tags(tags: Collection[str], stable_abi: str) -> tuple[str, ...]:
    """Returns the tags that the library may have. Those for writes do not depend on the torch that builds it.

    With `inplace`, PyTorch is left to functionalize an operator, which it can do only from 2.13. `out` takes no
    kernel away, and the module leaves it out under a torch that lacks it.
    """
    usable = {*tags, "inplace", "out"}
    if minor_version(stable_abi) < (2, 13):
        usable.remove("inplace")
    return tuple(sorted(usable))

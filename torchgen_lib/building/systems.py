"""The operating systems that a library can be built for, and what their linkers want."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.flags import LINK_FLAGS, MACOS_LINK_FLAGS


class System(NamedTuple):
    """An operating system. On each, our own libraries end in `.so`, as Python's extension modules do."""

    link_flags: Sequence[str]
    name_flag: str
    """Followed by a library's file name, it gives the name by which others load that library."""
    rpath: str
    """Lets a library find the others of its build beside it. torch's libraries are loaded already."""
    ending: str
    """The ending of torch's libraries."""


LINUX = System(LINK_FLAGS, name_flag="-Wl,-soname,", rpath="$ORIGIN", ending=".so")
MACOS = System(MACOS_LINK_FLAGS, name_flag="-Wl,-install_name,@rpath/", rpath="@loader_path", ending=".dylib")


def system_named(name: str) -> System:
    """Returns the system of a compiler's target, of `sys.platform`, or of CMake's name for it. Raises `BuildError`."""
    if "linux" in name.lower():
        return LINUX
    if "darwin" in name.lower() or "macos" in name.lower():
        return MACOS
    raise BuildError(
        f"operator libraries can be built for Linux and macOS, but not for {name}. "
        "`torchgen-lib library` writes the sources for a build of your own."
    )

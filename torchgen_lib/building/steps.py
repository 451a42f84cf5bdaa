"""The steps that build one operator library, as plain data.

A relative path starts from the folder of the generated files. Every other path is absolute.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from torchgen_lib.building.torch_files import Torch
from torchgen_lib.emit.output import Plan
from torchgen_lib.library.plan import LibraryInputs

Compiler = Literal["cxx", "nvcc"]


class Generation(NamedTuple):
    """The first step, which runs the generator. It leaves a file alone if its text stays the same."""

    command: Sequence[str]
    """The words of the command, which must run in the folder of the generated files."""
    inputs: Sequence[str]
    """The files whose change makes it run again."""
    outputs: Sequence[str]
    python_files: Sequence[str]
    """The module and its stub, which are among the outputs. They are installed with the shared libraries."""
    library: LibraryInputs
    plan: Plan
    """What the generator would write now, and its warnings."""


class HeaderFolders(NamedTuple):
    """The folders in which a compile looks for headers."""

    quoted: Sequence[str]
    """For `-iquote`. Under `-I`, the header of a `math.yaml` would take the place of <math.h>."""
    plain: Sequence[str]
    """For `-I`."""
    system: Sequence[str]
    """For `-isystem`."""


class Compile(NamedTuple):
    """The compile of one source into one object."""

    source: str
    compiler: Compiler
    headers: HeaderFolders
    flags: Sequence[str]
    """All other flags, the user's among them, in order."""
    variant: str = ""
    """Tells several compiles of one source apart, as `AVX2` does. It is empty if there is only one."""
    is_isolated: bool = False
    """True if the object must pass through `isolate_command`, since not every processor can run its code."""


class SharedLibrary(NamedTuple):
    """A shared library, which lies beside the Python module. Its file name is also its SONAME."""

    path: str
    kind: Literal["cpu", "cuda", "glue"]
    torch: Torch
    """The torch that it is compiled against."""
    compiles: Sequence[Compile]
    """In the order in which their objects must be linked."""
    needs: Sequence[str]
    """The paths of the earlier libraries of this build that it links."""
    link_flags: Sequence[str]
    """The words that follow the objects and `needs`, the user's among them. They are for the C++ compiler's driver."""
    can_link: bool = True
    """False for CUDA code against a CPU build of torch, which only compiles."""
    is_empty: bool = False
    """True for a CUDA half without kernels. It is described all the same, since the YAML can gain one."""
    linked_files: Sequence[str] = ()
    """The archives and objects that the user's flags name. A change of one makes the link run again."""

    @property
    def is_default(self) -> bool:
        """True if an ordinary build makes this library."""
        return self.can_link and not self.is_empty


class Build(NamedTuple):
    """All the steps of one library."""

    generation: Generation
    libraries: Sequence[SharedLibrary]
    """`lib<module>.so` comes first."""
    has_cuda_code: bool
    """True if the library has CUDA kernels or ufuncs, whether or not this build can compile them."""

    @property
    def installed_files(self) -> list[str]:
        """Returns all that Python needs to import the library. The paths start with the module's packages."""
        return [*self.generation.python_files, *(library.path for library in self.libraries if library.is_default)]


def isolate_command(instruction_set: str) -> list[str]:
    """Returns the command that keeps the code of the objects that follow it away from the rest of their library."""
    run_step = Path(os.path.abspath(__file__)).parents[1] / "cmake/run_step.py"
    return [sys.executable, str(run_step), "isolate", instruction_set]


def with_flag(flag: str, values: Iterable[str]) -> list[str]:
    """Returns the flag before each of the values, such as `-isystem a -isystem b`."""
    words = []
    for value in values:
        words += [flag, value]
    return words

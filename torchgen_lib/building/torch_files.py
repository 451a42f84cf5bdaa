"""Finds the headers and libraries of a torch, without importing it."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.systems import LINUX, MACOS, System, system_named
from torchgen_lib.support.packages import package_folder as package_folder


class Torch(NamedTuple):
    """A torch to build against: pip's, conda's, or a LibTorch that has no Python."""

    folder: str
    version: str
    """Three numbers, such as `2.13.0`."""
    system: System
    includes: Sequence[str]
    lib: str
    """The folder of its shared libraries."""
    aten: str
    """The folder to give the generator as `--aten`."""
    flags: Sequence[str]
    """The compiler's flags that code must share with it."""
    has_cuda: bool
    cuda_major: int | None
    """The major version of the CUDA that it was built with."""
    has_own_sleef: bool
    """True if the vector math that ufuncs call is inside `libtorch_cpu.so`. conda has it in a library beside that."""

    @property
    def minor_version(self) -> str:
        """Returns two numbers, such as `2.13`."""
        return self.version.rpartition(".")[0]


def installed_torch() -> Torch:
    """Returns the torch that this Python would import. Raises `BuildError`."""
    folder = package_folder("torch")
    if folder is None:
        raise BuildError("torch is not installed where this build runs, and a library is compiled against it")
    return find_torch(folder)


def find_torch(folder: str) -> Torch:
    """Returns the torch in a folder that has its `lib`: the Python package, or a LibTorch. Raises `BuildError`."""
    folder = os.path.abspath(folder)
    # A cross build has the torch of another system than this one.
    system = system_named(sys.platform)
    for candidate in (LINUX, MACOS):
        if os.path.isfile(os.path.join(folder, "lib", f"libtorch_cpu{candidate.ending}")):
            system = candidate
    name = f"libtorch_cpu{system.ending}"
    library = os.path.join(folder, "lib", name)
    if not os.path.isfile(library):
        raise BuildError(f"{folder} has no lib/{name}, so it is neither the package torch nor a LibTorch")

    # conda's package has only links to the libraries. They are in $PREFIX/lib, and the headers in $PREFIX/include.
    root = folder
    if not os.path.isdir(os.path.join(folder, "include", "ATen")):
        root = os.path.dirname(os.path.dirname(os.path.realpath(library)))
    include = os.path.join(root, "include")
    lib = os.path.join(root, "lib")
    version = version_in(os.path.join(include, "torch", "headeronly", "version.h"))

    includes = [include, os.path.join(include, "torch", "csrc", "api", "include")]
    if root != folder:
        includes.append(os.path.join(folder, "include"))

    aten = os.path.join(os.path.dirname(folder), "torchgen", "packaged", "ATen")
    if not os.path.isdir(aten):
        aten = os.path.join(include, "ATen")

    flags = []
    if system is LINUX:
        # libstdc++ has two kinds of std::string, and the names of torch's symbols show which it was built with.
        has_new_strings = b"St7__cxx11" in Path(lib, "libc10.so").read_bytes()
        flags.append(f"-D_GLIBCXX_USE_CXX11_ABI={int(has_new_strings)}")
    return Torch(
        folder=folder,
        version=version,
        system=system,
        includes=includes,
        lib=lib,
        aten=aten,
        flags=flags,
        has_cuda=os.path.isfile(os.path.join(lib, "libtorch_cuda.so")),
        cuda_major=cuda_major_of(os.path.join(lib, "libc10_cuda.so")),
        has_own_sleef=not os.path.isfile(os.path.join(lib, f"libsleef{system.ending}")),
    )


def cuda_major_of(library: str) -> int | None:
    """Returns the major version of the CUDA runtime that a library loads. A LibTorch has no `version.py` to say it."""
    if not os.path.isfile(library):
        return None
    runtime = re.search(rb"libcudart[-\w]*\.so\.(\d+)", Path(library).read_bytes())
    return int(runtime[1]) if runtime else None


def version_in(header: str) -> str:
    """Returns the three numbers in torch's `version.h`. Raises `BuildError`."""
    numbers = []
    if os.path.isfile(header):
        numbers = re.findall(r"#define TORCH_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", Path(header).read_text())
    if len(numbers) != 3:
        raise BuildError(f"{header} does not give torch's version; a build needs the headers of torch 2.11 or newer")
    return ".".join(numbers)

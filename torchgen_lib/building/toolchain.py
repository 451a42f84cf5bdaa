"""Finds the C++ compiler and the CUDA toolkit."""

from __future__ import annotations

import os
import platform
import re
import shlex
import shutil
import subprocess
import sysconfig
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.building.flags import OPTIMIZED, X86_64_FLAGS
from torchgen_lib.building.torch_files import Torch

NO_NVCC = "no nvcc under $CUDA_HOME, on PATH or in /usr/local/cuda"


class Cuda(NamedTuple):
    """The CUDA toolkit."""

    nvcc: str
    includes: Sequence[str]
    """The folders of its headers."""
    libs: Sequence[str]
    """The folders of its libraries."""


class Toolchain(NamedTuple):
    """The compilers, and the torch to build against."""

    cxx: Sequence[str]
    """The words of the C++ compiler's command."""
    torch: Torch
    cuda: Cuda | None
    instruction_sets: Mapping[str, Sequence[str]]
    """The flags of each instruction set for which ufuncs are compiled, besides the default one."""
    python_includes: Sequence[str]
    """The folders of `Python.h`, which `<torch/extension.h>` includes."""
    optimization: Sequence[str] = OPTIMIZED
    """A build system with build types of its own leaves these flags out."""


def find_toolchain(torch: Torch) -> Toolchain:
    """Returns the toolchain that the environment chooses, with `$CXX`, `$CUDA_HOME` and `$PATH`."""
    cxx = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    nvcc = _find_nvcc()
    return Toolchain(
        cxx=cxx,
        torch=torch,
        cuda=toolkit_of(nvcc, host_compiler(cxx)) if nvcc else None,
        instruction_sets=X86_64_FLAGS if platform.machine() == "x86_64" else {},
        python_includes=python_includes(),
    )


def why_no_cuda(toolchain: Toolchain) -> str | None:
    """Returns why the toolchain cannot link a library's CUDA half, or None if it can."""
    if toolchain.cuda is None:
        return NO_NVCC
    if not toolchain.torch.has_cuda:
        return f"{toolchain.torch.folder} is a CPU build of torch"
    return None


def host_compiler(cxx: Sequence[str]) -> str:
    """Returns the compiler in a command such as `ccache g++ -m64`: the last word before the first option."""
    compiler = cxx[0]
    for word in cxx:
        if word.startswith("-"):
            break
        compiler = word
    return compiler


def toolkit_of(nvcc: str, compiler: str) -> Cuda:
    """Asks nvcc for the folders of its toolkit. It may be a script that lies elsewhere, and layouts differ."""
    command = [nvcc, "-ccbin", compiler, "--dryrun", "-E", "-x", "cu", os.devnull]
    try:
        settings = os.fsdecode(subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).stderr)
    except OSError:
        settings = ""  # A broken nvcc must not stop a build for the CPU. A compile that needs it will report it.

    def folders(variables: str) -> list[str]:
        values = re.findall(rf"(?m)^#\$ (?:{variables})=(.*)", settings)
        paths = re.findall(r'"(?:-[IL])?(/[^"]*)"', " ".join(values))
        return [os.path.realpath(path) for path in paths]

    # The stubs stand in for the driver. They come last, since they also have empty copies of libraries such as cuBLAS.
    libs = sorted(folders("LIBRARIES"), key=lambda folder: folder.endswith("/stubs"))
    return Cuda(nvcc, folders("INCLUDES|SYSTEM_INCLUDES"), libs)


def _find_nvcc() -> str | None:
    home = os.environ.get("CUDA_HOME")
    nvcc = os.path.join(home, "bin", "nvcc") if home else shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    if not os.path.isfile(nvcc):
        return None
    # nvcc looks for its toolkit beside the path by which it is called, so a link to it does not work.
    if os.path.basename(os.path.realpath(nvcc)) == "nvcc":
        return os.path.realpath(nvcc)
    return os.path.abspath(nvcc)


def python_includes() -> list[str]:
    """Returns the folders of this Python's C headers, or none if they are not installed."""
    folders = dict.fromkeys(sysconfig.get_path(name) for name in ("include", "platinclude"))
    return [folder for folder in folders if os.path.isdir(folder)]

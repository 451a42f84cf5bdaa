"""Finds the C++ compiler and the CUDA toolkit."""

from __future__ import annotations

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.building import cuda_architectures
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.flags import OPTIMIZED, X86_64_FLAGS
from torchgen_lib.building.systems import system_named
from torchgen_lib.building.torch_files import Torch

_NO_NVCC = "no nvcc under $CUDA_HOME, on PATH or in /usr/local/cuda"


class Cuda(NamedTuple):
    """The CUDA toolkit."""

    nvcc: str
    includes: Sequence[str]
    """The folders of its headers."""
    libs: Sequence[str]
    """The folders of its libraries."""
    major: int | None = None
    """Its major version, or None if nvcc does not run."""
    default_architecture: str = ""
    """The GPU for which it compiles if it is given none, such as `75`."""
    architectures: Sequence[str] = ()
    """The GPUs to compile for, unless the library's own options name some."""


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


def find_toolchain(torch: Torch, *, is_shipped: bool = False) -> Toolchain:
    """Returns the toolchain that the environment chooses, with `$CXX` and the like. Raises `BuildError`.

    A build that is shipped must run on other GPUs than this machine's.
    """
    cxx = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    target = _target_of(cxx)
    check_target(target, torch)
    processor = target.partition("-")[0]
    nvcc = _find_nvcc(is_cross_build=processor != platform.machine())
    return Toolchain(
        cxx=cxx,
        torch=torch,
        cuda=toolkit_of(nvcc, host_compiler(cxx), torch, is_shipped=is_shipped) if nvcc else None,
        instruction_sets=X86_64_FLAGS if processor == "x86_64" else {},
        python_includes=python_includes(),
    )


def check_target(target: str, torch: Torch) -> None:
    """Raises `BuildError` unless the system that is built for is one of ours, and is torch's."""
    if system_named(target) is not torch.system:
        raise BuildError(f"the C++ compiler builds for {target}, but {torch.folder} is a torch for another system")


def _target_of(cxx: Sequence[str]) -> str:
    """Returns the machine that the compiler builds for, such as `aarch64-linux-gnu`."""
    try:
        target = subprocess.run([*cxx, "-dumpmachine"], capture_output=True, stdin=subprocess.DEVNULL).stdout
    except OSError:
        target = b""  # The first compile will report a compiler that does not run.
    return os.fsdecode(target).strip() or f"{platform.machine()}-{sys.platform}"


def cuda_is_turned_off() -> bool:
    """Returns whether the user has set the variable that leaves CUDA out of PyTorch's own build."""
    return os.environ.get("USE_CUDA", "").upper() in ("0", "OFF", "NO", "FALSE")


def why_no_cuda(toolchain: Toolchain) -> str | None:
    """Returns why the toolchain cannot link a library's CUDA half, or None if it can."""
    if toolchain.cuda is None:
        return "USE_CUDA turns CUDA off" if cuda_is_turned_off() else _NO_NVCC
    if not toolchain.torch.has_cuda:
        return f"{toolchain.torch.folder} is a CPU build of torch"
    return None


def host_compiler(cxx: Sequence[str]) -> str:
    """Returns the compiler in a command such as `ccache g++ -m64`: the last word before the first option."""
    compiler = cxx[0]
    for word in cxx:
        if word.startswith(("-", "@")):
            break
        compiler = word
    return compiler


def options_in(cxx: Sequence[str]) -> Sequence[str]:
    """Returns the words that follow the compiler in such a command."""
    return cxx[cxx.index(host_compiler(cxx)) + 1 :]


def toolkit_of(nvcc: str, compiler: str, torch: Torch, *, is_shipped: bool) -> Cuda:
    """Asks nvcc about its toolkit, since it may be a script that lies elsewhere. Raises `BuildError`."""
    setting = os.environ.get(cuda_architectures.VARIABLE, "")
    config = os.path.join(torch.includes[0], cuda_architectures.TORCH_CONFIG)
    try:
        architectures = cuda_architectures.choose(setting, nvcc, config, is_shipped=is_shipped)
    except ValueError as error:
        raise BuildError(f"{cuda_architectures.VARIABLE}: {error}") from None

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
    major = re.search(r"-D__CUDACC_VER_MAJOR__=(\d+)", settings)
    default = re.search(r"-D__CUDA_ARCH__=(\d+)0", settings)
    return Cuda(
        nvcc=nvcc,
        includes=folders("INCLUDES|SYSTEM_INCLUDES"),
        libs=libs,
        major=int(major[1]) if major else None,
        default_architecture=default[1] if default else "",
        architectures=architectures,
    )


def _find_nvcc(*, is_cross_build: bool) -> str | None:
    home = os.environ.get("CUDA_HOME")
    # A toolkit that is merely installed has the libraries of this machine alone.
    if cuda_is_turned_off() or (is_cross_build and not home):
        return None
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

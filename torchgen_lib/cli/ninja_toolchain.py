"""Finds torch, the C++ compiler and the CUDA toolkit for a Ninja build."""

from __future__ import annotations

import argparse
import glob
import os
import platform
import shlex
import shutil
import sysconfig

from torchgen_lib.cli.installed_torch import package_folder
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.library.ninja import X86_64_FLAGS, Cuda, Toolchain


def find_toolchain(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> Toolchain:
    """Returns the toolchain that the flags and the environment choose. Without torch, it exits with a usage error."""
    torch = _torch_folder(flags, parser)
    cuda = _find_cuda(torch, flags.nvcc_flag)
    if cuda is None and flags.cuda_src:
        message = "no nvcc under $CUDA_HOME, on PATH or in /usr/local/cuda; CUDA is left out"
        warn(fault_without_location(message, severity="warning"))
    return Toolchain(
        cxx=shlex.split(os.environ.get("CXX") or "c++"),
        torch=torch,
        instruction_sets=X86_64_FLAGS if platform.machine() == "x86_64" else {},
        cxx_flags=flags.cxx_flag,
        link_flags=flags.link_flag,
        cuda=cuda,
        python_includes=_python_includes(),
    )


def _python_includes() -> list[str]:
    """Returns the folders of this Python's C headers, or none if they are not installed."""
    folders = dict.fromkeys(sysconfig.get_path(name) for name in ("include", "platinclude"))
    return [folder for folder in folders if os.path.isdir(folder)]


def _torch_folder(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> str:
    given: str | None = flags.torch or package_folder("torch")
    if not given:
        parser.error("torch is not installed: give its folder with --torch")
    folder = os.path.abspath(given)
    if not os.path.isfile(os.path.join(folder, "lib", "libtorch_cpu.so")):
        parser.error(f"{folder} has no lib/libtorch_cpu.so: --torch takes the folder of the torch package")
    return folder


def _find_cuda(torch: str, nvcc_flags: list[str]) -> Cuda | None:
    """Returns the CUDA toolkit, or None if it has no nvcc."""
    home = _cuda_home()
    nvcc = os.path.join(home, "bin", "nvcc")
    if not os.path.isfile(nvcc):
        return None
    includes = [f"{home}/include", f"{home}/include/cccl"]
    # torch's headers include cuBLAS's. A small toolkit lacks those, but a CUDA build of torch installs them beside it.
    site_packages = glob.escape(os.path.dirname(torch))
    includes += sorted(glob.glob(os.path.join(site_packages, "nvidia", "*", "include")))
    libraries = []
    if os.path.isfile(os.path.join(torch, "lib", "libtorch_cuda.so")):
        libraries = ["-ltorch_cuda", "-lc10_cuda", f"-L{home}/lib64", f"-L{home}/lib", "-lcudart"]
    return Cuda(nvcc, includes, libraries, nvcc_flags)


def _cuda_home() -> str:
    """Returns the folder in which to look for the CUDA toolkit."""
    from_environment = os.environ.get("CUDA_HOME")
    if from_environment:
        return os.path.abspath(from_environment)
    nvcc = shutil.which("nvcc")
    if nvcc:
        return os.path.dirname(os.path.dirname(os.path.realpath(nvcc)))
    return "/usr/local/cuda"

"""Checks that a library's CUDA kernels can be built, or may be left out."""

from __future__ import annotations

from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.steps import Build
from torchgen_lib.building.toolchain import Toolchain, cuda_is_turned_off

_WITHOUT_CUDA = "To build for the CPU alone, set USE_CUDA=0."


def check_cuda(build: Build, toolchain: Toolchain, *, is_shipped: bool, remedy: str = "") -> None:
    """Raises `BuildError` for a toolkit that does not suit torch, and for a wheel that would lack its CUDA kernels.

    `remedy` says what else the build needs for CUDA, besides the toolkit.
    """
    torch = toolchain.torch
    if not build.has_cuda_code or not torch.has_cuda or cuda_is_turned_off():
        return
    module = build.generation.library.module
    toolkit = f"the CUDA {torch.cuda_major} toolkit" if torch.cuda_major else "the CUDA toolkit"
    cuda = toolchain.cuda
    if cuda is None:
        # pip hides warnings, and nobody would notice that a wheel for a GPU lacks its kernels.
        if is_shipped:
            problem = f"{module} has CUDA kernels or ufuncs and torch is a CUDA build, but this build has no nvcc"
            raise BuildError(f"{problem}. Install {toolkit}, and {remedy or 'set CUDA_HOME to it'}. {_WITHOUT_CUDA}")
    elif cuda.major and torch.cuda_major and cuda.major != torch.cuda_major:
        problem = f"{cuda.nvcc} is of CUDA {cuda.major}, but {torch.folder} was built with CUDA {torch.cuda_major}"
        raise BuildError(f"{problem}. Use {toolkit}, or a torch for CUDA {cuda.major}. {_WITHOUT_CUDA}")

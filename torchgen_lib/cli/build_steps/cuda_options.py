"""The build rules' step that holds the CUDA toolkit against torch, and writes nvcc's options for torch's GPUs."""

from __future__ import annotations

import argparse
import re
import subprocess
from collections.abc import Sequence

from torchgen_lib.building.cuda_architectures import gencode_flags, known_to, of_torch
from torchgen_lib.building.torch_files import cuda_major_of
from torchgen_lib.cli.running import PROGRAM, exit_status, fault_without_location, write_outputs
from torchgen_lib.support.diagnostics import InputError


def main(argv: Sequence[str]) -> int:
    """Writes a file for `nvcc --options-file`, and returns the exit status. With a CPU torch, the file is empty."""
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    parser.add_argument("--nvcc", required=True)
    parser.add_argument("--torch-config", nargs="?", const="", default="", help="torch's ATen/cuda/CUDAConfig.h")
    parser.add_argument("--torch-library", nargs="?", const="", default="", help="torch's libc10_cuda.so")
    parser.add_argument("-o", dest="output", required=True)
    flags = parser.parse_args(argv)

    def write() -> None:
        _check_versions(flags.nvcc, cuda_major_of(flags.torch_library))
        architectures = known_to(flags.nvcc, of_torch(flags.torch_config))
        write_outputs(".", {flags.output: "".join(f"{flag}\n" for flag in gencode_flags(architectures))})

    return exit_status(write)


def _check_versions(nvcc: str, torch_major: int | None) -> None:
    version = subprocess.run([nvcc, "--version"], capture_output=True, errors="replace").stdout
    release = re.search(r"release (\d+)\.", version)
    if torch_major and release and int(release[1]) != torch_major:
        problem = f"the CUDA toolkit has version {release[1]}, but torch was built with CUDA {torch_major}"
        help = (
            f"name a CUDA {torch_major} toolkit in the rules' setting `cuda_path` or in CUDA_HOME, "
            f"or choose a torch for CUDA {release[1]}. To build without CUDA, name an empty folder"
        )
        raise InputError(fault_without_location(problem, help))

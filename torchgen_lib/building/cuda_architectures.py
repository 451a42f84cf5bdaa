"""The GPUs that nvcc compiles for. Bazel's rules use this too, so it needs only the standard library.

An architecture has nvcc's name: `sm_90` is machine code, and `compute_90` is PTX, which the driver compiles for that
GPU or any later one.
"""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

VARIABLE = "TORCH_CUDA_ARCH_LIST"
TORCH_CONFIG = "ATen/cuda/CUDAConfig.h"
"""The header in which a CUDA build of torch records nvcc's flags."""

# What PyTorch means by the name of a generation.
_GENERATIONS = {
    "Kepler": ["3.5+PTX"],
    "Kepler+Tesla": ["3.7"],
    "Maxwell": ["5.0", "5.2+PTX"],
    "Maxwell+Tegra": ["5.3"],
    "Pascal": ["6.0", "6.1+PTX"],
    "Volta": ["7.0+PTX"],
    "Volta+Tegra": ["7.2"],
    "Turing": ["7.5+PTX"],
    "Ampere": ["8.0", "8.6+PTX"],
    "Ampere+Tegra": ["8.7"],
    "Ada": ["8.9+PTX"],
    "Hopper": ["9.0+PTX"],
    "Blackwell": ["10.0", "10.3", "12.0", "12.1+PTX"],
    "Blackwell+Tegra": ["11.0"],
    "Rubin": ["10.7+PTX"],
}
_NVCC_OPTION = re.compile(r"--?(arch|code|gencode|gpu-architecture|gpu-code|generate-code)(=.*)?")


def choose(setting: str, nvcc: str, torch_config: str, *, is_shipped: bool) -> list[str]:
    """Returns the architectures of a build. `setting` is the value of the variable. Raises `ValueError` for it.

    None at all leaves the choice to nvcc. That happens with a CPU build of torch, against which nothing is linked.
    """
    setting = setting.strip()
    if setting in ("native", "Auto"):
        gpus = of_present_gpus()
        if not gpus:
            raise ValueError(f"'{setting}' stands for this machine's GPUs, but nvidia-smi lists none")
        return known_to(nvcc, gpus)
    if setting not in ("", "All", "Common"):
        return parse(setting)
    if not setting and not is_shipped and (gpus := of_present_gpus()):
        return known_to(nvcc, gpus)
    return known_to(nvcc, of_torch(torch_config))


def parse(text: str) -> list[str]:
    """Returns the architectures of a list such as `8.0;Ada 9.0a+PTX`. Raises `ValueError`."""
    architectures = []
    for entry in re.findall(r"[^;,\s]+", text):
        name = entry.removesuffix("+PTX")
        for version in _GENERATIONS.get(name, [name]):
            match = re.fullmatch(r"([1-9]\d?)\.(\d[af]?)(\+PTX)?", version)
            if not match:
                raise ValueError(f"'{entry}' is no architecture; write one such as 8.6, 9.0a, 12.0+PTX or Hopper")
            number = match[1] + match[2]
            architectures.append(f"sm_{number}")
            if match[3]:
                architectures.append(f"compute_{number}")
        if name != entry:
            architectures.append(f"compute_{number}")
    return list(dict.fromkeys(architectures))


def of_torch(path: str) -> list[str]:
    """Returns the architectures that a torch was built for, given its `TORCH_CONFIG`. A CPU build has none."""
    config = Path(path)
    if not config.is_file():
        return []
    return list(dict.fromkeys(re.findall(r"code=((?:sm|compute)_\d+[af]?)", config.read_text())))


def of_present_gpus() -> list[str]:
    """Returns machine code for each of this machine's GPUs, and PTX for the newest. With no GPU, it is empty."""
    versions = re.findall(r"(?m)^\d+\.\d\b", _output_of("nvidia-smi", "--query-gpu=compute_cap", "--format=csv"))
    if not versions:
        return []
    return parse(" ".join(sorted(versions, key=float)) + "+PTX")


def known_to(nvcc: str, architectures: Sequence[str]) -> list[str]:
    """Returns the architectures, with the nearest older one and its PTX for each that this nvcc does not have."""
    if not architectures:
        return []
    known = [_number(name) for name in re.findall(r"sm_\d+", _output_of(nvcc, "--list-gpu-code"))]
    result = []
    for architecture in architectures:
        nearest = max((number for number in known if number <= _number(architecture)), default=None)
        if nearest is None or nearest == _number(architecture):
            result.append(architecture)
        else:
            result += [f"sm_{nearest}", f"compute_{nearest}"]
    return list(dict.fromkeys(result))


def gencode_flags(architectures: Iterable[str]) -> list[str]:
    """Returns nvcc's flags for these architectures."""
    return [f"-gencode=arch=compute_{name.partition('_')[2]},code={name}" for name in architectures]


def are_chosen_by(nvcc_options: Iterable[str]) -> bool:
    """Returns whether these words name architectures themselves."""
    return any(_NVCC_OPTION.fullmatch(word) for word in nvcc_options)


def _number(architecture: str) -> int:
    return int(architecture.partition("_")[2].rstrip("af"))


def _output_of(*command: str) -> str:
    """Returns what a program prints, or nothing if it is not installed."""
    try:
        return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, errors="replace").stdout
    except OSError:
        return ""

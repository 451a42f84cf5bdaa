"""Finds the torches for which a library of the stable ABI gets glue. pip fetches those that are named by version."""

from __future__ import annotations

import glob
import importlib.util
import os
import subprocess
import sys
import tempfile
import zipfile

from torchgen_lib.building.attributes import AttributeFault, Attributes, is_requirement
from torchgen_lib.building.cache import cache_folder
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.torch_files import Torch, find_torch
from torchgen_lib.library.stable.abi import minor_version
from torchgen_lib.support.folder_lock import locked

# The part of a wheel that glue is compiled and linked against.
_NEEDED = ("torch/include/", "torch/lib/libtorch_cpu.", "torch/lib/libc10.")


def glue_torches(attributes: Attributes, own: Torch) -> list[Torch]:
    """Returns the torch of each glue. `own` is the one that the kernels are built against. Raises `BuildError`."""
    if attributes.stable_abi is None:
        return []
    oldest = minor_version(attributes.stable_abi)
    if minor_version(own.minor_version) < oldest:
        raise AttributeFault("stable_abi", f"{attributes.stable_abi} is newer than this build's torch, {own.version}")
    if attributes.glue_torches is None:
        return [own]

    found: dict[str, Torch] = {}
    for entry in attributes.glue_torches:
        try:
            torch = _torch_of(entry, own)
        except BuildError as error:
            raise AttributeFault("glue_torches", str(error)) from None
        if minor_version(torch.minor_version) < oldest:
            raise AttributeFault("glue_torches", f"{entry} is older than stable_abi, {attributes.stable_abi}")
        if torch.minor_version in found:
            problem = f"{entry} is a second torch {torch.minor_version}; one glue serves every patch release"
            raise AttributeFault("glue_torches", problem)
        found[torch.minor_version] = torch
    return list(found.values())


def _torch_of(entry: str, own: Torch) -> Torch:
    if not is_requirement(entry):
        return find_torch(entry)
    if entry in (f"torch=={own.version}", f"torch=={own.minor_version}.*"):
        return own
    folder = cache_folder("torch", entry.removeprefix("torch==").replace("*", "x"))
    with locked(folder):
        if not os.path.isdir(os.path.join(folder, "torch")):
            _fetch(entry, folder)
    return find_torch(os.path.join(folder, "torch"))


def _fetch(requirement: str, folder: str) -> None:
    """Puts the folder `torch` of the wheel into `folder`, in one step. pip's own settings choose the index."""
    if importlib.util.find_spec("pip") is None:
        raise BuildError(f"pip must fetch {requirement}, but is not installed where this build runs")
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "-d", temporary]
        print(f"torchgen-lib: fetching {requirement} into {folder}", file=sys.stderr, flush=True)
        done = subprocess.run([*command, requirement], capture_output=True, errors="replace")
        if done.returncode != 0:
            raise BuildError(f"pip cannot fetch {requirement}:\n{done.stderr.rstrip()}")
        (path,) = glob.glob(os.path.join(glob.escape(temporary), "*.whl"))
        with zipfile.ZipFile(path) as wheel:
            wheel.extractall(temporary, [name for name in wheel.namelist() if name.startswith(_NEEDED)])
        os.rename(os.path.join(temporary, "torch"), os.path.join(folder, "torch"))

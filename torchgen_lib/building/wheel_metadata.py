"""Gives a wheel that scikit-build-core builds its requirement of torch. It is a provider of `tool.dynamic-metadata`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.pyproject import read_tools
from torchgen_lib.building.requirement import torch_requirement
from torchgen_lib.building.torch_files import installed_torch
from torchgen_lib.library.stable.abi import minor_version, stable_abi_problem

_PLACE = "pyproject.toml: tool.dynamic-metadata"


def dynamic_metadata(settings: Mapping[str, object], project: Mapping[str, object]) -> dict[str, list[str]]:
    """Returns what to add to the table `project`. The one setting, `stable_abi`, repeats CMake's `STABLE_ABI`."""
    for key in settings:
        if key != "stable_abi":
            raise BuildError(f"{_PLACE}: {key}: unknown key; the provider torchgen-lib takes only stable_abi")
    stable_abi = settings.get("stable_abi")
    if stable_abi is not None:
        if not isinstance(stable_abi, str):
            raise BuildError(f'{_PLACE}: stable_abi: expected a string such as "2.11", not {stable_abi!r}')
        if problem := stable_abi_problem(stable_abi):
            raise BuildError(f"{_PLACE}: stable_abi: {problem}")
    return {"dependencies": [torch_requirement(installed_torch().version, stable_abi)]}


def dynamic_wheel(settings: Mapping[str, object]) -> dict[str, bool]:
    """Says that an sdist does not fix the requirement, since a wheel can be built from it against another torch."""
    return {"dependencies": True}


def check_requirement(source_dir: str, torch_version: str, stable_abi: str | None) -> None:
    """Raises `BuildError` if the provider would let the wheel be installed beside a torch that refuses this library.

    The provider runs before CMake, so it cannot know how the library is built.
    """
    needed = torch_requirement(torch_version, stable_abi)
    for settings in _provider_settings(Path(source_dir)):
        (promised,) = dynamic_metadata(settings, {})["dependencies"]
        oldest = str(settings.get("stable_abi") or installed_torch().minor_version)
        if promised == needed or (stable_abi and minor_version(oldest) >= minor_version(stable_abi)):
            continue
        advice = "give stable_abi the value of STABLE_ABI, and build against the installed torch"
        raise BuildError(f"{_PLACE}: the wheel would require {promised}, but this library needs {needed}; {advice}")


def _provider_settings(source_dir: Path) -> list[dict[str, object]]:
    """Returns the settings of each use of this provider in the nearest pyproject.toml."""
    for folder in (source_dir, *source_dir.parents):
        path = folder / "pyproject.toml"
        if path.is_file():
            entries = read_tools(path).get("dynamic-metadata", [])
            return [entry for entry in entries if entry.pop("provider", None) == "torchgen-lib"]
    return []

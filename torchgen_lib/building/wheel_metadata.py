"""Gives a wheel that scikit-build-core builds its requirement of torch. It is a provider of `tool.dynamic-metadata`."""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.requirement import torch_requirement
from torchgen_lib.building.torch_files import installed_torch
from torchgen_lib.library.stable.abi import stable_abi_problem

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

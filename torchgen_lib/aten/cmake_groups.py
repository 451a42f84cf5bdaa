"""Sorts ATen's files into the lists that PyTorch's CMake build reads, one for each library that they go into."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.aten.layout import TAG_ENUM
from torchgen_lib.aten.outputs import ufunc_cpu, ufunc_cuda
from torchgen_lib.aten.outputs.direct_functions import DirectFunctions
from torchgen_lib.aten.outputs.registrations import RegistrationShard
from torchgen_lib.emit.output import AnyTask
from torchgen_lib.model.dispatch import DISPATCH_KEYS


def paths_by_list_prefix(tasks: Iterable[AnyTask], with_xpu: bool) -> dict[str, list[str]]:
    """Returns the paths in each list, by the prefix of the list's name. The main list has no prefix."""
    lists: dict[str, list[str]] = {"": [], "cpu_vec_": [], "core_": [], "ops_": [], "cuda_": []}
    if with_xpu:
        lists["xpu_"] = []
    for task in tasks:
        if task.path == TAG_ENUM:
            continue
        prefix = _list_prefix(task)
        if prefix not in lists:
            prefix = ""
        lists[prefix].append(task.path)
    return lists


def _list_prefix(task: AnyTask) -> str:
    folder, slash, _ = task.path.partition("/")
    if slash:
        return f"{folder}_"
    if task.output is ufunc_cpu.loops_source:
        return "cpu_vec_"
    if task.output is ufunc_cuda.source:
        return "cuda_"
    if isinstance(task.content, (RegistrationShard, DirectFunctions)):
        accelerator = DISPATCH_KEYS[task.content.key].accelerator
        if accelerator:
            return f"{accelerator.lower()}_"
    return ""

"""`--output-dependencies`: the generated files as CMake lists, one for each library that they go into."""

from __future__ import annotations

import os
from collections.abc import Iterable

from torchgen_lib.aten.headers import TAG_ENUM
from torchgen_lib.emit.task import Task
from torchgen_lib.model.dispatch import DISPATCH_KEYS


def cmake_lists(path: str, tasks: Iterable[Task], install_dir: str, xpu: bool) -> dict[str, bytes]:
    """Returns each list by its path. `gen/cuda_sources.cmake` sets `cuda_sources`, and so on."""
    lists: dict[str, list[str]] = {prefix: [] for prefix in ("", "cpu_vec_", "core_", "ops_", "cuda_", *["xpu_"] * xpu)}
    for task in tasks:
        if task.path != TAG_ENUM:
            lists.get(_prefix(task), lists[""]).append(task.path)
    folder, name = os.path.split(path)
    by_path = {os.path.join(folder, prefix + name): files for prefix, files in lists.items()}
    return {path: cmake_list(path, files, install_dir) for path, files in by_path.items()}


def cmake_list(path: str, files: Iterable[str], install_dir: str) -> bytes:
    variable = os.path.splitext(os.path.basename(path))[0]
    paths = sorted(os.path.normpath(os.path.join(install_dir, file)) for file in files)
    lines = ["set(", variable, *(f"    {_quoted(file)}" for file in paths), ")\n"]
    return os.fsencode("\n".join(lines))


def _prefix(task: Task) -> str:
    if "/" in task.path:
        return f"{task.path.partition('/')[0]}_"
    if task.output.startswith("ufunc"):
        return {"ufunc CPU loops": "cpu_vec_", "ufunc CUDA": "cuda_"}.get(task.output, "")
    accelerator = DISPATCH_KEYS[task.label].accelerator if task.label in DISPATCH_KEYS else None
    return f"{accelerator.lower()}_" if accelerator else ""


def _quoted(text: str) -> str:
    return '"' + "".join(f"\\{c}" if c in '\\"$;' else c for c in text) + '"'

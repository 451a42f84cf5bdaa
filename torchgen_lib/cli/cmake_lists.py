"""Writes the names of the generated files as CMake lists, for `--output-dependencies`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from torchgen_lib.support.cmake_syntax import quoted, with_forward_slashes


def cmake_lists(path: str, paths_by_prefix: Mapping[str, Iterable[str]], install_dir: str) -> dict[str, bytes]:
    """Returns each list by its path. With the prefix `cuda_`, `gen/sources.cmake` becomes `gen/cuda_sources.cmake`."""
    folder, name = os.path.split(path)
    lists = {}
    for prefix, files in paths_by_prefix.items():
        list_path = os.path.join(folder, prefix + name)
        lists[list_path] = cmake_list(list_path, files, install_dir)
    return lists


def cmake_list(path: str, files: Iterable[str], install_dir: str) -> bytes:
    """Returns CMake code that sets a variable to the files. The variable has the name of the list's own file."""
    variable = os.path.splitext(os.path.basename(path))[0]
    paths = sorted(with_forward_slashes(os.path.normpath(os.path.join(install_dir, file))) for file in files)
    lines = ["set(", variable, *(f"    {quoted(file)}" for file in paths), ")\n"]
    return os.fsencode("\n".join(lines))

"""Copies a library's files into a package, and removes the shared libraries that an earlier build left."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from pathlib import Path

from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.steps import Build
from torchgen_lib.support.atomic_files import write_if_changed
from torchgen_lib.support.generated_text import has_our_mark


def check_nothing_is_replaced(build: Build, package: str) -> None:
    """Raises `BuildError` if the folder of the module's package has a file of the user's under one of our names."""
    module = build.generation.library.module
    source = Path(package, module.rpartition(".")[2] + ".py")
    in_the_way = []
    for path in build.generation.python_files:
        present = Path(package, os.path.basename(path))
        if present.exists() and not has_our_mark(present.read_bytes()):
            in_the_way.append(present)
    # A shared library has no mark. It is ours if it lies beside our module.
    if not source.exists():
        in_the_way += shared_libraries(module, package)
    if in_the_way:
        raise BuildError(f"the module {module} would replace {in_the_way[0]}; move that file, or rename the module")


def install(build: Build, folder: str, package: str) -> None:
    """Copies the files from the build's folder into that of the module's package. A running process is not harmed."""
    os.makedirs(package, exist_ok=True)
    for path in build.installed_files:
        write_if_changed(os.path.join(package, os.path.basename(path)), Path(folder, path).read_bytes())
    remove_stale_libraries(build, package)


def uninstall(module: str, package: str) -> None:
    """Removes a generated module from its package's folder, with its stub and its shared libraries."""
    source = Path(package, module.rpartition(".")[2] + ".py")
    stub = source.with_suffix(".pyi")
    ours = [path for path in (stub, source) if path.is_file() and has_our_mark(path.read_bytes())]
    if source in ours:
        for path in (*shared_libraries(module, package), *ours):
            path.unlink()


def remove_stale_libraries(build: Build, package: str) -> None:
    """Removes the shared libraries that the build no longer has."""
    current = {os.path.basename(path) for path in build.installed_files}
    remove_other_libraries(build.generation.library.module, package, current)


def remove_other_libraries(module: str, package: str, current: Container[str]) -> None:
    """Removes each CUDA half or glue whose file name is not current, since the module loads whichever it finds."""
    for path in shared_libraries(module, package):
        if path.name not in current:
            path.unlink()


def shared_libraries(module: str, package: str) -> Iterator[Path]:
    """Yields the files in the folder that have the name of one of the module's libraries."""
    for path in sorted(Path(package).glob("lib*.so")):
        if re.fullmatch(rf"lib{re.escape(module)}(_cuda|_glue_\d+_\d+)?\.so", path.name):
            yield path

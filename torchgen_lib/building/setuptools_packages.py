"""Decides which Python packages and data a wheel has, where setuptools would be misled by a library's sources."""

from __future__ import annotations

import glob
import os
from collections.abc import Sequence

from setuptools import Distribution, find_namespace_packages
from setuptools.discovery import find_package_path
from setuptools.errors import PackageDiscoveryError

from torchgen_lib.building.attributes import Attributes
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.source_files import is_inside, source_files


def discover_packages(distribution: Distribution, libraries: Sequence[Attributes]) -> None:
    """Finds the packages of a project that lists none.

    Left alone, setuptools would take C++ in `src/` for the packages' folder, and `csrc/` for a second package.
    """
    if distribution.packages is None and distribution.py_modules is None and not distribution.package_dir:
        names = {library.module.partition(".")[0] for library in libraries if "." in library.module}
        at_root = [name for name in sorted(names) if os.path.isdir(name) and not os.path.isdir(f"src/{name}")]
        if at_root:
            distribution.packages = find_namespace_packages(include=[*at_root, *(f"{name}.*" for name in at_root)])
    try:
        distribution.set_defaults()
    except PackageDiscoveryError as error:
        raise BuildError(str(error)) from None


def keep_sources_out_of_wheel(distribution: Distribution, libraries: Sequence[Attributes]) -> None:
    """Excludes the libraries' sources from the packages' data, unless `package-data` asks for them.

    They are in the sdist, and setuptools takes each file of the sdist that lies inside a package for data.
    """
    sources = [path for library in libraries for path in source_files(library, os.curdir)]
    data = distribution.package_data or {}
    excluded = dict(distribution.exclude_package_data or {})
    for package in distribution.packages or []:
        folder = find_package_path(package, distribution.package_dir or {}, os.curdir)
        wanted: set[str] = set()
        for pattern in (*data.get("", []), *data.get(package, [])):
            wanted.update(map(os.path.normpath, glob.glob(pattern, root_dir=folder, recursive=True)))
        inside = [os.path.relpath(path, folder) for path in sources if is_inside(path, folder)]
        excluded[package] = [*excluded.get(package, []), *(glob.escape(path) for path in inside if path not in wanted)]
    distribution.exclude_package_data = excluded

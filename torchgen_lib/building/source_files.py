"""Lists the files of a project that a library is built from, for an sdist."""

from __future__ import annotations

import os
from pathlib import Path

from torchgen_lib.building.attributes import AttributeFault, Attributes
from torchgen_lib.building.generation import absolute
from torchgen_lib.support.cpp_lexer import includes


def source_files(attributes: Attributes, project: str) -> list[str]:
    """Returns the files that the attributes name and the headers that they include, by their paths in the project.

    Conditions are not evaluated, so the list may have a header too many. A file outside the project is left out.
    """
    code = absolute(attributes.code_files)
    include_folders = absolute(attributes.includes)
    quoted_folders = [*dict.fromkeys(os.path.dirname(path) for path in code), *include_folders]

    found = set(code)
    pending = list(code)
    while pending:
        path = pending.pop()
        for include in includes(Path(path).read_bytes().decode("utf-8-sig", "replace")):
            if include.name is None:
                continue
            folders = [os.path.dirname(path), *quoted_folders] if include.is_quoted else include_folders
            for header in absolute(os.path.join(folder, include.name) for folder in folders):
                if header not in found and is_inside(header, project) and os.path.isfile(header):
                    found.add(header)
                    pending.append(header)

    found.update(absolute([*attributes.ops, *attributes.derivatives]))
    # A folder of `includes` goes in whole, since a macro may name its headers, and a build needs it to exist.
    # One that has the library's own files, as `.` does, may hold much else.
    own_files = [*code, *attributes.ops]
    for folder in include_folders:
        if is_inside(folder, project) and not any(is_inside(path, folder) for path in own_files):
            found.update(str(path) for path in Path(folder).rglob("*") if path.is_file())
    return sorted(os.path.relpath(path, project) for path in found if is_inside(path, project))


def check_sdist_is_whole(attributes: Attributes) -> None:
    """Raises `AttributeFault` for a relative path that leaves the project, since an sdist cannot hold that file."""
    for key in ("ops", "derivatives", "hdrs", "srcs", "cuda_srcs", "glue_srcs", "includes"):
        for path in getattr(attributes, key):
            if Path(path).parts[:1] == (os.pardir,):
                advice = "move it, link to it from inside, or build only a wheel"
                raise AttributeFault(key, f"an sdist cannot hold {path}, which is outside the project; {advice}")


def is_inside(path: str, folder: str) -> bool:
    """Returns whether the path is under the folder, by their names alone."""
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder))

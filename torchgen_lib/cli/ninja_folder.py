"""Checks that a Ninja build will destroy nothing in its folder.

Ninja replaces whatever is in an output's place, and deletes it on `-t clean`.
"""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Sequence

from torchgen_lib.building.ninja import BuildFile
from torchgen_lib.building.steps import Generation
from torchgen_lib.cli.library import library_files
from torchgen_lib.support.atomic_files import read_plain_file
from torchgen_lib.support.generated_text import has_our_mark
from torchgen_lib.support.output_folder import NOT_GENERATED

_LINK = re.compile(r"(?m)^build (?P<path>(?:\w+/)*lib(?P<module>[\w.]+)\.so): link ")


def check_build_folder(folder: str, build: BuildFile, generation: Generation, sources: Sequence[str]) -> None:
    """Raises `FileExistsError` if the build would destroy a file, or take the place of another library's build."""
    inputs = generation.library
    build_path = os.path.join(folder, "build.ninja")
    earlier_build = _our_earlier_text(build_path)
    linked = _LINK.search(earlier_build)
    if linked and linked["module"] != inputs.module:
        advice = "write to another folder, or delete it if that is renamed"
        raise FileExistsError(errno.EEXIST, f"this builds the library '{linked['module']}'; {advice}", build_path)

    # Ninja generates later, so only the files that would replace something are worth rendering now.
    in_the_way = [task for task in generation.plan.tasks if os.path.lexists(os.path.join(folder, task.path))]
    library = library_files(inputs, in_the_way, folder)
    output_folder = library._replace(inputs=[*library.inputs, *sources]).output_folder()
    output_folder.check(library.files)
    output_folder.check_folders_of(build.products)

    # An object or a library has no mark of ours. It may be replaced only if an earlier build has named or made it.
    earlier_products = {*re.findall(r"(?m)^build (\S+): ", earlier_build), *_logged_outputs(folder)}
    for product in build.products:
        path = os.path.join(folder, product)
        if product not in earlier_products and read_plain_file(path) is not None:
            raise FileExistsError(errno.EEXIST, NOT_GENERATED, path)


def linked_libraries(folder: str) -> list[str]:
    """Returns the paths of the shared libraries that the folder's present build links."""
    return [link["path"] for link in _LINK.finditer(_our_earlier_text(os.path.join(folder, "build.ninja")))]


def _our_earlier_text(path: str) -> str:
    """Returns the file's text if this generator has written it, and '' otherwise."""
    data = read_plain_file(path)
    if data and has_our_mark(data):
        return os.fsdecode(data)
    return ""


def _logged_outputs(folder: str) -> list[str]:
    """Returns what Ninja has built in the folder. A line of its log has three times, the output, and a hash."""
    log = os.fsdecode(read_plain_file(os.path.join(folder, ".ninja_log")) or b"")
    return re.findall(r"(?m)^\d+\t\d+\t\d+\t([^\t\n]+)\t\w+$", log)

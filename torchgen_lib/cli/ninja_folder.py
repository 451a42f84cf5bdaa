"""Checks a build folder for Ninja, which replaces whatever is in an output's place, and deletes it on `-t clean`."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Sequence

from torchgen_lib.cli.library import library_files
from torchgen_lib.emit.output import AnyTask
from torchgen_lib.library.ninja import BuildFile
from torchgen_lib.library.plan import LibraryInputs
from torchgen_lib.support.atomic_files import read_plain_file
from torchgen_lib.support.generated_text import has_our_mark
from torchgen_lib.support.output_folder import NOT_GENERATED


def check_build_folder(
    folder: str, build: BuildFile, inputs: LibraryInputs, tasks: Sequence[AnyTask], sources: Sequence[str]
) -> None:
    """Raises `FileExistsError` if the build would lose a file, or take the place of another library's."""
    path = os.path.join(folder, "build.ninja")
    present = read_plain_file(path) or b""
    earlier = os.fsdecode(present) if has_our_mark(present) else ""
    modules = re.findall(r"(?m)^build lib(\w+)\.so: link ", earlier)
    if modules and modules[0] != inputs.module:
        message = f"this builds the library '{modules[0]}'; write to another folder, or delete it if that is renamed"
        raise FileExistsError(errno.EEXIST, message, path)

    # Ninja generates later, so only the files that would replace something are worth rendering now.
    in_the_way = [task for task in tasks if os.path.lexists(os.path.join(folder, task.path))]
    library = library_files(inputs, in_the_way, folder)
    output = library._replace(inputs=[*library.inputs, *sources]).output_folder()
    output.check(library.files)
    output.check_folders_of(build.products)

    built = {*re.findall(r"(?m)^build (\S+): ", earlier), *_logged_outputs(folder)}
    for product in build.products:
        if product not in built and read_plain_file(os.path.join(folder, product)) is not None:
            raise FileExistsError(errno.EEXIST, NOT_GENERATED, os.path.join(folder, product))


def _logged_outputs(folder: str) -> list[str]:
    """Returns what Ninja has built in the folder. A line of its log has three times, the output, and a hash."""
    log = os.fsdecode(read_plain_file(os.path.join(folder, ".ninja_log")) or b"")
    return re.findall(r"(?m)^\d+\t\d+\t\d+\t([^\t\n]+)\t\w+$", log)

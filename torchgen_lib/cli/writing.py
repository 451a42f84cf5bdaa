"""How a command writes what it has generated."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from torchgen_lib.cli.running import PROGRAM
from torchgen_lib.support.atomic_files import read_if_present
from torchgen_lib.support.file_manager import FileManager, is_generated
from torchgen_lib.support.folder_lock import locked


class Generated(NamedTuple):
    folder: str
    owner: str
    """Of the files, for `FileManager`."""
    files: Mapping[str, str]


def write_generated(*parts: Generated) -> None:
    """One lock is over all the parts, so that after two runs the folders hold just what one of them wrote."""
    with locked(*(part.folder for part in parts), on_wait=_say_waiting):
        for folder, owner, files in parts:
            with FileManager(folder, owner=owner) as manager:
                manager.write_all(files)


def refuse_to_overwrite(folder: str, names: Iterable[str]) -> None:
    """For files that may have the name of one of the user's, as `ops.h` has beside `ops.yaml`."""
    for path in (os.path.join(folder, name) for name in names):
        if (data := read_if_present(path)) and not is_generated(data):
            message = "a generated file would replace this one, which is not; move it, or write to another folder"
            raise FileExistsError(errno.EEXIST, message, path)


def _say_waiting(folder: str) -> None:
    print(f"{PROGRAM}: waiting for another run that is writing into {folder}", file=sys.stderr, flush=True)

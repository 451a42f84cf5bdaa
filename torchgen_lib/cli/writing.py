"""Writes the files that a command has generated."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.cli.running import PROGRAM
from torchgen_lib.support.atomic_files import write_if_changed
from torchgen_lib.support.folder_lock import locked
from torchgen_lib.support.generated_text import is_cmake_list
from torchgen_lib.support.output_folder import NOT_GENERATED, OutputFolder, present_bytes


class Generated(NamedTuple):
    """The files that one library or command generates for one folder. `OutputFolder` explains the other fields."""

    folder: str
    owner: str
    files: Mapping[str, str]
    """The text of each file, by its path under `folder`."""
    shared: Collection[str] = ()
    sources: Sequence[str] = ()
    inputs: Sequence[str] = ()

    def output_folder(self) -> OutputFolder:
        return OutputFolder(self.folder, self.owner, shared=self.shared, sources=self.sources, inputs=self.inputs)


def write_generated(*parts: Generated, cmake_lists: Mapping[str, bytes] | None = None) -> None:
    """Writes every part and every CMake list, or nothing if that would destroy a file which is not ours.

    All the folders are locked together, so that two runs at once cannot leave a mix of their files.
    """
    new_lists = _checked_lists(cmake_lists or {}, parts)
    with locked(*(part.folder for part in parts), on_wait=_say_waiting) as is_alone:
        folders = [part.output_folder() for part in parts]
        changes = [folder.check(part.files) for folder, part in zip(folders, parts, strict=True)]
        for folder, change in zip(folders, changes, strict=True):
            if is_alone:
                folder.remove_temporaries()
            folder.write(change)
        for folder in folders:
            folder.finish()
    for path, data in new_lists.items():
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        write_if_changed(path, data)


def _checked_lists(lists: Mapping[str, bytes], parts: Sequence[Generated]) -> dict[str, bytes]:
    """Returns the CMake lists that have to be written, or raises `FileExistsError` if another file is in the way.

    No manifest records these lists, so an earlier one is known only by its text.
    """
    changed = {}
    for path, data in lists.items():
        for part in parts:
            if os.path.relpath(os.path.realpath(path), os.path.realpath(part.folder)) in part.files:
                raise FileExistsError(errno.EEXIST, "--output-dependencies would replace this generated file", path)
        present = present_bytes(path, data)
        if present and not is_cmake_list(path, present):
            raise FileExistsError(errno.EEXIST, NOT_GENERATED, path)
        if present != data:
            changed[path] = data
    return changed


def _say_waiting(folder: str) -> None:
    print(f"{PROGRAM}: waiting for another run that is writing into {folder}", file=sys.stderr, flush=True)

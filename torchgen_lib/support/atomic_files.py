"""Reads and writes whole files, so that a failure never leaves a part of one."""

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Collection, Mapping
from contextlib import suppress

_BINARY = getattr(os, "O_BINARY", 0)
_NO_LINK = getattr(os, "O_NOFOLLOW", 0)
_WRITE = os.O_WRONLY | os.O_CREAT | _BINARY
# Opening a pipe would wait for a writer.
_READ = os.O_RDONLY | _BINARY | _NO_LINK | getattr(os, "O_NONBLOCK", 0)
# The names that `_temporary_name` gives.
_TEMPORARY = r"\.(.+)\.[0-9]+\.tmp"


class NotAPlainFile(FileExistsError):
    """A link, a folder, a pipe or a device is in the place of a generated file."""

    def __init__(self, path: str) -> None:
        if os.path.islink(path):
            kind = "link"
        elif os.path.isdir(path):
            kind = "folder"
        else:
            kind = "special file"
        message = f"a generated file would replace this {kind}; move it, or write to another folder"
        super().__init__(errno.EEXIST, message, path)


def read_plain_file(path: str) -> bytes | None:
    """Returns the file's bytes, or None if nothing is there. Raises `NotAPlainFile` for anything but a plain file."""
    try:
        descriptor = os.open(path, _READ)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        if os.path.islink(path):
            raise NotAPlainFile(path) from None
        raise
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise NotAPlainFile(path)
        data = b""
        while len(data) < status.st_size:
            more = os.read(descriptor, status.st_size)
            if not more:
                break
            data += more
        return data
    finally:
        os.close(descriptor)


def write_plainly(path: str, data: bytes) -> None:
    """Writes the file in place, which is not atomic. If the write fails, the file is removed."""
    try:
        _write(path, os.O_TRUNC, data)
    except BaseException:
        with suppress(OSError):
            if os.path.isfile(path):
                os.remove(path)
        raise


def append_whole(path: str, data: bytes) -> None:
    """Appends all the data to the file, or none of it if the write fails."""
    size = os.path.getsize(path) if os.path.exists(path) else 0
    try:
        _write(path, os.O_APPEND | _NO_LINK, data)
    except BaseException:
        with suppress(OSError):
            if size:
                os.truncate(path, size)
            else:
                os.remove(path)
        raise


def _write(path: str, mode: int, data: bytes) -> None:
    # Making a file object would cost as much as writing a small header.
    try:
        descriptor = os.open(path, _WRITE | mode, 0o666)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
        finally:
            os.close(descriptor)
    except OSError as error:
        error.filename = path
        raise


def write_if_changed(path: str, data: bytes) -> None:
    """Replaces the file atomically, unless it has these bytes already."""
    if read_plain_file(path) != data:
        _replace(path, data)


def _replace(path: str, data: bytes) -> None:
    temporary = _temporary_name(path)
    try:
        _write(temporary, os.O_TRUNC | _NO_LINK, data)
        os.replace(temporary, path)
    except BaseException as error:
        _remove(temporary)
        if isinstance(error, OSError):
            error.filename, error.filename2 = path, None
        raise


def write_into_folder(folder: str, files: Mapping[str, bytes]) -> None:
    """Writes each of `files`, which are given by name, atomically. Makes the folder if need be."""
    if not os.path.lexists(folder) and _create_whole(folder, files):
        return
    os.makedirs(folder, exist_ok=True)
    for name, data in files.items():
        _replace(os.path.join(folder, name), data)


def _create_whole(folder: str, files: Mapping[str, bytes]) -> bool:
    """Fills a new folder under another name and renames it, which is cheaper than a rename for each file.

    Returns False if that fails. Writing file by file then succeeds, or fails under a name that the user knows.
    """
    temporary = _temporary_name(folder)
    try:
        os.makedirs(temporary)
        for name, data in files.items():
            _write(f"{temporary}/{name}", os.O_TRUNC, data)
        os.rename(temporary, folder)
    except BaseException as error:
        _remove(temporary)
        if not isinstance(error, OSError):
            raise
        return False
    return True


def remove_temporaries(folder: str, names: Collection[str]) -> None:
    """Removes the temporary files that a killed run left for any of `names`. No other run may be writing."""
    with suppress(OSError):
        for entry in os.listdir(folder):
            if not entry.endswith(".tmp"):
                continue
            match = re.fullmatch(_TEMPORARY, entry)
            if match and match[1] in names:
                _remove(os.path.join(folder, entry))


def _temporary_name(path: str) -> str:
    """Returns a name beside the path. It is hidden, so that no glob of a build finds it."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.{os.getpid()}.tmp")


def _remove(path: str) -> None:
    import shutil  # Slow to import, and rarely needed.

    with suppress(OSError):
        if os.path.isdir(path):
            shutil.rmtree(path)
        else:
            os.remove(path)

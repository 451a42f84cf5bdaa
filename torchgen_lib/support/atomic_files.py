"""Writes after which a reader sees the old bytes or the new ones, never a part."""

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
_TEMPORARY = r"\.(.+)\.[0-9]+\.tmp"


class NotAPlainFile(FileExistsError):
    def __init__(self, path: str) -> None:
        kind = "link" if os.path.islink(path) else "folder" if os.path.isdir(path) else "special file"
        message = f"a generated file would replace this {kind}; move it, or write to another folder"
        super().__init__(errno.EEXIST, message, path)


def read_plain_file(path: str) -> bytes | None:
    """Returns None if nothing is there, and raises `NotAPlainFile` for a link, a folder, a pipe or a device."""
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
        while len(data) < status.st_size and (more := os.read(descriptor, status.st_size)):
            data += more
        return data
    finally:
        os.close(descriptor)


def write_plainly(path: str, data: bytes) -> None:
    """Not atomic, but a write that fails leaves no file."""
    try:
        _write(path, os.O_TRUNC, data)
    except BaseException:
        with suppress(OSError):
            if os.path.isfile(path):
                os.remove(path)
        raise


def append_whole(path: str, data: bytes) -> None:
    """A write that fails adds nothing."""
    size = os.path.getsize(path) if os.path.exists(path) else 0
    try:
        _write(path, os.O_APPEND | _NO_LINK, data)
    except BaseException:
        with suppress(OSError):
            os.truncate(path, size) if size else os.remove(path)
        raise


def _write(path: str, mode: int, data: bytes) -> None:
    """A descriptor is used because a file object would cost as much as writing a small header."""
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
    """`files` is by name. A new folder is filled under another name: one rename is cheaper than thousands."""
    if not os.path.lexists(folder) and _create_whole(folder, files):
        return
    os.makedirs(folder, exist_ok=True)
    for name, data in files.items():
        _replace(os.path.join(folder, name), data)


def _create_whole(folder: str, files: Mapping[str, bytes]) -> bool:
    """False if that fails. Writing file by file then succeeds, or fails under the name that the user knows."""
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
    """Removes what a run left that was killed outright while it wrote one of `names`. No other may be writing."""
    with suppress(OSError):
        for entry in os.listdir(folder):
            if entry.endswith(".tmp") and (match := re.fullmatch(_TEMPORARY, entry)) and match[1] in names:
                _remove(os.path.join(folder, entry))


def _temporary_name(path: str) -> str:
    """Hidden, so that no glob of a build finds it."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.{os.getpid()}.tmp")


def _remove(path: str) -> None:
    import shutil  # Slow to import, and rarely needed.

    with suppress(OSError):
        shutil.rmtree(path) if os.path.isdir(path) else os.remove(path)

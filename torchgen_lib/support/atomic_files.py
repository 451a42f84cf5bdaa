"""Writes after which a reader sees the old bytes or the new ones, never a part."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)


def read_if_present(path: str) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def write_plainly(path: str, data: bytes) -> None:
    """Not atomic. A descriptor is used because a file object would cost as much as writing a small header."""
    descriptor = os.open(path, _CREATE, 0o666)
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    finally:
        os.close(descriptor)


def write_if_changed(path: str, data: bytes) -> None:
    if read_if_present(path) == data:
        return
    temporary = _temporary_name(path)
    try:
        write_plainly(temporary, data)
        os.replace(temporary, path)
    except BaseException as error:
        with suppress(OSError):
            os.remove(temporary)
        if isinstance(error, OSError):
            error.filename, error.filename2 = path, None
        raise


def write_into_folder(folder: str, files: Mapping[str, bytes]) -> None:
    """`files` is by name. A new folder is filled under another name: one rename is cheaper than thousands."""
    if not os.path.lexists(folder) and _create_whole(folder, files):
        return
    os.makedirs(folder, exist_ok=True)
    for name, data in files.items():
        write_if_changed(f"{folder}/{name}", data)


def _create_whole(folder: str, files: Mapping[str, bytes]) -> bool:
    """False if that fails, as it does when another run makes the folder first."""
    temporary = _temporary_name(folder)
    try:
        os.makedirs(temporary)
        for name, data in files.items():
            write_plainly(f"{temporary}/{name}", data)
        os.rename(temporary, folder)
    except BaseException as error:
        import shutil  # Slow to import, and rarely needed.

        shutil.rmtree(temporary, ignore_errors=True)
        if not isinstance(error, OSError):
            raise
        return False
    return True


def _temporary_name(path: str) -> str:
    return f"{path}.{os.getpid()}.tmp"

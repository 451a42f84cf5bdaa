"""Makes processes that write into one folder take turns."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

# The device and inode of each folder that this process has locked. Locking one again would wait for ever.
_held: set[tuple[int, int]] = set()


@contextmanager
def locked(*folders: str, on_wait: Callable[[str], None] = lambda _: None) -> Iterator[bool]:
    """Makes the folders if need be, and locks them for a `with` block. `on_wait` is told of a folder that is busy.

    The block's value is False where locks do not work, as on some network file systems; it then runs without them.
    The lock is on the folder itself, so a run that is killed leaves no lock file behind.
    """
    paths = [folder or "." for folder in folders]
    by_identity = {_make(path): path for path in paths}
    with ExitStack() as stack:
        # Every run locks in the same order, so that no two wait for each other.
        for identity in sorted(by_identity.keys() - _held):
            with suppress(OSError, ImportError):
                _lock(by_identity[identity], stack, on_wait)
                _held.add(identity)
                stack.callback(_held.discard, identity)
        yield _held.issuperset(by_identity)


def _make(folder: str) -> tuple[int, int]:
    """Makes the folder if need be, and returns its device and inode."""
    with suppress(FileExistsError):
        os.makedirs(folder)
    status = os.stat(os.path.join(folder, ""))  # With the slash, a file is "Not a directory".
    return status.st_dev, status.st_ino


def _lock(folder: str, stack: ExitStack, on_wait: Callable[[str], None]) -> None:
    """Waits for the folder's lock, which is held until `stack` closes."""
    import fcntl  # Windows has none.

    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        on_wait(folder)
        fcntl.flock(descriptor, fcntl.LOCK_EX)

"""Makes processes that write into one folder take turns."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

# The device and inode of each folder that this process has locked. Locking one again would wait for ever.
_held: set[tuple[int, int]] = set()


@contextmanager
def locked(*folders: str, on_wait: Callable[[str], None] = lambda _: None) -> Iterator[bool]:
    """Makes the folders if need be. The lock is on the folder itself, so a run that is killed leaves none behind.

    Gives False, and goes on, where there are no locks, as on some network file systems.
    """
    by_identity = {_make(folder or "."): folder or "." for folder in folders}
    with ExitStack() as stack:
        # In one order for all, so that no two runs wait for each other.
        for identity in sorted(by_identity.keys() - _held):
            with suppress(OSError, ImportError):
                _lock(by_identity[identity], stack, on_wait)
                _held.add(identity)
                stack.callback(_held.discard, identity)
        yield _held.issuperset(by_identity)


def _make(folder: str) -> tuple[int, int]:
    with suppress(FileExistsError):
        os.makedirs(folder)
    status = os.stat(os.path.join(folder, ""))  # With the slash, a file is "Not a directory".
    return status.st_dev, status.st_ino


def _lock(folder: str, stack: ExitStack, on_wait: Callable[[str], None]) -> None:
    import fcntl  # Windows has none.

    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        on_wait(folder)
        fcntl.flock(descriptor, fcntl.LOCK_EX)

"""Where things are installed, and set-up steps that run once."""

from __future__ import annotations

import fcntl
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "rules_torchgen"
STAMP = ".complete"


def say(message: str) -> None:
    print(f"set-up: {message}", file=sys.stderr, flush=True)


def fail(message: str) -> NoReturn:
    sys.exit(f"set-up: error: {message}")


def run(command: Sequence[str | Path], *, on_failure: str) -> None:
    """Runs a set-up command. Its output goes to stderr, since stdout belongs to Bazel."""
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        fail(on_failure)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogateescape")).hexdigest()[:12]


def once(directory: Path, fingerprint: str, fill: Callable[[], None]) -> None:
    """Calls `fill` unless it has already filled `directory` for this fingerprint.

    The stamp is written last, so an interrupted step runs again. The lock is on the parent, which `fill` leaves alone.
    """
    stamp = directory / STAMP
    if is_filled(directory, fingerprint):
        return
    directory.parent.mkdir(parents=True, exist_ok=True)
    lock = os.open(directory.parent, os.O_RDONLY)
    try:
        _acquire(lock, directory)
        if not is_filled(directory, fingerprint):
            stamp.unlink(missing_ok=True)
            fill()
            stamp.write_text(fingerprint)
    finally:
        os.close(lock)


def is_filled(directory: Path, fingerprint: str) -> bool:
    try:
        return (directory / STAMP).read_text() == fingerprint
    except FileNotFoundError:
        return False


def _acquire(lock: int, directory: Path) -> None:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        say(f"waiting for another run that is setting up {directory}")
        fcntl.flock(lock, fcntl.LOCK_EX)

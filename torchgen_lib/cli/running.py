"""What every command shares: faults become messages and an exit status."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable

from torchgen_lib.support.atomic_files import write_plainly
from torchgen_lib.support.diagnostics import InputError

PROGRAM = "torchgen-lib"
_INTERRUPTED = 130


def exit_status(command: Callable[[], None]) -> int:
    """For a process that ends next."""
    # The model has no cycles, and searching it for some, on the way and at exit, would take a fifth of the run.
    gc.disable()
    # A build that is cancelled sends this. As an interrupt, it lets a write remove its temporary file.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        command()
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"{PROGRAM}: error: {place}{error.strerror}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"{PROGRAM}: interrupted", file=sys.stderr)
        return _INTERRUPTED
    finally:
        gc.freeze()
    return 0


def write_outputs(folder: str, files: dict[str, str]) -> None:
    """Plain writes: the build system clears old outputs, and discards those of a step that fails."""
    for subfolder in {"", *map(os.path.dirname, files)}:
        os.makedirs(os.path.join(folder, subfolder), exist_ok=True)
    for path, text in files.items():
        write_plainly(os.path.join(folder, path), text.encode())

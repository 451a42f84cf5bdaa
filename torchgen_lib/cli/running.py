"""What every command shares: faults become messages and an exit status."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from torchgen_lib.support.atomic_files import write_plainly
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, as_json, as_text

PROGRAM = "torchgen-lib"
FORMATS = ("text", "json")
# Ctrl-C, a build that is cancelled, and a terminal that is closed.
_INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# The shell's status for a process that a signal ends is this and the signal's number.
_SIGNALLED = 128
_SIGPIPE = 13

_warnings: list[Diagnostic] = []


class _Interrupted(KeyboardInterrupt):
    """Its argument is the signal."""


def warn(*diagnostics: Diagnostic) -> None:
    """They are printed when the command ends, with any faults."""
    _warnings.extend(diagnostics)


def fault_without_location(message: str, help: str | None = None, severity: str = "error") -> Diagnostic:
    """A fault that is in no file."""
    return Diagnostic(Location(PROGRAM, 0, 0), message, help, severity=severity)


def exit_status(command: Callable[[], str | None], format: Callable[[], str] = lambda: "text") -> int:
    """For a process that ends next. A command may return text for stdout; `format` is asked once it has ended."""
    # The model has no cycles, and searching it for some, on the way and at exit, would take a fifth of the run.
    gc.disable()
    _warnings.clear()
    with _interrupts_as_exceptions():
        status, faults, output = _outcome(command)
        gc.freeze()
    diagnostics = [*_warnings, *faults]
    if format() == "json" and output is None:
        output, diagnostics = as_json(diagnostics), []
    if output is not None:
        failed, faults, _ = _outcome(lambda: _print(output))
        status, diagnostics = status or failed, [*diagnostics, *faults]
    if diagnostics:
        print(as_text(diagnostics, _wants_colour()), file=sys.stderr)
    return status


def _outcome(action: Callable[[], str | None]) -> tuple[int, Sequence[Diagnostic], str | None]:
    """The exit status, the faults, and what the action returned."""
    try:
        return 0, (), action()
    except InputError as error:
        return 1, error.diagnostics, None
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        return _SIGNALLED + _SIGPIPE, (), None
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return 1, [fault_without_location(f"{place}{error.strerror or error}")], None
    except KeyboardInterrupt as error:
        number = error.args[0] if isinstance(error, _Interrupted) else signal.SIGINT
        return _SIGNALLED + number, [fault_without_location("interrupted")], None


def _print(text: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError as error:
        # Or Python would try again at exit, and print a second message.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "standard output"
        raise


def _wants_colour() -> bool:
    return sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


@contextmanager
def _interrupts_as_exceptions() -> Iterator[None]:
    """An exception lets a write remove its temporary file. What the caller ignores, as nohup does, stays ignored."""

    def interrupt(number: int, _: object) -> None:
        for each in _INTERRUPTS:  # A second Ctrl-C must not cut the cleaning up short.
            signal.signal(each, signal.SIG_IGN)
        raise _Interrupted(number)

    before = {number: signal.getsignal(number) for number in _INTERRUPTS}
    try:
        for number in (number for number in _INTERRUPTS if before[number] != signal.SIG_IGN):
            signal.signal(number, interrupt)
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def write_outputs(folder: str, files: dict[str, str]) -> None:
    """Plain writes: the build system clears old outputs, and discards those of a step that fails."""
    for subfolder in {"", *map(os.path.dirname, files)}:
        os.makedirs(os.path.join(folder, subfolder), exist_ok=True)
    for path, text in files.items():
        write_plainly(os.path.join(folder, path), text.encode())

"""Runs a command, and turns its faults into messages and an exit status."""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from torchgen_lib.support.atomic_files import write_plainly
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, as_json, as_text

PROGRAM = "torchgen-lib"
FORMATS = ("text", "json")
# Ctrl-C, a build that is cancelled, and a terminal that is closed.
_INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
# A shell reports a process that signal N has ended with the status 128 + N.
_SIGNALLED = 128
_SIGPIPE = 13

_warnings: list[Diagnostic] = []


class _Interrupted(KeyboardInterrupt):
    """A signal has asked the run to stop. The exception's argument is the signal's number."""


class _Outcome(NamedTuple):
    """How a run, or the printing of its output, has ended."""

    status: int
    faults: Sequence[Diagnostic] = ()
    output: str | None = None


def warn(*diagnostics: Diagnostic) -> None:
    """Keeps warnings, which are printed with any faults when the command ends."""
    _warnings.extend(diagnostics)


def fault_without_location(message: str, help: str | None = None, severity: str = "error") -> Diagnostic:
    """Returns a diagnostic that is in no file. The program's name stands in the place of the file's."""
    return Diagnostic(Location(PROGRAM, 0, 0), message, help, severity=severity)


def exit_status(command: Callable[[], str | None], format: Callable[[], str] = lambda: "text") -> int:
    """Runs a command, prints its output, warnings and faults, and returns the status with which to exit.

    The command may return text for stdout. `format` is called after the command, which may have parsed `--format`.
    Garbage collection stays off, so the process should end next.
    """
    # The model has no reference cycles, and the collector's search for them would take a fifth of the run.
    gc.disable()
    _warnings.clear()
    with _interrupts_as_exceptions():
        outcome = _outcome_of(command)
        gc.freeze()  # Otherwise Python searches once more at exit.
    status = outcome.status
    output = outcome.output
    diagnostics = [*_warnings, *outcome.faults]
    if format() == "json" and output is None:
        output = as_json(diagnostics)
        diagnostics = []
    if output is not None:
        printing = _outcome_of(lambda: _print(output))
        status = status or printing.status
        diagnostics += printing.faults
    if diagnostics:
        print(as_text(diagnostics, _wants_colour()), file=sys.stderr)
    return status


def _outcome_of(action: Callable[[], str | None]) -> _Outcome:
    try:
        return _Outcome(0, output=action())
    except InputError as error:
        return _Outcome(1, error.diagnostics)
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        return _Outcome(_SIGNALLED + _SIGPIPE)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _Outcome(1, [fault_without_location(f"{place}{error.strerror or error}")])
    except KeyboardInterrupt as error:
        number = error.args[0] if isinstance(error, _Interrupted) else signal.SIGINT
        return _Outcome(_SIGNALLED + number, [fault_without_location("interrupted")])


def _print(text: str) -> None:
    """Prints to stdout, with an escape for each character that its encoding lacks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except OSError as error:
        # Python would try to flush stdout again at exit, and print a second message.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "standard output"
        raise


def _wants_colour() -> bool:
    return sys.stderr.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


@contextmanager
def _interrupts_as_exceptions() -> Iterator[None]:
    """Turns a signal to stop into an exception, so that a write can remove its temporary file."""

    def interrupt(number: int, _: object) -> None:
        for each in _INTERRUPTS:  # A second Ctrl-C must not cut the cleaning up short.
            signal.signal(each, signal.SIG_IGN)
        raise _Interrupted(number)

    before = {number: signal.getsignal(number) for number in _INTERRUPTS}
    try:
        for number, handler in before.items():
            if handler != signal.SIG_IGN:  # A signal that the caller ignores, as nohup does, stays ignored.
                signal.signal(number, interrupt)
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def write_outputs(folder: str, files: dict[str, str]) -> None:
    """Writes the files of a build step, by their paths under `folder`.

    It checks nothing and is not atomic: the build system clears old outputs, and discards those of a failed step.
    """
    for subfolder in {"", *map(os.path.dirname, files)}:
        os.makedirs(os.path.join(folder, subfolder), exist_ok=True)
    for path, text in files.items():
        write_plainly(os.path.join(folder, path), text.encode())

"""Loads a library in a child process, so that the generator imports no torch and outlives a crash."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from torchgen_lib.adopt.model import BuiltOperator, operator_from
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location
from torchgen_lib.support.own_templates import TEMPLATE_FOLDER

_SCRIPT = os.path.join(TEMPLATE_FOLDER, "adopt", "describe_library.py")
_SHOWN_BYTES = 2000
_SHOWN_LINES = 10
_OTHER_PYTHON = "give --python the interpreter that the library runs in"
# Words of an error, and what to do about that error.
_ADVICE = {
    "undefined symbol": f"it was built for another torch, or needs a library that you must name first; {_OTHER_PYTHON}",
    "cannot open shared object": "put the folder of the missing file on LD_LIBRARY_PATH",
    "No module named": f"{_OTHER_PYTHON}, or put the module's folder on PYTHONPATH",
}


class Target(NamedTuple):
    """One thing to load."""

    kind: str
    """`module`, `script` or `library`."""
    name: str


class Loaded(NamedTuple):
    """What the targets have added to the dispatcher."""

    operators: list[BuiltOperator]
    torch_version: str
    torch_folder: str
    warnings: list[Diagnostic]


def load_in_child(python: str, targets: Sequence[Target], timeout: float) -> Loaded:
    """Returns the operators that the targets define. Raises `InputError` if they cannot be loaded or define none."""
    with tempfile.TemporaryDirectory() as folder:
        report_path, output_path = os.path.join(folder, "report"), os.path.join(folder, "output")
        command = [python, "-u", _SCRIPT, report_path, *(f"{target.kind}:{target.name}" for target in targets)]
        status = _run(command, output_path, timeout)
        report = _read_report(report_path)
        output = _last_lines(output_path, start=report.get("printed", 0))
    if "operators" not in report:
        raise InputError(_failure(report, status, python, timeout, output))

    place = Location(targets[-1].name, 0)
    warnings = []
    if output:
        warnings.append(Diagnostic(place, "it printed while it loaded", _with_output("", output), severity="warning"))
    undefined = [record["name"] for record in report["operators"] if "schema" not in record]
    if undefined:
        message = f"it has kernels for operators that nothing defines, which are left out: {', '.join(undefined)}"
        warnings.append(Diagnostic(place, message, "also name the library that defines them", severity="warning"))
    operators = [operator_from(record) for record in report["operators"] if "schema" in record]
    if not operators:
        help = "name what has the TORCH_LIBRARY blocks or the calls of torch.library; pybind11's functions do not count"
        raise InputError(*warnings, Diagnostic(place, "it loads, but defines no operator", help))
    return Loaded(operators, report["torch"], report["folder"], warnings)


def _run(command: Sequence[str], output_path: str, timeout: float) -> int | None:
    """Runs the command, and returns its exit status, or None if its time ran out."""
    # With a pipe, we would wait for any process that the library starts and leaves running.
    with open(output_path, "wb") as output:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    try:
        return child.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()


def _read_report(path: str) -> dict[str, Any]:
    """Returns the fields of all the report's lines. A crash may have cut the last line short, or left no file."""
    report: dict[str, Any] = {}
    with suppress(FileNotFoundError, json.JSONDecodeError), open(path, "rb") as lines:
        for line in lines:
            report |= json.loads(line)
    return report


def _last_lines(path: str, start: int) -> list[str]:
    """Returns the last lines of the file, from those after the offset `start`."""
    with open(path, "rb") as file:
        file.seek(max(start, os.path.getsize(path) - _SHOWN_BYTES))
        lines = file.read(_SHOWN_BYTES).decode(errors="backslashreplace").splitlines()
    return [line for line in lines if line.strip()][-_SHOWN_LINES:]


def _failure(
    report: Mapping[str, Any], status: int | None, python: str, timeout: float, output: Sequence[str]
) -> Diagnostic:
    """Returns the error for a run that has listed no operators."""
    if "loading" in report:
        subject, task, help = report["loading"].partition(":")[2], "loading it", ""
    else:
        subject, task, help = python, "importing torch", _OTHER_PYTHON

    if "error" in report:
        message = f"{task} raised {' '.join(report['error'].split())}"
        if report["place"]:
            message += f" (at {report['place']})"
        help = help or next((advice for words, advice in _ADVICE.items() if words in report["error"]), "")
    elif status is None:
        message = f"{task} did not end in {timeout:g} seconds"
        help = "if it is only slow, give a longer --timeout"
    elif status < 0:
        message = f"{task} crashed Python: {signal.strsignal(-status)}"
        help = f"it may have been built for another torch, or define an operator twice; {_OTHER_PYTHON}"
    else:
        message = f"{task} ended Python, with the exit status {status}"
    return Diagnostic(Location(subject, 0), message, _with_output(help, output) or None)


def _with_output(help: str, output: Sequence[str]) -> str:
    lines = [help] if help else []
    if output:
        lines += ["its last output was:", *(f"  {line}" for line in output)]
    return "\n".join(lines)

"""Writes the operator file of one namespace, and checks it as `torchgen-lib check` would."""

from __future__ import annotations

import bisect
import os
import tempfile
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.adopt.entry import PLACEHOLDER, comment, entry_lines
from torchgen_lib.adopt.model import BuiltOperator
from torchgen_lib.library.load import namespace_problem
from torchgen_lib.library.plan import LibraryInputs, plan_library
from torchgen_lib.support.diagnostics import Diagnostic, InputError

_Entries = dict[str, list[str]]
"""The lines of each entry, by its operator's name."""


class AdoptedFile(NamedTuple):
    """An operator file, and what had to be left out of it."""

    text: str
    refused: dict[str, str]
    """The reason why an operator's entry is commented out, by the operator's name."""


def adopted_file(operators: Sequence[BuiltOperator], torch_version: str, tags_path: str) -> AdoptedFile:
    """Returns the file for operators of one namespace. `tags_path` is the `tags.yaml` of their torch."""
    namespace = operators[0].namespace
    root = _common_folder(operators)
    entries = {operator.name: entry_lines(operator, root) for operator in _in_order(operators)}
    refused = _refused(entries, namespace, tags_path)

    lines = comment(f"The operators of {namespace}, as `torchgen-lib adopt` found them in torch {torch_version}.")
    lines += comment(
        f"Replace each {PLACEHOLDER} name with the full name of a C++ function, and declare that in a header. To keep "
        "a kernel in Python, delete its line; an entry with no line left needs `manual_kernel_registration: True`. "
        "Then remove the library's own definitions of these operators, and its registrations of the named kernels."
    )
    if root:
        lines += comment(f"Paths start in {root}, or in site-packages.")
    for name, entry in entries.items():
        lines.append("")
        if name in refused:
            lines += comment(f"LEFT OUT: {refused[name]}")
            lines += [line if line.startswith("#") else f"# {line}" for line in entry]
        else:
            lines += entry
    return AdoptedFile("\n".join(lines), refused)


def _in_order(operators: Sequence[BuiltOperator]) -> list[BuiltOperator]:
    """Returns the operators sorted by name. Overloads keep their order, because PyTorch tries them in that order."""
    return sorted(operators, key=lambda operator: (operator.name.partition(".")[0], operator.position))


def _common_folder(operators: Sequence[BuiltOperator]) -> str:
    """Returns the deepest folder that has all the definitions, or nothing if there is none but the root."""
    folders = [os.path.dirname(operator.place) for operator in operators]
    if not all(map(os.path.isabs, folders)):
        return ""
    return os.path.commonpath(folders).rstrip(os.sep)


def _refused(entries: _Entries, namespace: str, tags_path: str) -> dict[str, str]:
    """Returns why each entry that `check` would refuse is refused."""
    if problem := namespace_problem(namespace):
        return dict.fromkeys(entries, problem)
    refused: dict[str, str] = {}
    # One fault can hide another, so what remains is checked again.
    while faults := _faults({name: entries[name] for name in entries if name not in refused}, namespace, tags_path):
        for name, fault in faults.items():
            refused[name] = f"{fault.message} ({fault.help})" if fault.help else fault.message
    return refused


def _faults(entries: Mapping[str, Sequence[str]], namespace: str, tags_path: str) -> dict[str, Diagnostic]:
    """Returns the first fault of each entry that has one."""
    if not entries:
        return {}
    lines: list[str] = []
    first_lines = []
    for entry in entries.values():
        first_lines.append(len(lines) + 1)
        lines += entry
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "ops.yaml")
        with open(path, "w", encoding="utf-8") as file:
            file.write("\n".join(lines))
        try:
            plan_library(LibraryInputs(namespace, "adopted", {"ops": path}, (), {}, tags_path), reads_headers=False)
        except InputError as error:
            if any(fault.location.file != path for fault in error.diagnostics):
                raise
            names = list(entries)
            in_reverse = reversed(error.diagnostics)
            return {names[bisect.bisect(first_lines, fault.location.line) - 1]: fault for fault in in_reverse}
    return {}

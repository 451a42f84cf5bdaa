"""Lists the one file of `executorch-check`. It is apart from `plan.py`, whose imports this command does not need."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.output import Plan, Task
from torchgen_lib.executorch.model import called_keys
from torchgen_lib.executorch.outputs.selection_check import SelectionCheck, WantedKernel, selection_check_source
from torchgen_lib.model.selection import Selection
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location

PROGRAM_SOURCE = "CheckSelection.cpp"


def plan_selection_check(selections: Sequence[Selection], registration_functions: Sequence[str]) -> Plan:
    """Returns the plan of the program that checks the selections.

    Raises `InputError` if the selections name no operator, since that program could not fail.
    """
    kernels = []
    for selection in selections:
        kernels += _wanted_kernels(selection)
    if not kernels:
        message = "the selection names no operator that a program calls, so there is nothing to check"
        raise InputError(Diagnostic(Location(PROGRAM_SOURCE, 0), message))
    check = SelectionCheck(list(dict.fromkeys(registration_functions)), list(dict.fromkeys(kernels)))
    return Plan([Task(PROGRAM_SOURCE, selection_check_source, check)])


def _wanted_kernels(selection: Selection) -> list[WantedKernel]:
    kernels = []
    for written in selection.written:
        name = written.text.removesuffix(".default")
        if name in selection.only_called_by_others:
            continue
        any_overload = written.has_all_overloads and "." not in written.text
        for key in called_keys(name, selection):
            kernels.append(WantedKernel(str(written.place), name, any_overload, key))
    return kernels

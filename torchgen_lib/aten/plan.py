"""Plans all of ATen's generated files, for the command line and the build rules alike."""

from __future__ import annotations

import importlib
import pkgutil
from dataclasses import dataclass, field

from torchgen_lib.aten import outputs
from torchgen_lib.aten.checks import aten_faults
from torchgen_lib.aten.layout import is_header
from torchgen_lib.aten.load import load_aot_stubs
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.options import Options
from torchgen_lib.emit.includes import for_rocm
from torchgen_lib.emit.output import AnyTask, Plan
from torchgen_lib.load.aten_inputs import AtenInputs as AtenInputs
from torchgen_lib.load.operators import read_native_yaml
from torchgen_lib.load.selection_names import check_names
from torchgen_lib.model.operator import OperatorSet
from torchgen_lib.support.diagnostics import InputError


@dataclass(frozen=True)
class AtenPlan(Plan):
    """ATen's tasks, and the operators from which they are made."""

    operators: OperatorSet = field(kw_only=True)


def plan_aten(inputs: AtenInputs, options: Options) -> AtenPlan:
    """Loads and checks the inputs, and returns a task for each file. Raises `InputError` with every fault."""
    operators, faults = read_native_yaml(inputs.native_functions, inputs.tags, ignore_keys=options.ignored_keys)
    # After a fault the stubs are not read: one that names the faulty operator would get a second, misleading error.
    stubs = [] if faults else load_aot_stubs(options.aot_declarations, operators)
    index = OperatorIndex(operators, options, stubs)
    tasks = plan_tasks(index)
    faults += aten_faults(index, tasks)
    if faults:
        raise InputError(*faults)
    about_selection = check_names([options.selection], operators.native_functions, has_all_of_aten=True)
    if any(found.severity == "error" for found in about_selection):
        raise InputError(*about_selection)
    return AtenPlan(tasks, about_selection, operators=operators)


def plan_tasks(index: OperatorIndex) -> list[AnyTask]:
    """Returns the tasks that the modules in `aten/outputs/` plan."""
    tasks: list[AnyTask] = []
    for module in pkgutil.iter_modules(outputs.__path__, prefix=f"{outputs.__name__}."):
        tasks += importlib.import_module(module.name).plan(index)
    if index.options.rocm:
        for task in tasks:
            if not is_header(task.path):
                task.includes = [for_rocm(header) for header in task.includes]
    return tasks

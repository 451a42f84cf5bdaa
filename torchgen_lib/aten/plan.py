"""Plans all of ATen's generated files, for the command line and the build rules alike."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from torchgen_lib.aten import outputs
from torchgen_lib.aten.checks import aten_faults, header_faults
from torchgen_lib.aten.layout import HEADERS_PART, PARTS, SOURCES_PART, is_header, part_of
from torchgen_lib.aten.load import load_aot_stubs
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.options import Options
from torchgen_lib.emit.includes import for_rocm
from torchgen_lib.emit.output import AnyTask, Plan
from torchgen_lib.load.aten_inputs import AtenInputs as AtenInputs
from torchgen_lib.load.operators import read_native_yaml
from torchgen_lib.load.selection_names import check_names
from torchgen_lib.model.operator import OperatorSet
from torchgen_lib.support.diagnostics import Diagnostic, InputError

if TYPE_CHECKING:
    from torchgen_lib.aten.operator_cache import OperatorCache


@dataclass(frozen=True)
class AtenPlan(Plan):
    """ATen's tasks, and the operators from which they are made."""

    operators: OperatorSet = field(kw_only=True)


def plan_aten(
    inputs: AtenInputs, options: Options, parts: Collection[str] = PARTS, cache: OperatorCache | None = None
) -> AtenPlan:
    """Loads and checks the inputs, and returns a task for each file of the parts. Raises `InputError` for any fault."""
    operators, faults = _load(inputs, options, cache)
    # After a fault the stubs are not read: one that names the faulty operator would get a second, misleading error.
    stubs = [] if faults else load_aot_stubs(options.aot_declarations, operators)
    index = OperatorIndex(operators, options, stubs)
    tasks = plan_tasks(index, parts)
    faults += aten_faults(index)
    if HEADERS_PART in parts:
        faults += header_faults(index, tasks)
    if faults:
        raise InputError(*faults)
    about_selection = check_names([options.selection], operators.native_functions, has_all_of_aten=True)
    if any(found.severity == "error" for found in about_selection):
        raise InputError(*about_selection)
    return AtenPlan(tasks, about_selection, operators=operators)


def plan_dry_run(
    inputs: AtenInputs, options: Options, parts: Collection[str], cache: OperatorCache | None
) -> list[AnyTask]:
    """Returns tasks with the paths of `plan_aten`'s, but does only as much as those paths need. Do not render them."""
    operators = OperatorSet((), {}, (), (), ())
    if HEADERS_PART in parts or SOURCES_PART in parts:  # Only their names depend on the operators.
        operators, faults = _load(inputs, options, cache)
        if faults:
            raise InputError(*faults)
    return plan_tasks(OperatorIndex(operators, options), parts)


def _load(inputs: AtenInputs, options: Options, cache: OperatorCache | None) -> tuple[OperatorSet, list[Diagnostic]]:
    if cache:
        return cache.load(inputs, options.ignored_keys)
    return read_native_yaml(inputs.native_functions, inputs.tags, ignore_keys=options.ignored_keys)


def plan_tasks(index: OperatorIndex, parts: Collection[str] = PARTS) -> list[AnyTask]:
    """Returns the tasks that the modules in `aten/outputs/` plan for these parts."""
    tasks: list[AnyTask] = []
    for found in pkgutil.iter_modules(outputs.__path__, prefix=f"{outputs.__name__}."):
        module = importlib.import_module(found.name)
        if any(part in parts for part in getattr(module, "PARTS", (HEADERS_PART, SOURCES_PART))):
            tasks += [task for task in module.plan(index) if part_of(task.path) in parts]
    if index.options.rocm:
        for task in tasks:
            if not is_header(task.path):
                task.includes = [for_rocm(header) for header in task.includes]
    return tasks

"""The plan of all of ATen's generated files, for the command line and the build rules alike."""

from __future__ import annotations

import os
from typing import NamedTuple

from torchgen_lib.aten.checks import aten_faults
from torchgen_lib.aten.headers import HeaderPlan, plan_headers
from torchgen_lib.aten.load import load_aot_stubs
from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.options import Options
from torchgen_lib.aten.sources import plan_sources
from torchgen_lib.emit.task import Task
from torchgen_lib.load.operators import read_native_yaml
from torchgen_lib.load.selection_names import check_names
from torchgen_lib.model.operator import OperatorSet
from torchgen_lib.support.diagnostics import Diagnostic, InputError


class AtenInputs(NamedTuple):
    native_functions: str
    tags: str
    templates: str

    @staticmethod
    def under(folder: str) -> AtenInputs:
        """The layout of `aten/src/ATen` in PyTorch's source, and of `torchgen/packaged/ATen` in its wheel."""
        paths = ("native/native_functions.yaml", "native/tags.yaml", "templates")
        return AtenInputs(*(os.path.join(folder, path) for path in paths))


class AtenPlan(NamedTuple):
    operators: OperatorSet
    headers: HeaderPlan
    sources: list[Task]
    declarations: Task
    warnings: list[Diagnostic]


def plan_aten(inputs: AtenInputs, options: Options) -> AtenPlan:
    operators, faults = read_native_yaml(inputs.native_functions, inputs.tags, ignore_keys=options.ignored_keys)
    # An operator whose entry is faulty would seem to be missing.
    stubs = [] if faults else load_aot_stubs(options.aot_declarations, operators)
    index = OperatorIndex(operators, options, stubs)
    headers = plan_headers(index)
    if faults := faults + aten_faults(index, headers):
        raise InputError(*faults)
    about_selection = check_names([options.selection], operators.native_functions, has_all_of_aten=True)
    if any(found.severity == "error" for found in about_selection):
        raise InputError(*about_selection)
    declarations = Task("Declarations.yaml", "Declarations.yaml", index.functions)
    return AtenPlan(operators, headers, plan_sources(index), declarations, about_selection)

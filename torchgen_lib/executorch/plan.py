"""Lists the files of an ExecuTorch kernel library. They are few and quick to write, so the rules use no slices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.emit.includes import headers_of
from torchgen_lib.emit.output import AnyTask, Plan, Task
from torchgen_lib.executorch.checks import name_clashes, unserved_calls
from torchgen_lib.executorch.load import EtFiles, load_executorch, served_by_aten
from torchgen_lib.executorch.model import (
    DEFAULT_KEY,
    DTYPE_CODES,
    EtOperator,
    boxing_problems,
    called_keys,
    dtype_codes_in,
    has_only_dtypes,
    needed_keys,
)
from torchgen_lib.executorch.outputs.functions import SelectedOperators, functions_header
from torchgen_lib.executorch.outputs.kernel_declarations import (
    KERNELS_HEADER,
    PYTORCH_KERNELS_HEADER,
    DeclaredKernels,
    kernel_declarations_header,
)
from torchgen_lib.executorch.outputs.pytorch_kernels import pytorch_kernels_source, pytorch_stubs_source
from torchgen_lib.executorch.outputs.pytorch_schemas import pytorch_schemas_source
from torchgen_lib.executorch.outputs.registration_header import registration_header
from torchgen_lib.executorch.outputs.registrations import RegistrationShard, registration_source
from torchgen_lib.executorch.outputs.selected_dtypes import SelectedDtypes, selected_dtypes_header
from torchgen_lib.load.aten_operators import AtenOperators, LoadedOperators
from torchgen_lib.load.selection_names import check_names
from torchgen_lib.model.operator import ATEN, OperatorSet
from torchgen_lib.model.selection import EVERYTHING, Selection
from torchgen_lib.support.diagnostics import Diagnostic, InputError
from torchgen_lib.support.sharding import shard_functions, shard_name, split_into_shards

DEFAULT_REGISTRATION_FUNCTION = "register_all_kernels"

_ATEN_TENSOR = "ATen/core/Tensor.h"
_EXECUTORCH_TYPES = "executorch/runtime/core/exec_aten/exec_aten.h"
_WRAPPER_INCLUDES = (
    "executorch/runtime/core/evalue.h",
    "executorch/runtime/core/event_tracer_hooks.h",
    "executorch/runtime/kernel/operator_registry.h",
    "executorch/runtime/platform/log.h",
    "executorch/runtime/platform/profiler.h",
)


class EtOptions(NamedTuple):
    """The settings of an ExecuTorch kernel library."""

    aten_mode: bool = False
    """True if kernels take ATen's types, and ATen serves its own operators."""
    catches_exceptions: bool = False
    selections: Sequence[Selection] = ()
    """A kernel is registered if any selection needs it. If there are no selections, every kernel is."""
    dtypes: Sequence[str] = ()
    """The dtypes that the kernels keep. If empty, they keep all."""
    manual_registration: bool = False
    """True if a call of `registration_function` registers the kernels, and start-up does not."""
    registration_function: str = DEFAULT_REGISTRATION_FUNCTION
    shards: int = 1


def plan_executorch(files: EtFiles, aten: AtenOperators, options: EtOptions) -> Plan:
    """Returns the plan of the library that the files declare. Raises `InputError` with every fault."""
    # ATen has a kernel for each of its operators, so in ATen mode a selected operator need not be in a file too.
    lists_operators = files.functions or files.custom_ops
    takes_all_of_aten = options.aten_mode and (options.selections or not lists_operators)
    if takes_all_of_aten:
        aten = LoadedOperators(aten.all())
    declared, warnings = load_executorch(files, aten, aten_mode=options.aten_mode)
    faults = name_clashes(declared, aten_mode=options.aten_mode)
    for diagnostic in _check_selections(options.selections, aten, declared):
        if diagnostic.severity == "warning":
            warnings.append(diagnostic)
        else:
            faults.append(diagnostic)

    if takes_all_of_aten:
        declared += _rest_of_aten(aten.all(), declared)
    declared.sort(key=lambda operator: operator.function.qualified_name)

    selected = []
    for operator in declared:
        keys = _selected_keys(operator, options)
        faults += unserved_calls(operator, keys)
        if options.dtypes:
            keys = {key for key in keys if has_only_dtypes(key, options.dtypes)}
        kernels = {key: kernel for key, kernel in operator.kernels.items() if key in keys}
        if kernels:
            selected.append(operator._replace(kernels=kernels))
    if faults:
        raise InputError(*faults)

    tasks = _header_tasks(declared, selected, options) + _registration_tasks(selected, options)
    if files.custom_ops is not None:
        # The selection does not apply here: a model is exported from functional forms that the runtime never calls.
        tasks += _pytorch_tasks([operator for operator in declared if operator.is_custom])
    return Plan(tasks, warnings)


def _check_selections(
    selections: Sequence[Selection], aten: AtenOperators, declared: Sequence[EtOperator]
) -> list[Diagnostic]:
    """Returns the errors and warnings for the selections' names."""

    def check_against(operators: OperatorSet) -> list[Diagnostic]:
        known = [*operators.native_functions, *(operator.function for operator in declared)]
        return check_names(selections, known, has_all_of_aten=aten.declared_count() > 0)

    names: list[str] = []
    for selection in selections:
        names += [name.text.removesuffix(".default") for name in (*selection.written, *selection.only_with_kernel_keys)]
    if not names or not check_against(aten.including(names)):
        return []
    return check_against(aten.all())  # The advice for a wrong name may name any operator.


def _rest_of_aten(aten: OperatorSet, declared: Sequence[EtOperator]) -> list[EtOperator]:
    """Returns the ATen operators that no file lists and that the runtime can call."""
    listed = {operator.function.qualified_name for operator in declared}
    operators = []
    for f in aten.native_functions:
        if f.qualified_name not in listed and not boxing_problems(f.func, aten_mode=True):
            operators.append(served_by_aten(f))
    return operators


def _selected_keys(operator: EtOperator, options: EtOptions) -> set[str]:
    keys: set[str] = set()
    for selection in options.selections or [EVERYTHING]:
        keys |= needed_keys(operator, selection)
    return keys


def _header_tasks(declared: Sequence[EtOperator], selected: Sequence[EtOperator], options: EtOptions) -> list[AnyTask]:
    # Every kernel is declared, selected or not, so that the kernels' sources do not depend on the selection.
    kernels = DeclaredKernels(declared, options.aten_mode)
    kernel_includes = [_EXECUTORCH_TYPES, "executorch/runtime/kernel/kernel_runtime_context.h", "tuple"]
    functions = SelectedOperators(selected, options.aten_mode)
    function_includes = []
    if options.aten_mode:
        function_includes = [_ATEN_TENSOR, *_aten_operator_headers(selected)]
    dtypes = _selected_dtypes(selected, options)
    return [
        Task(KERNELS_HEADER, kernel_declarations_header, kernels, kernel_includes),
        Task("Functions.h", functions_header, functions, function_includes),
        Task(
            "RegisterKernels.h", registration_header, options.registration_function, ["executorch/runtime/core/error.h"]
        ),
        Task("selected_op_variants.h", selected_dtypes_header, dtypes, [_EXECUTORCH_TYPES, "string_view"]),
    ]


def _selected_dtypes(selected: Sequence[EtOperator], options: EtOptions) -> SelectedDtypes:
    """Returns the dtypes that the selections call each operator with, as far as `options.dtypes` allows them."""
    keys_by_name: dict[str, list[str]] = {}
    for operator in selected:
        f = operator.function
        # As in ExecuTorch's own kernels, a switch over dtypes spells out every namespace but ATen's.
        name = f.qualified_name.removeprefix(f"{ATEN}::")
        for selection in options.selections:
            if selection.has(f):
                keys_by_name.setdefault(name, []).extend(called_keys(f.qualified_name, selection))

    allowed = [DTYPE_CODES[dtype] for dtype in options.dtypes]
    by_operator = {}
    for name, keys in keys_by_name.items():
        if DEFAULT_KEY in keys:  # The selection does not know this operator's dtypes, so it keeps all.
            continue
        codes: set[int] = set()
        for key in keys:
            codes |= dtype_codes_in(key)
        if allowed:
            codes.intersection_update(allowed)
        if codes:
            by_operator[name] = sorted(codes)
    return SelectedDtypes(by_operator, otherwise=allowed)


def _registration_tasks(selected: Sequence[EtOperator], options: EtOptions) -> list[AnyTask]:
    stem = "RegisterKernels" if options.manual_registration else "RegisterCodegenUnboxedKernels"
    shards = split_into_shards(selected, lambda operator: operator.function.root_name, options.shards)
    tasks = []
    for number, operators in enumerate(shards):
        entry_points = []
        if options.manual_registration:
            entry_points = shard_functions(options.registration_function, number, options.shards)
        includes = list(_WRAPPER_INCLUDES)
        if options.aten_mode:
            includes += ["ATen/core/List.h", _ATEN_TENSOR, *_aten_operator_headers(operators)]
        shard = RegistrationShard(operators, options.aten_mode, options.catches_exceptions, entry_points)
        tasks.append(Task(f"{shard_name(stem, number)}.cpp", registration_source, shard, includes))
    return tasks


def _pytorch_tasks(custom: Sequence[EtOperator]) -> list[AnyTask]:
    """Returns the tasks of the files that register the custom operators with PyTorch."""
    kernels = DeclaredKernels(custom, aten_mode=True)
    includes = [_ATEN_TENSOR, "torch/library.h"]
    return [
        Task(PYTORCH_KERNELS_HEADER, kernel_declarations_header, kernels, [_ATEN_TENSOR]),
        Task("RegisterSchema.cpp", pytorch_schemas_source, custom, includes),
        Task("RegisterCPUCustomOps.cpp", pytorch_kernels_source, custom, includes),
        Task("RegisterCPUStub.cpp", pytorch_stubs_source, custom, includes),
    ]


def _aten_operator_headers(operators: Sequence[EtOperator]) -> list[str]:
    """Returns `ATen/ops/<name>_ops.h` for the operators that ATen serves."""
    return headers_of([operator.function for operator in operators if operator.calls_aten], "_ops")

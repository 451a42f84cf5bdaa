"""Lists the files of an operator library, for the command line and the build rules alike.

Generated files are named after the operator file that they come from. Its *stem* is its name without the folder and
the extension, so `ops/softclip.yaml` gives `softclip.h` and `softclip_native.h`. Each shard of the file has its own
sources, such as `softclip_0_ops.cpp`. If there is only one shard, it has no number.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from torchgen_lib.cpp.clashes import kernel_clashes, namespace_clashes, overload_clashes, rule_clashes
from torchgen_lib.emit.output import AnyTask, Plan, Task
from torchgen_lib.library import model
from torchgen_lib.library.autocast import AutocastKernel, autocast_kernels
from torchgen_lib.library.autograd.definitions import entries_in_use
from torchgen_lib.library.autograd.model import autograd_kernels
from torchgen_lib.library.checks import misread_defaults
from torchgen_lib.library.includes import IncludeChooser
from torchgen_lib.library.load import read_library
from torchgen_lib.library.operator_file import OperatorFile, Shard
from torchgen_lib.library.outputs.adapters_source import adapters_source
from torchgen_lib.library.outputs.api_header import api_header
from torchgen_lib.library.outputs.autograd_source import FormulasSource, autograd_source
from torchgen_lib.library.outputs.cuda_source import cuda_source
from torchgen_lib.library.outputs.native_header import NativeHeader, native_header
from torchgen_lib.library.outputs.ops_source import OpsSource, ops_source
from torchgen_lib.library.outputs.python_module import PythonModule, python_module
from torchgen_lib.library.outputs.python_stub import python_stub
from torchgen_lib.library.outputs.ufunc_cpu_source import UfuncCpuSource, ufunc_cpu_source
from torchgen_lib.library.outputs.ufunc_cuda_source import ufunc_cuda_source
from torchgen_lib.library.overload_order import in_definition_order
from torchgen_lib.library.shapes.model import ShapeKernel, shape_kernels
from torchgen_lib.library.stable.checks import stable_faults
from torchgen_lib.library.stable.python import StableModule
from torchgen_lib.library.stable.sources import StableSource, stable_cuda_source, stable_native_header, stable_source
from torchgen_lib.library.user_headers import UserHeaders
from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.model.derivative import AutogradKernel
from torchgen_lib.model.dispatch import META
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import NativeFunction, root_of
from torchgen_lib.model.registration import Registration, derived_kernels
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location
from torchgen_lib.support.sharding import shard_names, shard_of


class LibraryInputs(NamedTuple):
    """What the user says of a library, with flags or with the attributes of a build rule."""

    namespace: str
    module: str
    """The name of the Python module, and of the shared library. A module inside a package has dots in it."""
    ops: Mapping[str, str]
    """Each operator file's path, by its stem."""
    derivatives: Sequence[str]
    """The paths of the derivatives files."""
    headers: Mapping[str, str]
    """The path of each of the user's headers, by the name under which it is included."""
    tags: str
    """The path of ATen's `tags.yaml`."""
    shards: int = 1
    """The number of shards of each operator file."""
    stable_abi: str | None = None
    """The oldest torch on which the library runs, such as `2.11`. If it is None, the kernels use ATen."""
    optional_libraries: Sequence[str] | None = None
    """The file names of the CUDA half and the glue. If it is None, the module loads whichever it finds beside it."""


def plan_library(inputs: LibraryInputs, *, reads_headers: bool = True) -> Plan:
    """Returns the library's tasks, in the order in which Ninja lists them. Raises `InputError` with every fault.

    A caller that only checks the YAML passes `reads_headers=False`. A function that no header has is then no fault.
    """
    library, faults = read_library(inputs.namespace, inputs.ops, inputs.derivatives, inputs.tags, inputs.stable_abi)
    files = [OperatorFile(stem, operators, inputs.shards) for stem, operators in library.files.items()]
    includes = IncludeChooser(UserHeaders(inputs.headers, inputs.ops), files)

    functions: list[NativeFunction] = []
    tasks_by_stem: dict[str, list[AnyTask]] = {}
    for file in files:
        functions += file.functions
        tasks_by_stem[file.stem] = _file_tasks(file, library.derivatives, includes, is_stable=bool(inputs.stable_abi))
        if inputs.stable_abi:
            faults += stable_faults(file.operators.families, inputs.stable_abi)

    faults += overload_clashes(functions)
    if reads_headers:
        faults += includes.missing_functions
    faults += _file_name_clashes(tasks_by_stem, inputs)
    faults += _kernel_name_clashes(files, functions)
    if faults:
        raise InputError(*faults)

    tasks: list[AnyTask] = []
    for file_tasks in tasks_by_stem.values():
        tasks += file_tasks
    if functions and not inputs.stable_abi:
        first = next(task for task in tasks if task.output is ops_source and task.content.functions)
        first.content = first.content._replace(has_direct_calls=True)
    functions.sort(key=root_of)
    module_path = inputs.module.replace(".", "/")
    stable = _stable_module(inputs.stable_abi, tasks) if inputs.stable_abi else None
    module = PythonModule(inputs.module, library.namespace, functions, stable, inputs.optional_libraries)
    tasks.append(Task(f"{module_path}.py", python_module, module))
    tasks.append(Task(f"{module_path}.pyi", python_stub, functions))
    return Plan(tasks, list(misread_defaults(functions)))


def shard_name_of(stem: str, root: str, count: int) -> str:
    """Returns the name of the shard that holds the operators of one root name, such as `softclip_2`."""
    return shard_names(stem, count, always_numbered=False)[shard_of(root, count)]


def _file_tasks(
    file: OperatorFile, derivatives: model.Derivatives, includes: IncludeChooser, *, is_stable: bool
) -> list[AnyTask]:
    """Returns the tasks of one operator file."""
    header = f"{file.stem}.h"
    tasks: list[AnyTask] = []
    if len(file.shards) > 1:
        # `<stem>.h` only includes the shards' headers. If there is one shard, its header has this name itself.
        tasks.append(Task(header, api_header, (), [shard.header for shard in file.shards]))
    to_define = NativeHeader(file.functions, file.users_kernels())
    tasks.append(
        Task(f"{file.stem}_native.h", stable_native_header if is_stable else native_header, to_define, [header])
    )
    shard_tasks = _stable_shard_tasks if is_stable else _shard_tasks
    for shard in file.shards:
        tasks += shard_tasks(file, shard, derivatives, includes)
    return tasks


def _shard_tasks(
    file: OperatorFile, shard: Shard, derivatives: model.Derivatives, includes: IncludeChooser
) -> list[AnyTask]:
    """Returns the tasks of one shard. Each has all seven, since the rules name outputs before any YAML is read."""
    registrations = file.registrations_in(shard)
    on_cuda = [r for r in registrations if _is_on_cuda(r)]
    not_on_cuda = [r for r in registrations if not _is_on_cuda(r)]
    existing = [r for r in not_on_cuda if r.is_existing]
    native = [r for r in not_on_cuda if not r.is_existing]

    ufuncs = [r for r in registrations if r.function.ufunc_inner_loop]
    cpu_ufuncs = [r for r in ufuncs if r.key == "CPU"]
    cuda_ufuncs = [r for r in ufuncs if r.key == "CUDA"]
    ufunc_headers = includes.for_ufuncs(cpu_ufuncs, on_cuda=False)
    cpu_loops = UfuncCpuSource(cpu_ufuncs, includes.are_plain(ufunc_headers))
    ops = _ops_content(file, shard, native, derivatives)

    name = shard.name
    return [
        Task(shard.header, api_header, shard.functions),
        Task(f"{name}_ops.cpp", ops_source, ops, [shard.header]),
        Task(f"{name}_adapters.cpp", adapters_source, existing, includes.for_adapters(existing, on_cuda=False)),
        _formulas_task(shard, ops.autograd, includes),
        Task(f"{name}_ufunc.cpp", ufunc_cpu_source, cpu_loops, ufunc_headers),
        Task(f"{name}_cuda.cpp", cuda_source, on_cuda, includes.for_adapters(on_cuda, on_cuda=True)),
        Task(f"{name}_ufunc_cuda.cu", ufunc_cuda_source, cuda_ufuncs, includes.for_ufuncs(cuda_ufuncs, on_cuda=True)),
    ]


def _stable_shard_tasks(
    file: OperatorFile, shard: Shard, derivatives: model.Derivatives, includes: IncludeChooser
) -> list[AnyTask]:
    """Returns the five tasks of one shard of a library for the stable ABI. The first three are the glue."""
    registrations = file.registrations_in(shard)
    derived = [r for r in registrations if r.function.generated]
    kernels = [r for r in registrations if not r.function.generated]
    on_cuda = [r for r in kernels if _is_on_cuda(r)]
    not_on_cuda = [r for r in kernels if not _is_on_cuda(r)]
    glue = _ops_content(file, shard, derived, derivatives)._replace(is_glue=True)
    stable = StableSource(in_definition_order(shard.functions), not_on_cuda)

    name = shard.name
    return [
        Task(shard.header, api_header, shard.functions),
        Task(f"{name}_ops.cpp", ops_source, glue, [shard.header]),
        _formulas_task(shard, glue.autograd, includes),
        Task(f"{name}_stable.cpp", stable_source, stable, includes.for_adapters(not_on_cuda, on_cuda=False)),
        Task(f"{name}_cuda.cpp", stable_cuda_source, on_cuda, includes.for_adapters(on_cuda, on_cuda=True)),
    ]


def _formulas_task(shard: Shard, kernels: Sequence[AutogradKernel], includes: IncludeChooser) -> AnyTask:
    infos = [info for info in entries_in_use(kernels) if info.expressions]
    needs = includes.for_formulas(shard, infos)
    return Task(f"{shard.name}_autograd.cpp", autograd_source, FormulasSource(infos, needs.are_plain), needs.headers)


def _stable_module(stable_abi: str, tasks: Sequence[AnyTask]) -> StableModule:
    """Returns the schemas and generated kernels of all shards, for the module to register where it has no glue."""
    glue: list[OpsSource] = [task.content for task in tasks if task.output is ops_source]
    return StableModule(
        stable_abi,
        schemas=[f for source in glue for f in source.schemas],
        autograd=[kernel for source in glue for kernel in source.autograd],
        derived=[kernel for source in glue for kernel in source.derived],
        shapes=[kernel for source in glue for kernel in source.shapes],
        functionalized=[kernel for source in glue for kernel in source.functionalized],
        autocast=[kernel for source in glue for kernel in source.autocast],
    )


def _is_on_cuda(registration: Registration) -> bool:
    """True for a kernel of the CUDA library: one on `CUDA`, `SparseCUDA`, `AutogradCUDA` and so on."""
    return BACKEND_KEYS.get(registration.key) == "CUDA"


def _ops_content(
    file: OperatorFile, shard: Shard, registrations: Sequence[Registration], derivatives: model.Derivatives
) -> OpsSource:
    """Returns the content of `<shard>_ops.cpp`: the registrations, and the generated kernels."""
    shapes: list[ShapeKernel] = []
    batched: list[model.BatchKernel] = []
    mutations: list[MutationKernel] = []
    autocast: list[AutocastKernel] = []
    autograd: list[AutogradKernel] = []
    for forms in shard.families:
        autograd += autograd_kernels(forms, derivatives)
        autocast += autocast_kernels(forms)
        shapes += shape_kernels(forms)
        batched += model.batch_kernels(forms)
        mutations += model.mutation_kernels(forms)

    # A shape kernel takes symbolic sizes, so it replaces a meta function on the Meta key.
    shaped = {kernel.function for kernel in shapes}
    wrapped = [r for r in registrations if r.key != META or r.function not in shaped]

    functionalized = {kernel.function for kernel in mutations}
    schemas = []
    for f in in_definition_order(shard.functions):
        schemas.append(replace(f, tags=model.schema_tags(f, functionalized)))

    return OpsSource(
        functions=shard.functions,
        schemas=schemas,
        registrations=wrapped,
        derived=list(derived_kernels(file.operators, shard.families)),
        shapes=shapes,
        batched=batched,
        functionalized=mutations,
        autograd=autograd,
        autocast=autocast,
    )


def _file_name_clashes(tasks_by_stem: Mapping[str, Sequence[AnyTask]], inputs: LibraryInputs) -> list[Diagnostic]:
    """Returns a fault for each output that is named like a user's header, or like an output of another file."""
    faults = []
    owners = dict(inputs.headers)
    for stem, tasks in tasks_by_stem.items():
        yaml_path = inputs.ops[stem]
        for task in tasks:
            owner = owners.setdefault(task.path, yaml_path)
            if owner != yaml_path:
                message = f"this file generates {task.path}, but that name belongs to {owner}"
                faults.append(Diagnostic(Location(yaml_path), message, "rename one of the two files"))
    return faults


def _kernel_name_clashes(files: Sequence[OperatorFile], functions: Sequence[NativeFunction]) -> list[Diagnostic]:
    """Returns a fault for each kernel or batch rule that C++ could not declare beside the others."""
    kernels: list[Registration] = []
    stems: dict[NativeFunction, str] = {}
    for file in files:
        kernels += file.named_kernels
        stems.update(dict.fromkeys(file.functions, file.stem))
    return [
        *kernel_clashes(kernels, lambda f: stems[f]),
        *rule_clashes(functions),
        *namespace_clashes(functions, kernels),
    ]

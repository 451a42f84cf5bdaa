"""The plan of an operator library's files, for the command line and the build rules alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from torchgen_lib.cpp.conventions import api_overloads
from torchgen_lib.emit.output import AnyTask, Plan, Task
from torchgen_lib.emit.overloads import kernel_clashes, namespace_clashes, overload_clashes, rule_clashes
from torchgen_lib.library import model
from torchgen_lib.library.load import read_library
from torchgen_lib.library.model import Library
from torchgen_lib.library.outputs import autograd, headers, operators, python_module, ufuncs
from torchgen_lib.library.outputs.operators import OperatorSource
from torchgen_lib.library.overload_order import in_definition_order
from torchgen_lib.library.user_headers import UserHeaders, own_names
from torchgen_lib.model.derivative import AutogradKernel, backward_scope, forward_scope
from torchgen_lib.model.dispatch import DISPATCH_KEYS, META
from torchgen_lib.model.operator import Forms, NativeFunction, OperatorSet, fault_at, root_of
from torchgen_lib.model.registration import Registration, RegistrationIndex, derived_kernels
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location
from torchgen_lib.support.sharding import shard_of, split_into_shards


class LibraryInputs(NamedTuple):
    namespace: str
    module: str
    ops: Mapping[str, str]
    """Each operator file's path, by the stem that its outputs get."""
    derivatives: Sequence[str]
    headers: Mapping[str, str]
    """Each of the library's own headers, by the name under which it is included."""
    tags: str
    shards: int = 1


class _Unit(NamedTuple):
    """One shard of one operator file."""

    name: str
    families: Sequence[Forms]
    functions: Sequence[NativeFunction]

    @property
    def header(self) -> str:
        return f"{self.name}.h"


def plan_library(inputs: LibraryInputs, *, reads_headers: bool = True) -> Plan:
    """Without `reads_headers` the plan serves only to find the faults in the YAML."""
    library, faults = read_library(inputs.namespace, inputs.ops, inputs.derivatives, inputs.tags)
    planner = _Planner(library, UserHeaders(inputs.headers, inputs.ops), inputs.shards, reads_headers)
    functions = [f for units in planner.units.values() for unit in units for f in unit.functions]
    by_file = {stem: list(planner.file_tasks(stem)) for stem in library.files}
    faults += [*overload_clashes(functions), *planner.faults, *_name_clashes(by_file, inputs)]
    stems = {r.function: stem for r, stem in planner.kernels.items()}
    faults += kernel_clashes(planner.kernels, stems.__getitem__)
    faults += [*rule_clashes(functions), *namespace_clashes(functions, planner.kernels)]
    if faults:
        raise InputError(*faults)
    functions.sort(key=root_of)
    tasks = [task for tasks in by_file.values() for task in tasks]
    module = python_module.Module(inputs.module, library.namespace, functions)
    tasks.append(Task(f"{inputs.module}.py", python_module.module_file, module))
    tasks.append(Task(f"{inputs.module}.pyi", python_module.stub_file, functions))
    return Plan(tasks)


def _name_clashes(by_file: Mapping[str, Sequence[AnyTask]], inputs: LibraryInputs) -> Iterator[Diagnostic]:
    owners = dict(inputs.headers)
    for stem, tasks in by_file.items():
        for task in tasks:
            if (first := owners.setdefault(task.path, inputs.ops[stem])) != inputs.ops[stem]:
                message = f"this file generates {task.path}, but that name belongs to {first}"
                yield Diagnostic(Location(inputs.ops[stem]), message, "rename one of the two files")


def unit_name(stem: str, root: str, count: int) -> str:
    """How the sources that hold an operator are called."""
    return _numbered(stem, shard_of(root, count), count)


def _numbered(stem: str, number: int, count: int) -> str:
    return f"{stem}_{number}" if count > 1 else stem


def _units(stem: str, operators: OperatorSet, count: int) -> list[_Unit]:
    shards = split_into_shards(operators.families, lambda forms: next(iter(forms.values())).root_name, count)
    return [
        _Unit(_numbered(stem, number, count), shard, [f for forms in shard for f in _in_order(forms)])
        for number, shard in enumerate(shards)
    ]


def _in_order(forms: Forms) -> list[NativeFunction]:
    """PyTorch tries overloads in the order of their definition, and out= is the rarer call."""
    return sorted(forms.values(), key=lambda f: bool(f.func.out))


def _is_cuda(registration: Registration) -> bool:
    return DISPATCH_KEYS[registration.key].accelerator == "CUDA"


class _Planner:
    def __init__(self, library: Library, headers: UserHeaders, shards: int, reads_headers: bool) -> None:
        self._library = library
        self._reads_headers = reads_headers
        self._headers = headers
        self.units = {stem: _units(stem, operators, shards) for stem, operators in library.files.items()}
        self.faults: list[Diagnostic] = []
        self.kernels: dict[Registration, str] = {}
        """Those that the YAML names, each with the stem of its file."""
        self._api_headers = {
            overload.name: unit.header
            for units in self.units.values()
            for unit in units
            for f in unit.functions
            for overload in api_overloads(f)
        }

    def file_tasks(self, stem: str) -> Iterator[AnyTask]:
        operators, units = self._library.files[stem], self.units[stem]
        index = RegistrationIndex(operators)
        named = [r for key in DISPATCH_KEYS for r in index.named(key)]
        implied = [r for r in index.for_key(META) if r.group and not r.kernel]
        self.kernels.update(dict.fromkeys(named, stem))
        if len(units) > 1:
            yield Task(f"{stem}.h", headers.api_header, (), [unit.header for unit in units])
        functions = [f for unit in units for f in unit.functions]
        by_hand = [r for r in _ordered(named, functions) if not r.function.generated and not model.is_ufunc(r)]
        by_hand += [r for r in _ordered(implied, functions) if not model.is_ufunc(r)]
        yield Task(f"{stem}_native.h", headers.kernels_header, headers.UsersKernels(functions, by_hand), [f"{stem}.h"])
        for unit in units:
            registered = [
                r for r in _ordered(named + implied, unit.functions) if not r.function.manual_kernel_registration
            ]
            yield from self._unit_tasks(unit, operators, registered)

    def _unit_tasks(self, unit: _Unit, declared: OperatorSet, registered: Sequence[Registration]) -> Iterator[AnyTask]:
        namespace = self._library.namespace
        shapes = [kernel for forms in unit.families for kernel in model.shape_kernels(forms)]
        shaped = {kernel.function for kernel in shapes}
        mutations = [kernel for forms in unit.families for kernel in model.mutation_kernels(forms)]
        functionalized = [kernel.function for kernel in mutations]
        schemas = [replace(f, tags=model.schema_tags(f, functionalized)) for f in in_definition_order(unit.functions)]
        source = OperatorSource(
            namespace,
            [r for r in registered if not _is_cuda(r) and not (r.key == META and r.function in shaped)],
            unit.functions,
            schemas,
            list(derived_kernels(declared, unit.families)),
            shapes,
            [kernel for forms in unit.families for kernel in model.batch_kernels(forms)],
            mutations,
        )
        on_cuda = list(filter(_is_cuda, registered))
        kernels = [k for forms in unit.families for k in model.autograd_kernels(forms, self._library.derivatives)]
        yield Task(unit.header, headers.api_header, unit.functions)
        yield Task(f"{unit.name}_ops.cpp", operators.cpu_source, source, [unit.header])
        yield Task(f"{unit.name}_autograd.cpp", autograd.source, kernels, self._formula_includes(unit, kernels))
        yield self._loops(f"{unit.name}_ufunc.cpp", "CPU", registered)
        yield Task(f"{unit.name}_cuda.cpp", operators.cuda_source, OperatorSource(namespace, on_cuda))
        yield self._loops(f"{unit.name}_ufunc_cuda.cu", "CUDA", registered)

    def _loops(self, path: str, key: str, registered: Iterable[Registration]) -> AnyTask:
        loops = [r for r in registered if r.key == key and r.function.ufunc_inner_loop]
        includes = []
        for f in (r.function for r in loops):
            for loop in (loop for loop in f.ufunc_inner_loop if key == "CUDA" or not loop.kind.startswith("CUDA")):
                found = self._headers.declaring([loop.name], for_cuda=key == "CUDA")
                includes += found
                if not found and self._reads_headers:
                    help = f"define it in {f.namespace}::ufunc, in a header that `hdrs` or --header names"
                    self.faults.append(fault_at(f, f"no header of the library has the ufunc's '{loop.name}'", help))
        output = ufuncs.cuda_source if key == "CUDA" else ufuncs.cpu_source
        return Task(path, output, loops, list(dict.fromkeys(includes)))

    def _formula_includes(self, unit: _Unit, kernels: Iterable[AutogradKernel]) -> list[str]:
        names: set[str] = set()
        has_formulas = False
        for info in dict.fromkeys(kernel.info for kernel in kernels):
            variables = {v.name for v in (*backward_scope(info), *forward_scope(info.function))}
            for formula in (*(g.formula for g in info.gradients), *(t.formula for t in info.tangents)):
                names |= own_names(formula) - variables
                has_formulas = True
        generated = sorted({self._api_headers[name] for name in names & self._api_headers.keys()} - {unit.header})
        own = self._headers.for_formulas(names) if has_formulas else []
        return [unit.header, *generated, *own]


def _ordered(registrations: Iterable[Registration], functions: Sequence[NativeFunction]) -> list[Registration]:
    """Those of `functions`, by key and then in that order."""
    position = {f: number for number, f in enumerate(functions)}
    return sorted((r for r in registrations if r.function in position), key=lambda r: (r.key, position[r.function]))

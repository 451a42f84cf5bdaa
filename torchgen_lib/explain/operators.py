"""Makes the report on one of ATen's operators, or on one of a library's."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.options import Options
from torchgen_lib.explain import declarations
from torchgen_lib.explain.aten_files import files_with_code_of
from torchgen_lib.explain.bindings import PythonBindings
from torchgen_lib.explain.formulas import DerivativeEntries
from torchgen_lib.explain.report import Kernel, Overload, Report
from torchgen_lib.library.autocast import autocast_kernels
from torchgen_lib.library.autograd.model import autograd_kernels
from torchgen_lib.library.model import Library, batch_kernels, mutation_kernels
from torchgen_lib.library.plan import shard_name_of
from torchgen_lib.library.shapes.model import shape_kernels
from torchgen_lib.model.dispatch import DISPATCH_KEYS, EXPLICIT_NON_FUNCTIONAL, META
from torchgen_lib.model.operator import NativeFunction, OperatorSet


def aten_report(
    query: str,
    functions: Sequence[NativeFunction],
    aten: OperatorSet,
    options: Options,
    derivatives: Sequence[str],
    deprecated: str | None,
) -> Report:
    """Returns the report on some overloads of one root name. The last two arguments are paths of YAML files."""
    operators = declarations.of_one_root(aten, functions[0].root_name)
    kernels = declarations.kernels_of(operators)
    bindings = PythonBindings(aten.native_functions, options.version, deprecated)
    overloads = {f: declarations.overload(f, kernels[f])._replace(bindings=bindings.of(f)) for f in functions}
    return Report(
        operator=query,
        overloads=DerivativeEntries(derivatives).with_formulas_and_nodes(overloads, aten),
        files=files_with_code_of(functions, OperatorIndex(operators, options)),
        changes_core=any("method" in f.variants for f in operators.native_functions),
    )


def library_report(
    query: str, functions: Sequence[NativeFunction], library: Library, shards: int, derivatives: Sequence[str]
) -> Report:
    """Returns the report on some overloads of one root name in a library, which is built with `shards` shards."""
    root = functions[0].root_name
    stem = next(stem for stem, declared in library.files.items() if functions[0] in declared.native_functions)
    operators = declarations.of_one_root(library.files[stem], root)
    kernels = _library_kernels(operators, library)
    origins = _formula_origins(operators, library)
    entries = DerivativeEntries(derivatives)
    overloads = []
    for f in functions:
        overload = declarations.overload(f, list(kernels[f].values()))
        overloads.append(entries.with_formulas(overload, f, origins.get(f, f)))
    files = _library_files(overloads, stem, shard_name_of(stem, root, shards))
    return Report(query, overloads, files, changes_core=False)


def _library_kernels(operators: OperatorSet, library: Library) -> dict[NativeFunction, dict[str, Kernel]]:
    """Returns each operator's kernels by key: those that it would get in ATen, and those that a library adds."""
    kernels: dict[NativeFunction, dict[str, Kernel]] = {}
    for f, as_in_aten in declarations.kernels_of(operators).items():
        kernels[f] = {}
        for kernel in as_in_aten:
            # Only ATen generates a kernel for this key, which calls a structured operator's out= form.
            is_for_aten_only = kernel.key == EXPLICIT_NON_FUNCTIONAL and not kernel.name
            if not is_for_aten_only:
                kernels[f][kernel.key] = kernel

    def add(f: NativeFunction, key: str, name: str | None = None) -> None:
        kernels[f][key] = Kernel(key, name, "direct" if name else "generated")

    for forms in operators.families:
        for shape_kernel in shape_kernels(forms):
            f = shape_kernel.function
            kernels[f][META] = Kernel(META, None, "from results" if f.results else "generated")
        for autocast_kernel in autocast_kernels(forms):
            # One line stands for the autocast keys of all devices.
            policy = autocast_kernel.source.autocast
            why = f"inputs to {policy.inputs}" if policy else "turns autocast off"
            kernels[autocast_kernel.function]["Autocast"] = Kernel("Autocast", None, why)
        for mutation_kernel in mutation_kernels(forms):
            add(mutation_kernel.function, "Functionalize")
        for autograd_kernel in autograd_kernels(forms, library.derivatives):
            add(autograd_kernel.function, autograd_kernel.info.key)
        for batch_kernel in batch_kernels(forms):
            f, rule = batch_kernel.function, batch_kernel.rule
            add(f, "FuncTorchBatched", f"{f.cpp_namespace}::native::{rule}" if rule else None)
    return kernels


def _formula_origins(operators: OperatorSet, library: Library) -> dict[NativeFunction, NativeFunction]:
    """Returns the form whose entry serves each operator, if an entry does."""
    origins = {}
    for forms in operators.families:
        for kernel in autograd_kernels(forms, library.derivatives):
            if kernel.info.function in library.derivatives:
                origins[kernel.function] = kernel.info.function
    return origins


def _library_files(overloads: Sequence[Overload], stem: str, unit: str) -> list[str]:
    """Returns the files that have code of these overloads. `stem` names their operator file, and `unit` its shard."""
    kernels: list[Kernel] = []
    for overload in overloads:
        kernels += overload.kernels
    files = [f"{unit}.h", f"{stem}_native.h", f"{unit}_ops.cpp"]
    if any(overload.formulas or overload.formulas_of for overload in overloads):
        files.append(f"{unit}_autograd.cpp")
    if any(_is_for_cuda(kernel) for kernel in kernels):
        files.append(f"{unit}_cuda.cpp")
    if any(kernel.why == "ufunc" for kernel in kernels):
        files += [f"{unit}_ufunc.cpp", f"{unit}_ufunc_cuda.cu"]
    return files


def _is_for_cuda(kernel: Kernel) -> bool:
    return kernel.key in DISPATCH_KEYS and DISPATCH_KEYS[kernel.key].accelerator == "CUDA"

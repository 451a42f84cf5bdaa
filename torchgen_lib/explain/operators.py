"""The report on one of ATen's operators, or of a library's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.options import Options
from torchgen_lib.explain import declarations
from torchgen_lib.explain.aten_files import files_with_code_of
from torchgen_lib.explain.formulas import Entries
from torchgen_lib.explain.report import Kernel, Report
from torchgen_lib.library import model
from torchgen_lib.library.model import Library
from torchgen_lib.library.plan import unit_name
from torchgen_lib.model.dispatch import DISPATCH_KEYS, EXPLICIT_NON_FUNCTIONAL, META
from torchgen_lib.model.operator import NativeFunction, OperatorSet


def aten_report(
    query: str, functions: Sequence[NativeFunction], aten: OperatorSet, options: Options, derivatives: Sequence[str]
) -> Report:
    operators = declarations.of_one_root(aten, functions[0].root_name)
    kernels = declarations.kernels_of(operators)
    overloads = Entries(derivatives).added_in_aten({f: declarations.overload(f, kernels[f]) for f in functions}, aten)
    files = files_with_code_of(functions, OperatorIndex(operators, options))
    is_core = any("method" in f.variants for f in operators.native_functions)
    return Report(query, list(overloads.values()), files, is_core)


def library_report(
    query: str, functions: Sequence[NativeFunction], library: Library, shards: int, derivatives: Sequence[str]
) -> Report:
    stem = next(stem for stem, each in library.files.items() if functions[0] in each.native_functions)
    operators = declarations.of_one_root(library.files[stem], functions[0].root_name)
    kernels, entries = declarations.kernels_of(operators), Entries(derivatives)
    autograd = [kernel for forms in operators.families for kernel in model.autograd_kernels(forms, library.derivatives)]
    origins = {f: info.function for f, info in autograd if info.function in library.derivatives}
    generated = list(_generated_kernels(operators, library))
    overloads = []
    for f in functions:
        own = {kernel.key: kernel for kernel in kernels[f] if kernel.name or kernel.key != EXPLICIT_NON_FUNCTIONAL}
        own.update({kernel.key: kernel for other, kernel in generated if other is f})
        overloads.append(entries.added_to(declarations.overload(f, list(own.values())), f, origins.get(f, f)))
    unit = unit_name(stem, functions[0].root_name, shards)
    found = [kernel for overload in overloads for kernel in overload.kernels]
    on_cuda = any(k.key in DISPATCH_KEYS and DISPATCH_KEYS[k.key].accelerator == "CUDA" for k in found)
    is_ufunc = any(kernel.why == "ufunc" for kernel in found)
    files = [f"{unit}.h", f"{stem}_native.h", f"{unit}_ops.cpp"]
    files += [f"{unit}_autograd.cpp"] * any(kernel.key.startswith("Autograd") for kernel in found)
    files += [f"{unit}_cuda.cpp"] * on_cuda + [f"{unit}_ufunc.cpp", f"{unit}_ufunc_cuda.cu"] * is_ufunc
    return Report(query, overloads, files, changes_core=False)


def _generated_kernels(operators: OperatorSet, library: Library) -> Iterator[tuple[NativeFunction, Kernel]]:
    """What a library's operators get besides the kernels that ATen's would."""
    for forms in operators.families:
        keys = [(kernel.function, META) for kernel in model.shape_kernels(forms)]
        keys += [(kernel.function, "Functionalize") for kernel in model.mutation_kernels(forms)]
        keys += [(kernel.function, kernel.info.key) for kernel in model.autograd_kernels(forms, library.derivatives)]
        yield from ((f, Kernel(key, None, "generated")) for f, key in keys)
        for f, rule in model.batch_kernels(forms):
            name = rule and f"{f.cpp_namespace}::native::{rule}"
            yield f, Kernel("FuncTorchBatched", name, "direct" if rule else "generated")

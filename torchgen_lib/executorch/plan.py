"""The files of an ExecuTorch kernel library. They are few and quick to write, so they have no slices."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from torchgen_lib.emit.includes import headers_of
from torchgen_lib.emit.text import file_text
from torchgen_lib.executorch.load import EtFiles, load_executorch, served_by_aten
from torchgen_lib.executorch.model import (
    DEFAULT_KEY,
    DTYPE_CODES,
    EtOperator,
    boxing_problems,
    dtype_codes_in,
    has_only_dtypes,
    needed_keys,
)
from torchgen_lib.executorch.outputs import declarations, pytorch, unboxing
from torchgen_lib.executorch.signatures import api_name, kernel_signature
from torchgen_lib.load.selection_names import check_names
from torchgen_lib.model.operator import NativeFunction, OperatorSet, fault_at
from torchgen_lib.model.selection import EVERYTHING, Selection
from torchgen_lib.support.diagnostics import Diagnostic, InputError
from torchgen_lib.support.sharding import shard_functions, split_into_shards

_KERNELS = "NativeFunctions.h"
_CUSTOM_KERNELS = "CustomOpsNativeFunctions.h"


class EtOptions(NamedTuple):
    style: unboxing.Unboxing
    selections: Sequence[Selection] = ()
    """What any of them needs is registered. With none, everything is."""
    dtypes: Sequence[str] = ()
    registration_function: str = "register_all_kernels"
    manual_registration: bool = False
    shards: int = 1


def _clashes(operators: Sequence[EtOperator], aten_mode: bool) -> Iterator[Diagnostic]:
    """Operators that differ as schemas, but whose functions or kernels do not in C++."""
    functions: dict[tuple[object, ...], NativeFunction] = {}
    kernels: dict[tuple[object, ...], tuple[NativeFunction, str]] = {}
    for operator in (operator for operator in operators if operator.kernels):
        f = operator.function
        sig = kernel_signature(f, aten_mode=aten_mode)
        if DEFAULT_KEY in operator.kernels:
            first = functions.setdefault((f.namespace, api_name(f), sig.types), f)
            if first is not f:
                message = f"'{f.func.name}' and '{first.func.name}' are one function in C++, {api_name(f)}"
                yield fault_at(f, message, f"the first is at {first.location}")
        for kernel in dict.fromkeys(operator.kernels.values()) if not operator.calls_aten else ():
            first, returns = kernels.setdefault((*kernel[:2], sig.types), (f, sig.returns))
            if returns != sig.returns:
                shared = f"'{f.func.name}' and '{first.func.name}' share the kernel {kernel.kernel}"
                yield fault_at(f, f"{shared}, but not its results", f"the first is at {first.location}")


class EtPlan:
    def __init__(self, files: EtFiles, aten: OperatorSet, options: EtOptions) -> None:
        self._options = options
        self._aten_mode = options.style.aten_mode
        self._has_custom_ops = files.custom_ops is not None
        self._declared, self.warnings = load_executorch(files, aten, aten_mode=self._aten_mode)
        self._faults = list(_clashes(self._declared, self._aten_mode))
        self._check_selections(aten)
        if self._aten_mode and (options.selections or not (files.functions or files.custom_ops)):
            self._declared += self._rest_of(aten)
        self._declared.sort(key=lambda operator: operator.function.qualified_name)
        self._selected = [operator for operator in map(self._as_selected, self._declared) if operator.kernels]
        if self._faults:
            raise InputError(*self._faults)

    def _check_selections(self, aten: OperatorSet) -> None:
        known = [*aten.native_functions, *(operator.function for operator in self._declared)]
        for found in check_names(self._options.selections, known, has_all_of_aten=bool(aten.native_functions)):
            (self.warnings if found.severity == "warning" else self._faults).append(found)

    def _rest_of(self, aten: OperatorSet) -> Iterator[EtOperator]:
        """ATen has a kernel for each of its operators, so a selection need not be listed in a file too."""
        listed = {operator.function.qualified_name for operator in self._declared}
        for f in aten.native_functions:
            if f.qualified_name not in listed and not any(boxing_problems(f.func, aten_mode=True)):
                yield served_by_aten(f)

    def _as_selected(self, operator: EtOperator) -> EtOperator:
        options = self._options
        keys = {key for selection in options.selections or [EVERYTHING] for key in needed_keys(operator, selection)}
        for key in sorted(keys - operator.kernels.keys()) if operator.kernels else ():
            message = f"the selection calls '{operator.function.qualified_name}' with {key}, which no kernel serves"
            self._faults.append(
                fault_at(operator.function, message, "add a kernel for it, or one with `arg_meta: null`")
            )
        kept = {key for key in keys if not options.dtypes or has_only_dtypes(key, options.dtypes)}
        return operator._replace(kernels={key: kernel for key, kernel in operator.kernels.items() if key in kept})

    def headers(self) -> dict[str, str]:
        """Every kernel is declared, so that the kernels' sources do not depend on the selection."""
        types, mode = declarations.TYPE_HEADERS, self._aten_mode
        in_aten = headers_of([operator.function for operator in self._selected if operator.calls_aten], "_ops")
        registration = declarations.registration_function(self._options.registration_function)
        parts = {
            _KERNELS: (types, (), declarations.kernel_declarations(self._declared, aten_mode=mode)),
            "Functions.h": (
                (*["ATen/core/Tensor.h"] * mode, *in_aten),
                [f'"{_KERNELS}"'],
                declarations.functions(self._selected, aten_mode=mode),
            ),
            "RegisterKernels.h": ([f"{declarations.RUNTIME}/core/error.h"], (), registration),
            "selected_op_variants.h": ([types[0], "string_view"], (), self._selected_dtypes()),
        }
        if self._has_custom_ops:
            custom = [operator for operator in self._declared if operator.is_custom]
            parts[_CUSTOM_KERNELS] = (
                ["ATen/core/Tensor.h"],
                (),
                declarations.kernel_declarations(custom, aten_mode=True),
            )
        return {path: file_text(path, *part) for path, part in parts.items()}

    def _selected_dtypes(self) -> str:
        """A kernel names its operator without the namespace, so operators of one name share their dtypes."""
        options = self._options
        keys: dict[str, list[str]] = {}
        for f in (operator.function for operator in self._selected):
            for selection in (selection for selection in options.selections if selection.has(f)):
                keys.setdefault(str(f.func.name), []).extend(
                    selection.kernel_keys.get(f.qualified_name) or [DEFAULT_KEY]
                )
        allowed = {DTYPE_CODES[dtype] for dtype in options.dtypes}
        used = {
            name: sorted({code for key in found for code in dtype_codes_in(key) if not allowed or code in allowed})
            for name, found in keys.items()
            if DEFAULT_KEY not in found
        }
        return declarations.selected_dtypes({name: codes for name, codes in used.items() if codes}, options.dtypes)

    def sources(self) -> dict[str, str]:
        options = self._options
        stem = "RegisterKernels" if options.manual_registration else "RegisterCodegenUnboxedKernels"
        shards = split_into_shards(self._selected, lambda operator: operator.function.root_name, options.shards)
        files = {}
        for number, shard in enumerate(shards):
            entry_points = shard_functions(options.registration_function, number, options.shards)
            body = unboxing.definitions(shard, options.style, entry_points * options.manual_registration)
            in_aten = headers_of([operator.function for operator in shard if operator.calls_aten], "_ops")
            system = [*unboxing.HEADERS, *["ATen/core/List.h", "ATen/core/Tensor.h"] * self._aten_mode, *in_aten]
            files[f"{stem}_{number}.cpp"] = file_text(".cpp", system, [f'"{_KERNELS}"'], body)
        return {**files, **self._for_pytorch()} if self._has_custom_ops else files

    def _for_pytorch(self) -> dict[str, str]:
        """With every custom operator: a model is exported from functional forms that the runtime never calls."""
        custom = [operator for operator in self._declared if operator.is_custom]
        bodies = {
            "RegisterSchema.cpp": ((), pytorch.schema_definitions(custom)),
            "RegisterCPUCustomOps.cpp": ([f'"{_CUSTOM_KERNELS}"'], pytorch.cpu_kernels(custom, as_stubs=False)),
            "RegisterCPUStub.cpp": ((), pytorch.cpu_kernels(custom, as_stubs=True)),
        }
        return {path: file_text(path, pytorch.HEADERS, *body) for path, body in bodies.items()}

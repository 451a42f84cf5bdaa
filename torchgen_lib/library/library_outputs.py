"""How each kind of file of an operator library fills its template."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from torchgen_lib.emit.task import API, KERNELS, TYPES, Output, Task
from torchgen_lib.emit.text import Env, include_lines, paragraphs
from torchgen_lib.library.outputs import autograd, headers, operators, python_module, ufuncs
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.versions import TorchVersion

_UFUNC = KERNELS | {"ufunc_inner_loop"}
_OPERATORS = _UFUNC | {"device_check", "device_guard", "dispatch_keys", "generated", "manual_kernel_registration"}


def _text(task: Task, system_headers: Iterable[str], body: str) -> str:
    own = [f'#include "{header}"' for header in task.includes]
    return paragraphs(["\n".join(include_lines(system_headers)), "\n".join(own), body])


def _guarded(functions: Sequence[NativeFunction], kind: str, text: str) -> Env:
    """`#pragma once` would not know a build's copies of a header for one. No two libraries share an operator."""
    if not functions:
        return {"text": text}
    guard = f"TORCHGEN_LIB_{kind}_{functions[0].namespace}_{functions[0].func.name.identifier}"
    return {"text": f"#ifndef {guard}\n#define {guard}\n\n{text}\n\n#endif"}


def _api(task: Task, _: TorchVersion) -> Env:
    return _guarded(task.items, "API", _text(task, headers.API_HEADERS, headers.api_declarations(task.items)))


def _native(task: Task, _: TorchVersion) -> Env:
    functions, registrations = task.items
    body = paragraphs(
        [headers.kernel_declarations(registrations, with_defaults=False), headers.rule_declarations(functions)]
    )
    return _guarded(functions, "NATIVE", _text(task, headers.meta_headers(registrations), body))


def _source(
    system_headers: Callable[[Sequence[Any]], Iterable[str]], body: Callable[[Task], str], reads: frozenset[str]
) -> Output:
    """One with nothing to hold includes nothing, so that it costs no time."""

    def env(task: Task, _: TorchVersion) -> Env:
        return {"text": _text(task, system_headers(task.items), body(task)) if task.items else ""}

    return Output("library/LibraryFile.cpp", env, reads, own_template=True)


def _module(task: Task, _: TorchVersion) -> Env:
    namespace, functions = task.items
    return {
        "module": task.label,
        "namespace": namespace,
        "names": python_module.exported_names(functions),
        "operators": [f'("{namespace}::{f.func.name.name}", "{f.func.name.overload_name}"),' for f in functions],
        "effects": python_module.effects(functions),
        "random": python_module.random_operators(functions),
        "uncompiled": python_module.uncompiled_operators(functions),
        "definitions": python_module.definitions(functions),
    }


def _stubs(task: Task, _: TorchVersion) -> Env:
    return {"names": python_module.exported_names(task.items), "definitions": python_module.stubs(task.items)}


LIBRARY_OUTPUTS = {
    "library API": Output("library/LibraryFile.cpp", _api, API, own_template=True),
    "library kernels": Output("library/LibraryFile.cpp", _native, KERNELS | {"vmap"}, own_template=True),
    "library operators": _source(
        lambda items: operators.headers(items[0]),
        lambda task: operators.definitions(task.items[0], task.label),
        _OPERATORS | {"tags", "vmap"},
    ),
    "library CUDA wrappers": _source(
        lambda items: operators.headers(items[0]),
        lambda task: operators.definitions(task.items[0], task.label),
        _UFUNC | {"device_check", "device_guard"},
    ),
    "library autograd": _source(autograd.headers, lambda task: autograd.definitions(task.items), TYPES),
    "library CPU loops": _source(lambda _: ufuncs.CPU_HEADERS, lambda task: ufuncs.cpu_loops(task.items), _UFUNC),
    "library CUDA loops": _source(lambda _: ufuncs.CUDA_HEADERS, lambda task: ufuncs.cuda_kernels(task.items), _UFUNC),
    "library module": Output(
        "library/Module.py.in", _module, frozenset(("doc", "tags", "dispatch_keys")), own_template=True
    ),
    "library stubs": Output("library/Module.pyi.in", _stubs, frozenset(("doc",)), own_template=True),
}

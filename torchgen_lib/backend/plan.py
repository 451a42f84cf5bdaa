"""The files of an out-of-tree backend. They are few and quick to write, so they have no slices."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.backend import composites
from torchgen_lib.backend.model import Backend, BackendKernel, CopiedForm, autograd_choices, copied_forms
from torchgen_lib.backend.outputs import registrations
from torchgen_lib.backend.outputs.declarations import declarations
from torchgen_lib.emit.includes import INCLUDE_PREFIX, operator_header
from torchgen_lib.emit.text import file_text, paragraphs
from torchgen_lib.model.operator import NativeFunction, OperatorSet
from torchgen_lib.support.sharding import shard_functions, split_into_shards


class BackendOptions(NamedTuple):
    shards: int = 1
    include_prefix: str = ""
    build_in_tree: bool = False
    """Whether generated headers are included in angle brackets."""
    per_operator_headers: bool = False
    registrar: str | None = None
    """The `backend_name` in the functions that register the kernels when called. With none, loading registers them."""

    def generated(self, header: str) -> str:
        path = f"{self.include_prefix.rstrip('/')}/{header}" if self.include_prefix else header
        return f"<{path}>" if self.build_in_tree else f'"{path}"'

    def aten_headers(self, roots: Iterable[str], suffix: str, umbrella: str) -> list[str]:
        headers = [operator_header(root, suffix) for root in sorted(set(roots))]
        return headers if self.per_operator_headers or not headers else [f"{INCLUDE_PREFIX}{umbrella}.h"]

    def shard_paths(self, stem: str) -> list[str]:
        return [f"{stem}_{number}.cpp" for number in range(self.shards)] if self.shards > 1 else [f"{stem}.cpp"]


def class_header(backend: Backend) -> str:
    return f"{backend.name}NativeFunctions.h"


def backend_files(backend: Backend, operators: OperatorSet, options: BackendOptions) -> dict[str, str]:
    roots = {kernel.registration.function.root_name for kernel in backend.kernels if kernel.registration.group}
    # Never the umbrella, NativeMetaFunctions.h: the wheel lacks most of the headers that it includes.
    headers = ["ATen/Tensor.h", *(operator_header(root, "_meta") for root in sorted(roots))]
    reused = {kernel.registration.function.root_name for kernel in backend.kernels if kernel.from_aten}
    headers += [operator_header(root, "_native") for root in sorted(reused)]
    files = {class_header(backend): file_text(".h", headers, backend.extra_headers, declarations(backend))}
    copies = list(copied_forms(backend, {group.functional: group for group in operators.groups}))
    choices = autograd_choices(backend, copies)
    for key in dict.fromkeys([backend.name, *(kernel.registration.key for kernel in backend.kernels)]):
        served: list[BackendKernel | CopiedForm] = [k for k in backend.kernels if k.registration.key == key]
        shards = split_into_shards([*served, *(copy for copy in copies if copy.key == key)], _root, options.shards)
        for number, (path, shard) in enumerate(zip(options.shard_paths(f"Register{key}"), shards, strict=True)):
            functions = set(map(_function, shard))
            its_choices = [choice for choice in choices if choice.key == key and choice.function in functions]
            body = registrations.definitions(key, shard, its_choices, _entry_points(key, number, options))
            files[path] = _registration_file(backend, shard, body, options)
    return files


def _function(served: BackendKernel | CopiedForm) -> NativeFunction:
    return served.function if isinstance(served, CopiedForm) else served.registration.function


def _root(served: BackendKernel | CopiedForm) -> str:
    return (served.functional if isinstance(served, CopiedForm) else served.registration.function).root_name


def _entry_points(key: str, shard: int, options: BackendOptions) -> list[str]:
    name = f"Register{options.registrar}{key}NativeFunctions"
    return [] if options.registrar is None else shard_functions(name, shard, options.shards)


def _registration_file(
    backend: Backend, shard: Sequence[BackendKernel | CopiedForm], body: str, options: BackendOptions
) -> str:
    headers = list(registrations.HEADERS)
    if any(_function(served).decomposes for served in shard):
        headers += composites.HEADERS
    if any(isinstance(served, CopiedForm) for served in shard):
        headers += options.aten_headers(registrations.COPY_OPERATORS, "_ops", "Operators")
    if any(isinstance(served, BackendKernel) and served.registration.group for served in shard):
        headers += [
            *registrations.STRUCTURED_HEADERS,
            *options.aten_headers(("empty", "empty_strided"), "", "Functions"),
        ]
        body = paragraphs([registrations.NAMED_TENSORS, body])
    return file_text(".cpp", sorted(headers), [options.generated(class_header(backend))], body)

"""Lists the files of an out-of-tree backend. They are few and quick to write, so the build rules use no slices."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.backend import composites
from torchgen_lib.backend.checks import missing_kernels, name_clashes
from torchgen_lib.backend.model import AutogradChoice, Backend, CopiedForm, autograd_choices, copied_forms
from torchgen_lib.backend.outputs.declarations import declarations_header
from torchgen_lib.backend.outputs.registrations import RegistrationShard, registration_source
from torchgen_lib.backend.wrappers import COPY_OPERATORS
from torchgen_lib.emit.includes import INCLUDE_PREFIX, operator_header
from torchgen_lib.emit.output import AnyTask, Plan, Task
from torchgen_lib.model.operator import OperatorSet
from torchgen_lib.support.diagnostics import InputError
from torchgen_lib.support.sharding import shard_functions, shard_names, split_into_shards


class BackendOptions(NamedTuple):
    """The settings that plain and lazy backends share."""

    shards: int = 1
    include_prefix: str = ""
    """The folder by which the generated files include each other."""
    build_in_tree: bool = False
    """True if generated headers are included in angle brackets."""
    per_operator_headers: bool = False
    impl_paths: Sequence[str] = ()
    """The C++ files that must define the kernels. If there are none, the definitions are not checked."""
    registrar_name: str | None = None
    """The `Mine` of `RegisterMine<key>NativeFunctions()`, the function that registers the kernels.

    If it is None, the kernels are registered when the library loads.
    """

    def generated_include(self, header: str) -> str:
        """Returns what follows `#include` for a generated header, such as `"prefix/LazyIr.h"`."""
        path = header
        if self.include_prefix:
            path = f"{self.include_prefix.rstrip('/')}/{header}"
        return f"<{path}>" if self.build_in_tree else f'"{path}"'

    def aten_headers(self, root_names: Iterable[str], suffix: str, umbrella: str) -> list[str]:
        """Returns ATen's headers for some operators: `ATen/ops/<root name><suffix>.h` for each, or the umbrella."""
        headers = _operator_headers(root_names, suffix)
        if headers and not self.per_operator_headers:
            return [f"{INCLUDE_PREFIX}{umbrella}"]
        return headers

    def shard_paths(self, stem: str) -> list[str]:
        return [f"{name}.cpp" for name in shard_names(stem, self.shards, always_numbered=False)]


def plan_backend(backend: Backend, operators: OperatorSet, options: BackendOptions) -> Plan:
    """Returns the plan of a backend for ATen's `operators`. Raises `InputError` if its C++ could not be built."""
    faults = name_clashes(backend) + missing_kernels(backend, options.impl_paths)
    if faults:
        raise InputError(*faults)
    return Plan(backend_tasks(backend, operators, options))


def declarations_path(backend: Backend) -> str:
    """Returns the name of the header that declares the backend's kernels."""
    return f"{backend.name}NativeFunctions.h"


def backend_tasks(backend: Backend, operators: OperatorSet, options: BackendOptions) -> list[AnyTask]:
    """Returns the tasks that every backend has, lazy or not: first the header, then each dispatch key's sources."""
    tasks: list[AnyTask] = [
        Task(declarations_path(backend), declarations_header, backend, _declaration_includes(backend))
    ]
    copies = copied_forms(backend, operators.groups)
    choices = autograd_choices(backend, copies)
    # The backend's own key has a source even if it has no kernel.
    keys = [backend.name] + [kernel.key for kernel in backend.kernels]
    for key in dict.fromkeys(keys):
        tasks += _registration_tasks(backend, key, copies, choices, options)
    return tasks


def _declaration_includes(backend: Backend) -> list[str]:
    structured = [kernel.function.root_name for kernel in backend.kernels if kernel.registration.group]
    from_aten = [kernel.function.root_name for kernel in backend.kernels if kernel.from_aten]
    # The umbrella NativeMetaFunctions.h is never used, since the wheel lacks most of the headers that it includes.
    return ["ATen/Tensor.h", *_operator_headers(structured, "_meta"), *_operator_headers(from_aten, "_native")]


def _registration_tasks(
    backend: Backend, key: str, copies: Sequence[CopiedForm], choices: Sequence[AutogradChoice], options: BackendOptions
) -> list[Task[RegistrationShard]]:
    """Returns a task for each shard of `Register<key>.cpp`."""
    key_kernels = [kernel for kernel in backend.kernels if kernel.key == key]
    key_copies = [copy for copy in copies if copy.key == key]
    key_choices = [choice for choice in choices if choice.key == key]
    kernel_shards = split_into_shards(key_kernels, lambda kernel: kernel.function.root_name, options.shards)
    # A copied form calls the wrapper of its functional form, so the two must be in one shard.
    copy_shards = split_into_shards(key_copies, lambda copy: copy.functional.root_name, options.shards)

    tasks = []
    for number, path in enumerate(options.shard_paths(f"Register{key}")):
        functions = {kernel.function for kernel in kernel_shards[number]}
        functions |= {copy.function for copy in copy_shards[number]}
        shard = RegistrationShard(
            key=key,
            kernels=kernel_shards[number],
            copies=copy_shards[number],
            choices=[choice for choice in key_choices if choice.function in functions],
            entry_points=_entry_points(key, number, options),
            declarations_include=options.generated_include(declarations_path(backend)),
        )
        tasks.append(Task(path, registration_source, shard, _registration_includes(shard, options)))
    return tasks


def _entry_points(key: str, shard_number: int, options: BackendOptions) -> list[str]:
    if options.registrar_name is None:
        return []
    return shard_functions(f"Register{options.registrar_name}{key}NativeFunctions", shard_number, options.shards)


def _registration_includes(shard: RegistrationShard, options: BackendOptions) -> list[str]:
    headers = ["ATen/DeviceGuard.h", "ATen/core/op_registration/adaption.h", "torch/library.h"]
    if any(f.decomposes for f in shard.functions):
        headers += composites.HEADERS
    if shard.copies:
        headers += options.aten_headers(COPY_OPERATORS, "_ops", "Operators.h")
    if shard.has_structured_kernel:
        headers += ["ATen/native/Resize.h", "array"]
        headers += options.aten_headers(["empty", "empty_strided"], "", "Functions.h")
    return sorted(headers)


def _operator_headers(root_names: Iterable[str], suffix: str) -> list[str]:
    return [operator_header(root_name, suffix) for root_name in sorted(set(root_names))]

"""Writes one shard of `Register<key>.cpp`: the wrappers of a backend's kernels, and their registration."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.backend import composites
from torchgen_lib.backend.model import AutogradChoice, BackendKernel, CopiedForm, replaces_decomposition
from torchgen_lib.backend.wrappers import copying_wrapper, is_guarded, kernel_wrapper, wrapper_name
from torchgen_lib.emit import structured
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, function, impl_lines, in_namespace, library_block, paragraphs
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.dispatch import EXPLICIT_NON_FUNCTIONAL
from torchgen_lib.model.operator import ATEN, NativeFunction, cpp_namespace_of

# Only some versions of PyTorch have this header.
_NAMED_TENSORS_INCLUDE = """\
#if __has_include(<ATen/NamedTensorUtils.h>)
#include <ATen/NamedTensorUtils.h>
#endif"""


class RegistrationShard(NamedTuple):
    """The part of one dispatch key's operators that one source file registers."""

    key: str
    kernels: Sequence[BackendKernel]
    copies: Sequence[CopiedForm]
    choices: Sequence[AutogradChoice]
    entry_points: Sequence[str]
    """The name of this shard's registration function, then those of the other shards that it calls.

    If it is empty, the shard is registered when the library loads.
    """
    declarations_include: str
    """The header that declares the kernels, with its quotes or brackets."""

    @property
    def functions(self) -> list[NativeFunction]:
        """Returns the operators that have a wrapper in this shard."""
        return [kernel.function for kernel in self.kernels] + [copy.function for copy in self.copies]

    @property
    def has_structured_kernel(self) -> bool:
        return any(kernel.registration.group for kernel in self.kernels)


@writes_text()
def registration_source(task: Task[RegistrationShard]) -> str:
    """Returns the shard's wrappers, and the code that registers them on loading or when it is called."""
    shard = task.content
    definitions = _support_code(shard) + _wrappers(shard)
    if shard.entry_points:
        code = paragraphs([in_namespace("", paragraphs(definitions)), _registration_on_call(shard)])
    else:
        code = in_namespace("", paragraphs(definitions + _registration_on_load(shard)))

    body = in_namespace(cpp_namespace_of(ATEN), code)
    if shard.has_structured_kernel:
        body = paragraphs([_NAMED_TENSORS_INCLUDE, body])
    return file_text(task.path, task.includes, [shard.declarations_include], body)


def _support_code(shard: RegistrationShard) -> list[str]:
    parts = []
    if any(replaces_decomposition(shard.key, f) for f in _registered_functions(shard)):
        parts.append(composites.support_code())
    if shard.has_structured_kernel:
        # Outputs come from the backend's own `empty`, as a composite kernel's do, even on a key that ATen knows (XPU).
        parts.append(structured.support_code(EXPLICIT_NON_FUNCTIONAL))
        parts.append(f"using {shard.key}Backend = {EXPLICIT_NON_FUNCTIONAL}Backend;")
    return parts


def _wrappers(shard: RegistrationShard) -> list[str]:
    wrappers = [kernel_wrapper(kernel) for kernel in shard.kernels]
    guarded = {kernel.function for kernel in shard.kernels if is_guarded(kernel)}
    for copy in shard.copies:
        wrappers.append(copying_wrapper(copy, checks_devices=copy.functional in guarded))
    return wrappers


def _registered_functions(shard: RegistrationShard) -> list[NativeFunction]:
    return [f for f in shard.functions if not f.manual_kernel_registration]


def _callables(shard: RegistrationShard) -> dict[NativeFunction, str]:
    """Returns the C++ expression that `m.impl` is given for each operator."""
    callables = {}
    for f in _registered_functions(shard):
        pointer = f"&{wrapper_name(shard.key, f)}"
        callables[f] = composites.tracked(pointer) if replaces_decomposition(shard.key, f) else pointer
    return callables


def _registration_on_load(shard: RegistrationShard) -> list[str]:
    """Returns the `TORCH_LIBRARY_IMPL` blocks of the shard's key and of its autograd keys."""
    blocks = [library_block(ATEN, shard.key, _callables(shard))]
    for autograd_key, statements in composites.registrations_by_key(shard.choices).items():
        blocks.append(function(f"TORCH_LIBRARY_IMPL({ATEN}, {autograd_key}, m)", statements))
    return blocks


def _registration_on_call(shard: RegistrationShard) -> str:
    """Returns the function that a lazy backend calls to register the shard, once the backend is initialised."""
    own_entry_point, *other_entry_points = shard.entry_points
    out = Writer()
    for name in shard.entry_points:
        out.line(f"TORCH_API void {name}();")
    out.line()
    with out.block(f"void {own_entry_point}()"):
        for name in other_entry_points:
            out.line(f"{name}();")
        for autograd_key, statements in composites.registrations_by_key(shard.choices).items():
            with out.block():
                out.line(f"static auto m = MAKE_TORCH_LIBRARY_IMPL({ATEN}, {autograd_key});")
                out.extend(statements)
        out.line(f"static auto m = MAKE_TORCH_LIBRARY_IMPL({ATEN}, {shard.key});")
        out.extend(impl_lines(_callables(shard)))
    return out.text()

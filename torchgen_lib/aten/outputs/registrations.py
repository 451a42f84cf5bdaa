"""Generates `Register<Key>_N.cpp`, which wraps one dispatch key's kernels and registers them with the dispatcher."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from torchgen_lib.aten.layout import SOURCES_PART
from torchgen_lib.aten.operator_index import OperatorIndex, function_root
from torchgen_lib.aten.options import Options
from torchgen_lib.emit import (
    aot_stubs,
    dispatch,
    kernels,
    reads,
)
from torchgen_lib.emit.devices import ALLOCATORS, CUDA_HEADERS
from torchgen_lib.emit.includes import (
    INCLUDE_PREFIX,
    direct_suffix,
    headers_of,
)
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines, paragraphs
from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.dispatch import DISPATCH_KEYS, EXPLICIT_NON_FUNCTIONAL
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import TorchVersion

PARTS = (SOURCES_PART,)
_ALL_KERNELS = "ATen/NativeFunctions.h"


class RegistrationShard(NamedTuple):
    """The registrations of one dispatch key that go into one source file."""

    key: str
    registrations: Sequence[Registration]
    stubs: Sequence[AotStub]
    """The ahead-of-time stubs that the shard's wrappers try before their kernels."""
    version: TorchVersion


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    options = index.options
    for key, registrations in index.registrations.items():
        wanted = _wanted_registrations(options, key, registrations)
        for path, shard in options.layout.shards(key, wanted, function_root).items():
            includes = _includes(options, key, shard)
            stubs = _stubs_serving(shard, key, index.aot_stubs)
            if stubs:
                includes += aot_stubs.HEADERS
            yield Task(path, source, RegistrationShard(key, shard, stubs, options.version), includes)


def _wanted_registrations(options: Options, key: str, registrations: Iterable[Registration]) -> list[Registration]:
    """Returns the registrations that need a wrapper: for the dispatcher, or for a function such as `at::cpu::add`."""
    direct = options.has_direct_api(key)
    wanted = []
    for each in registrations:
        selected = options.selection.has(each.function) and not options.skip_dispatcher_op_registration
        if selected or direct:
            wanted.append(Registration(key, each.function, each.kernel, each.group, selected, direct))
    return wanted


def _stubs_serving(registrations: Sequence[Registration], key: str, stubs: Iterable[AotStub]) -> list[AotStub]:
    found = []
    for stub in stubs:
        if stub.key == key and any(each.function in stub.served for each in registrations):
            found.append(stub)
    return found


def _includes(options: Options, key: str, registrations: Sequence[Registration]) -> list[str]:
    structured = [each.function for each in registrations if each.group]
    direct = [each.function for each in registrations if each.direct]
    includes: list[str] = []
    if DISPATCH_KEYS[key].accelerator == "CUDA":
        includes += CUDA_HEADERS
    if structured:
        includes += ALLOCATORS[key].headers

    # On this key, a structured operator's functional and in-place forms call its out= form.
    calls_out_forms = key == EXPLICIT_NON_FUNCTIONAL
    if options.per_operator_headers:
        includes += headers_of(structured, "_meta")
        if calls_out_forms:
            includes += headers_of(structured, "_ops")
        includes += headers_of(direct, direct_suffix(key))
    else:
        includes = [header for header in includes if "/ops/" not in header]
        includes.append(_ALL_KERNELS)
        if calls_out_forms:
            includes.append(f"{INCLUDE_PREFIX}Functions.h")
        if direct:
            includes.append(f"{INCLUDE_PREFIX}{key}Functions.h")
    return includes


@fills_template("RegisterDispatchKey.cpp", reads.WRAPPERS)
def source(task: Task[RegistrationShard]) -> Placeholders:
    shard = task.content
    declarations = "" if _ALL_KERNELS in task.includes else _kernel_declarations(shard)
    definitions = dispatch.definitions(shard.key, shard.registrations, stubs=shard.stubs)
    return {
        "extra_cuda_headers": "",
        "external_backend_headers": "",
        "dispatch_headers": "",
        "ops_headers": include_lines(task.includes),
        "dispatch_helpers": dispatch.support_code(shard.key, shard.registrations),
        "dispatch_definitions": paragraphs([declarations, definitions]),
    }


def _kernel_declarations(shard: RegistrationShard) -> str:
    """Returns the declarations of the shard's own kernels.

    The source does not include `<op>_native.h`, because that header changes with the kernels of every other backend
    too. A build without AT_PER_OPERATOR_HEADERS includes the umbrella header instead, as ATen's own headers do.
    """
    declarations = kernels.declarations(shard.registrations, shard.version, with_defaults=False)
    if not declarations:
        return ""
    return f"""\
#ifndef AT_PER_OPERATOR_HEADERS
#include <{_ALL_KERNELS}>
#else
{declarations}
#endif"""

"""Decides which shims each device gets, and plans their files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.aten.operator_index import function_root
from torchgen_lib.aten.shims import outputs
from torchgen_lib.aten.shims.c_types import type_without_c_form
from torchgen_lib.aten.shims.load import load_shim_lists
from torchgen_lib.aten.shims.model import DISPATCHED, ListedOperator, Shim
from torchgen_lib.emit.output import AnyTask, Plan, Task
from torchgen_lib.load.views import is_view
from torchgen_lib.model.dispatch import EXPLICIT, EXPLICIT_NON_FUNCTIONAL, IMPLICIT
from torchgen_lib.model.operator import NativeFunction, OperatorSet
from torchgen_lib.model.registration import RegistrationIndex
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.diagnostics import Diagnostic, InputError, did_you_mean
from torchgen_lib.support.sharding import shard_names, split_into_shards

_COMPOSITES_BEST_FIRST = (EXPLICIT, EXPLICIT_NON_FUNCTIONAL, IMPLICIT)


class ShimOptions(NamedTuple):
    version: TorchVersion
    shards: Mapping[str, int]
    """The number of sources for each of the `SHIM_KEYS` that is wanted."""
    always_numbered: bool = False
    """True if a single source is numbered too, as in `c_shim_cpu_0.cpp`."""
    extend: bool = False
    """True if the operators are out of PyTorch's tree. Only those with a kernel for the device itself get a shim."""


class _Entry(NamedTuple):
    listed: ListedOperator
    function: NativeFunction


def plan_shims(operators: OperatorSet, list_path: str, options: ShimOptions) -> Plan:
    """Returns the tasks of the headers and the sources. `list_path` is that of `fallback_ops.py`."""
    lists = load_shim_lists(list_path)
    functions = {_python_name(f): f for f in operators.native_functions}
    for_devices = _entries(lists.for_devices, functions)
    dispatched = _entries(lists.dispatched, functions)
    faults = [fault for entry in for_devices + dispatched for fault in _faults(entry)]
    if faults:
        raise InputError(*faults)

    index = RegistrationIndex(operators)
    served_by = {}
    for name in (*options.shards, *_COMPOSITES_BEST_FIRST):
        served_by[name] = {registration.function for registration in index.named(name)}

    tasks: list[AnyTask] = []
    for device in options.shards:
        shims: list[Shim] = []
        entries = dispatched if device == DISPATCHED else for_devices
        for entry in entries:
            key = _key_to_call(entry.function, device, served_by, options.extend)
            if key and not type_without_c_form(entry.function.func):
                shims += _shims_of(entry, device, key, options.version)
        tasks += _tasks_of(device, shims, options)

    warnings = list(_types_left_out(for_devices + dispatched))
    if not options.extend:  # A file that is out of the tree has only some of the operators.
        warnings += _unknown_names(lists.for_devices + lists.dispatched, functions)
    return Plan(tasks, warnings)


def _python_name(f: NativeFunction) -> str:
    name = f.func.name
    return f"{f.namespace}.{name.name}.{name.overload_name or 'default'}"


def _entries(listed: Iterable[ListedOperator], functions: Mapping[str, NativeFunction]) -> list[_Entry]:
    """Returns the listed operators that exist, in the order of the checked-in headers."""
    entries = [_Entry(each, functions[each.name]) for each in listed if each.name in functions]
    return sorted(entries, key=lambda entry: entry.listed.name)


def _key_to_call(
    f: NativeFunction, device: str, served_by: Mapping[str, set[NativeFunction]], extend: bool
) -> str | None:
    """Returns the key whose kernel a device's shim calls, or None if the operator gets no shim on that device."""
    if device == DISPATCHED or f in served_by[device]:
        return device
    if extend:
        return None
    return next((key for key in _COMPOSITES_BEST_FIRST if f in served_by[key]), None)


def _shims_of(entry: _Entry, device: str, key: str, version: TorchVersion) -> Iterator[Shim]:
    f = entry.function
    # The dispatcher resolves the bits itself, also for the calls that a decomposition makes. A view keeps them.
    resolves_bits = key not in (DISPATCHED, IMPLICIT) and not is_view(f)
    if version.shims_always_resolve_bits:
        resolves_bits = True
    left_out: tuple[str, ...] = ()
    for revision in entry.listed.revisions:
        name = f"aoti_torch_{device.lower()}_{f.func.name.identifier}"
        if revision.number > 1:
            name += f"_v{revision.number}"
        yield Shim(name, f, key, left_out, revision.since, resolves_bits)
        left_out += tuple(revision.new_arguments)


def _tasks_of(device: str, shims: Sequence[Shim], options: ShimOptions) -> Iterator[AnyTask]:
    stem = f"c_shim_{device.lower()}"
    yield Task(f"{stem}.h", outputs.header, shims)

    folder = f"{outputs.FOLDER}/extend" if options.extend else outputs.FOLDER
    count = options.shards[device]
    names = shard_names(stem, count, always_numbered=options.always_numbered)
    for name, shard in zip(names, split_into_shards(shims, function_root, count), strict=True):
        content = outputs.ShimSource(f"{folder}/{stem}.h", shard)
        yield Task(f"{name}.cpp", outputs.source, content, outputs.operator_headers(shard))


def _faults(entry: _Entry) -> Iterator[Diagnostic]:
    """Yields a fault for each of the `new_args` that an older shim could not leave out."""
    arguments = {a.name: a for a in entry.function.func.arguments}
    for revision in entry.listed.revisions:
        for name, location in revision.new_arguments.items():
            if name not in arguments:
                message = f"{entry.listed.name} has no argument '{name}'"
                yield Diagnostic(location, message, did_you_mean(name, arguments))
            elif arguments[name].default is None and not arguments[name].type.is_optional:
                message = f"the older shims of {entry.listed.name} have no value to pass for '{name}'"
                yield Diagnostic(location, message, "give the argument a default")


def _types_left_out(entries: Iterable[_Entry]) -> Iterator[Diagnostic]:
    for listed, f in entries:
        if type := type_without_c_form(f.func):
            message = f"{listed.name} gets no shim, because the type `{type}` has no form in C"
            yield Diagnostic(listed.location, message, severity="warning")


def _unknown_names(listed: Iterable[ListedOperator], functions: Mapping[str, NativeFunction]) -> list[Diagnostic]:
    """Returns one warning for all the names that are no operators. A file of a few operators would give hundreds."""
    unknown = [each for each in listed if each.name not in functions]
    if not unknown:
        return []
    message = f"there is no operator {unknown[0].name}, so it gets no shim"
    if len(unknown) > 1:
        message += f" (likewise {len(unknown) - 1} more)"
    return [Diagnostic(unknown[0].location, message, did_you_mean(unknown[0].name, functions), severity="warning")]

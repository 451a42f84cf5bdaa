"""Finds the faults that the loader cannot see, since they depend on ATen's rules, its version or the planned C++."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.cpp.clashes import kernel_clashes, overload_clashes
from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.emit.output import AnyTask
from torchgen_lib.load.keys import KEYS, ONLY_IN_A_LIBRARY, Refused
from torchgen_lib.model.dispatch import ATEN_KEYS
from torchgen_lib.model.functionalization import lacking_a_functional_form
from torchgen_lib.model.operator import ATEN, NativeFunction, fault_at, root_of
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.diagnostics import Diagnostic

# The names of the members and parameters of a `ViewMeta` struct. A view's arguments cannot have these names.
_VIEW_STRUCT_NAMES = """
    name forward reverse to_out_index to_serializable_tuple SerializableTuple ViewMeta
    base has_symbolic_inputs inverse_return_mode mutated_view out_idx out_index reapply_views"""
_TAKEN_IN_A_VIEW = frozenset(_VIEW_STRUCT_NAMES.split())
# The namespaces that PyTorch has inside `at`. `_NAMESPACES` adds those of the dispatch keys, such as `at::cpu`.
_NAMESPACE_NAMES = """
    _ops autocast blas detail functionalization functorch impl indexing internal
    native namedinference redispatch sparse sparse_csr symint tracer vec"""
_NAMESPACES = frozenset(_NAMESPACE_NAMES.split()) | {direct_namespace(key) for key in ATEN_KEYS}
_REFUSED_KEYS = [(key, key.aten) for key in KEYS.values() if isinstance(key.aten, Refused)]


def aten_faults(index: OperatorIndex) -> list[Diagnostic]:
    """Returns the faults of ATen's operators that spoil any part of the output."""
    faults: list[Diagnostic] = []
    for f in index.functions:
        if not f.generated:
            faults += _entry_faults(f, index.options.version)
    for registration in chain.from_iterable(index.kernels_by_root.values()):
        if registration.kernel and registration.kernel.existing:
            f = registration.function
            name = registration.kernel.qualified_name
            faults.append(fault_at(f, ONLY_IN_A_LIBRARY.message.format(key=name, operator=f.func.name)))
    faults += _functionalization_faults(index)
    return faults


def header_faults(index: OperatorIndex, tasks: Sequence[AnyTask]) -> list[Diagnostic]:
    """Returns the clashes between the declarations in the planned headers, and between the headers' names."""
    faults = list(overload_clashes(index.functions))
    faults += kernel_clashes(chain.from_iterable(index.kernels_by_root.values()), root_of)
    faults += _header_clashes(index, tasks)
    return faults


def _entry_faults(f: NativeFunction, version: TorchVersion) -> Iterator[Diagnostic]:
    """Yields a fault for each thing in the operator's entry that ATen cannot have."""
    if f.namespace != ATEN:
        message = f"'{f.qualified_name}' is not in the namespace {ATEN}"
        yield fault_at(f, message, "ATen's templates serve its own namespace only")
    name = f.func.name.name
    if name in _NAMESPACES:
        yield fault_at(f, f"'{name}' cannot name an operator: at::{name} is a C++ namespace", "rename it")
    for key, refusal in _REFUSED_KEYS:
        if key.is_set_in(f):
            yield fault_at(f, refusal.message.format(key=key.name, operator=f.func.name), refusal.help)
    for dispatch_key in f.dispatch_keys:
        if dispatch_key not in ATEN_KEYS:
            yield fault_at(f, ONLY_IN_A_LIBRARY.message.format(key=dispatch_key, operator=f.func.name))
    if not version.named_tensors and f.uses_dimname:
        yield fault_at(f, f"'{f.func.name}' takes a Dimname, but torch {version.name} has no named tensors")


def _functionalization_faults(index: OperatorIndex) -> Iterator[Diagnostic]:
    """Yields a fault for each operator for which no Functionalize kernel can be written."""
    for f in lacking_a_functional_form(index.operators):
        message = f"'{f.func.name}' writes an argument, so functionalization needs its functional and out= forms"
        if "inplace_view" in f.tags:
            help = "declare the view that it applies"
        else:
            help = "declare them with the same inputs and defaults, or derive them with `autogen`"
        yield fault_at(f, message, help)
    for view in index.views:
        recorded = {a.name for a in view.function.func.inputs[1:]}  # The first is the tensor that it views.
        for name in sorted(recorded & _TAKEN_IN_A_VIEW):
            yield fault_at(view.function, f"'{name}' cannot name an argument of a view: its recording uses that name")


def _header_clashes(index: OperatorIndex, tasks: Sequence[AnyTask]) -> Iterator[Diagnostic]:
    """Yields a fault where two operators need one header, as `add` and an operator named `add_ops` would."""
    if len({task.path for task in tasks}) == len(tasks):
        return
    owners: dict[str, str] = {}
    for task in sorted(tasks, key=lambda task: task.root_name):
        root = task.root_name
        first = owners.setdefault(task.path, root)
        if first != root:
            yield fault_at(index.by_root[root][0], f"'{root}' and '{first}' both need the header {task.path}")

"""Faults that the loader cannot see: they depend on ATen's rules, its version, or the C++ that is planned."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.emit.output import AnyTask
from torchgen_lib.emit.overloads import kernel_clashes, overload_clashes
from torchgen_lib.model.dispatch import ATEN_KEYS
from torchgen_lib.model.functionalization import lacking_a_functional_form
from torchgen_lib.model.operator import ATEN, fault_at, root_of
from torchgen_lib.support.diagnostics import Diagnostic

# The members and parameters of a recorded view.
_VIEW_NAMES = frozenset(
    (
        *("name", "forward", "reverse", "to_out_index", "to_serializable_tuple", "SerializableTuple", "ViewMeta"),
        *(
            "base",
            "has_symbolic_inputs",
            "inverse_return_mode",
            "mutated_view",
            "out_idx",
            "out_index",
            "reapply_views",
        ),
    )
)
_NAMESPACES = frozenset(
    (
        *("_ops", "autocast", "blas", "detail", "functionalization", "functorch", "impl", "indexing", "internal"),
        *("native", "namedinference", "redispatch", "sparse", "sparse_csr", "symint", "tracer", "vec"),
        *map(direct_namespace, ATEN_KEYS),
    )
)


def aten_faults(index: OperatorIndex, tasks: Sequence[AnyTask]) -> list[Diagnostic]:
    return [
        *_unsupported(index),
        *_functionalization(index),
        *overload_clashes(index.functions),
        *kernel_clashes((r for kernels in index.kernels_by_root.values() for r in kernels), root_of),
        *_header_clashes(index, tasks),
    ]


def _unsupported(index: OperatorIndex) -> Iterator[Diagnostic]:
    version = index.options.version
    for f in index.functions:
        if f.generated:
            continue
        if f.namespace != ATEN:
            message = f"'{f.namespace}::{f.func.name}' is not in the namespace {ATEN}"
            yield fault_at(f, message, "ATen's templates serve its own namespace only")
        if (name := f.func.name.name) in _NAMESPACES:
            yield fault_at(f, f"'{name}' cannot name an operator: at::{name} is a C++ namespace", "rename it")
        for used in (
            *(key for key in ("vmap", "functionalize") if getattr(f, key)),
            *set(f.dispatch_keys) - ATEN_KEYS.keys(),
        ):
            yield fault_at(f, f"'{f.func.name}' uses `{used}`, which only an operator library has")
        if not version.named_tensors and "Dimname" in [a.type.base for a in f.func.inputs] + [
            r.type.base for r in f.func.returns
        ]:
            yield fault_at(f, f"'{f.func.name}' takes a Dimname, but torch {version.name} has no named tensors")


def _functionalization(index: OperatorIndex) -> Iterator[Diagnostic]:
    for f in lacking_a_functional_form(index.operators):
        message = f"'{f.func.name}' writes an argument, so functionalization needs its functional and out= forms"
        help = "declare them with the same inputs and defaults, or derive them with `autogen`"
        yield fault_at(f, message, "declare the view that it applies" if "inplace_view" in f.tags else help)
    for view in index.views:
        for name in sorted(_VIEW_NAMES.intersection(a.name for a in view.function.func.inputs[1:])):
            yield fault_at(view.function, f"'{name}' cannot name an argument of a view: its recording uses that name")


def _header_clashes(index: OperatorIndex, tasks: Sequence[AnyTask]) -> Iterator[Diagnostic]:
    """Yields a fault where two operators need one header, as `add` and an operator named `add_ops` would."""
    owners: dict[str, str] = {}
    for task in sorted(tasks, key=lambda task: task.root_name):
        root = task.root_name
        first = owners.setdefault(task.path, root)
        if first != root:
            yield fault_at(index.by_root[root][0], f"'{root}' and '{first}' both need the header {task.path}")

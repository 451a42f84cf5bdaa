"""Faults that the loader cannot see: they depend on ATen's rules, its version, or the C++ that is planned."""

from __future__ import annotations

from collections.abc import Iterator

from torchgen_lib.cpp.conventions import api_overloads
from torchgen_lib.model.functionalization import lacking_a_functional_form
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.plan.headers import HeaderPlan
from torchgen_lib.plan.operator_index import OperatorIndex
from torchgen_lib.support.diagnostics import Diagnostic, Location

# The members and parameters of a recorded view.
_VIEW_NAMES = frozenset(
    (
        *("name", "forward", "reverse", "to_out_index", "to_serializable_tuple"),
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


def fault_at(f: NativeFunction, message: str, help: str | None = None) -> Diagnostic:
    return Diagnostic(f.location or Location("<generated>"), message, help)


def aten_faults(index: OperatorIndex, headers: HeaderPlan) -> list[Diagnostic]:
    return [
        *_unsupported(index),
        *_functionalization(index),
        *_overload_clashes(index),
        *_header_clashes(index, headers),
    ]


def _unsupported(index: OperatorIndex) -> Iterator[Diagnostic]:
    version = index.options.version
    for f in index.functions:
        if f.generated:
            continue
        if f.namespace != ATEN:
            message = f"'{f.namespace}::{f.func.name}' is not in the namespace {ATEN}"
            yield fault_at(f, message, "ATen's templates serve its own namespace only")
        if not version.named_tensors and "Dimname" in [a.type.base for a in f.func.inputs]:
            yield fault_at(f, f"'{f.func.name}' takes a Dimname, but torch {version.name} has no named tensors")


def _functionalization(index: OperatorIndex) -> Iterator[Diagnostic]:
    for f in lacking_a_functional_form(index.operators):
        message = f"'{f.func.name}' writes an argument, so functionalization needs its functional and out= forms"
        help = "declare them with the same inputs and defaults, or derive them with `autogen`"
        yield fault_at(f, message, "declare the view that it applies" if "inplace_view" in f.tags else help)
    for view in index.views:
        for name in sorted(_VIEW_NAMES.intersection(a.name for a in view.function.func.inputs[1:])):
            yield fault_at(view.function, f"'{name}' cannot name an argument of a view: its recording uses that name")


def _overload_clashes(index: OperatorIndex) -> Iterator[Diagnostic]:
    for functions in index.by_root.values():
        owners: dict[tuple[str, tuple[str, ...]], NativeFunction] = {}
        for f in functions if len(functions) > 1 else ():
            for name, signature, _, _ in api_overloads(f):
                if (first := owners.setdefault((name, signature.types), f)) is not f:
                    message = f"'{f.func.name}' and '{first.func.name}' are both {name}({', '.join(signature.types)})"
                    yield fault_at(f, f"{message} in C++", f"the first is at {first.location}")


def _header_clashes(index: OperatorIndex, headers: HeaderPlan) -> Iterator[Diagnostic]:
    """An operator named `add_ops` would take the place of `add`'s second header."""
    owners: dict[str, str] = {}
    for root, tasks in headers.by_root.items():
        for task in tasks:
            if (first := owners.setdefault(task.path, root)) != root:
                yield fault_at(index.by_root[root][0], f"'{root}' and '{first}' both need the header {task.path}")

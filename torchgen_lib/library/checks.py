"""Finds the things that an entry may say in ATen's file, but not in a library's."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from torchgen_lib.library.model import returns_a_view
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.keys import KEYS, Refused
from torchgen_lib.load.library_schemas import default_warnings
from torchgen_lib.load.yaml.node import Fault
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.functionalization import is_simple
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import Diagnostic

# The values of `structured_inherits` whose classes the generated sources include.
_VISIBLE_PARENTS = (None, "TensorIteratorBase", "TensorIterator")
_REFUSED_KEYS = [(key, key.library) for key in KEYS.values() if isinstance(key.library, Refused)]


def library_faults(entry: Entry, namespace: str) -> Iterator[Fault]:
    """Yields the faults that an entry has only because it is in a library. The shared loader finds the others."""
    f = entry.function
    yield from _schema_faults(entry, namespace)
    yield from _key_faults(entry, namespace)
    if "inplace_view" in f.tags and takes_formulas(f) and not f.manual_kernel_registration:
        message = f"'{entry.name}' turns a tensor into a view, but autograd can replay only ATen's in-place views"
        yield entry.fault("tags", message, f"give it just a {IMPLICIT} kernel that calls those")
    if (f.is_structured_variant or f.ufunc_inner_loop) and (f.func.hidden_tensors or not f.func.is_conventional):
        message = "a structured operator takes its tensors as Tensor, Tensor? or a list of them, and has ATen's forms"
        yield entry.fault("func", message, "name a plain kernel under `dispatch`")
    yield from _transform_faults(entry)


def misread_defaults(functions: Iterable[NativeFunction]) -> Iterator[Diagnostic]:
    """Yields a warning for each default that PyTorch accepts, but that does not do what it seems to."""
    for f in functions:
        if f.generated or f.location is None:
            continue
        for argument in f.func.arguments:
            for problem in default_warnings(argument):
                # The place is the schema's start if the default stands on a later line.
                warning = Diagnostic(f.location, problem.message, problem.help, severity="warning")
                if found := re.search(problem.where, f.location.source_line):
                    place = f.location._replace(column=found.start(1) + 1)
                    warning = warning._replace(location=place, width=len(found[1]))
                yield warning


def _schema_faults(entry: Entry, namespace: str) -> Iterator[Fault]:
    f = entry.function
    if f.namespace != namespace:
        help = f"remove '{f.namespace}::', or move the entry to a library of that namespace"
        yield entry.fault("func", f"'{f.qualified_name}' is not in this library's namespace, {namespace}", help)


def _key_faults(entry: Entry, namespace: str) -> Iterator[Fault]:
    f = entry.function
    if "method" in f.variants:
        message = "an operator outside ATen cannot be a method: at::Tensor's methods are compiled into PyTorch"
        help = f"remove `variants`, and call {namespace}::{f.func.name.name}(tensor, ...)"
        yield entry.fault("variants", message, help)
    for key, refusal in _REFUSED_KEYS:
        if key.is_set_in(f):
            yield entry.fault(key.name, refusal.message.format(key=key.name, operator=entry.name), refusal.help)
    if f.structured_inherits not in _VISIBLE_PARENTS:
        message = f"the generated sources cannot see the class '{f.structured_inherits}'"
        yield entry.fault("structured_inherits", message, "a library can inherit from TensorIteratorBase")


def _transform_faults(entry: Entry) -> Iterator[Fault]:
    """Yields the faults of `vmap` and `functionalize`."""
    f = entry.function
    if f.vmap:
        if f.func.out or not f.func.tensors:
            yield entry.fault("vmap", "vmap applies to operators that have tensor inputs and no out arguments")
        elif not f.func.name.inplace and any(r.annotation for r in f.func.returns):
            yield entry.fault("vmap", "a batch rule cannot return a view or an argument", "remove it")
        elif not is_simple(f):
            message = "a batch rule takes and returns tensors only as Tensor, Tensor? or a list of them"
            yield entry.fault("vmap", message, "use torch.library.register_vmap")
    if f.functionalize and not takes_formulas(f) and not f.ufunc_inner_loop:
        yield entry.fault("functionalize", f"'{entry.name}' decomposes, and what it calls is functionalized instead")
    elif f.functionalize and returns_a_view(f):
        yield entry.fault("functionalize", f"'{entry.name}' is a view, and only ATen's views can be functionalized")

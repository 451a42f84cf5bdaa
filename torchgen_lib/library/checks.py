"""Finds the things that an entry may say in ATen's file, but not in a library's."""

from __future__ import annotations

import keyword
from collections.abc import Iterator

from torchgen_lib.load.entry import Entry
from torchgen_lib.load.keys import KEYS, Refused
from torchgen_lib.load.views import is_view
from torchgen_lib.load.yaml.node import Fault
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.schema import SchemaKind

# Namespaces that generated code opens inside the library's.
_INNER_NAMESPACES = ("_ops", "functionalization", "meta", "native", "symint", "ufunc")
# The generated Python module's own globals.
_MODULE_NAMES = ("_builtins", "_ops", "_torch", "_typing", "__all__", "__debug__", "__file__", "__name__")
# The values of `structured_inherits` whose classes the generated sources include.
_VISIBLE_PARENTS = (None, "TensorIteratorBase", "TensorIterator")
_REFUSED_KEYS = [(key, key.library) for key in KEYS.values() if isinstance(key.library, Refused)]


def library_faults(entry: Entry, namespace: str) -> Iterator[Fault]:
    """Yields the faults that an entry has only because it is in a library. The shared loader finds the others."""
    f = entry.function
    yield from _schema_faults(entry, namespace)
    yield from _key_faults(entry, namespace)
    if (takes_formulas(f) or f.ufunc_inner_loop) and not f.manual_kernel_registration:
        yield from _kernel_faults(entry)
    yield from _transform_faults(entry)


def _schema_faults(entry: Entry, namespace: str) -> Iterator[Fault]:
    f = entry.function
    name = f.func.name.name
    if f.namespace != namespace:
        help = f"remove '{f.namespace}::', or move the entry to a library of that namespace"
        yield entry.fault("func", f"'{f.qualified_name}' is not in this library's namespace, {namespace}", help)
    if name in _INNER_NAMESPACES:
        yield entry.fault("func", f"'{name}' cannot name an operator: {namespace}::{name} is a C++ namespace")
    for a in f.func.arguments:
        is_nested_list = a.type.text.count("[") > 1
        if is_nested_list:
            yield entry.fault_at_word(a.name, f"PyTorch cannot pass `{a.type} {a.name}` to a kernel outside ATen")
    argument_names = [a.name for a in f.func.arguments]
    for word in (name, *argument_names):
        if word in _MODULE_NAMES:
            yield entry.fault_at_word(word, f"the library's Python module uses the name '{word}'", "rename it")
    for word in argument_names:
        if keyword.iskeyword(word) and f"{word}_" in argument_names:
            yield entry.fault_at_word(word, f"'{word}' is '{word}_' in Python, and another argument has that name")
    if f.uses_dimname:
        yield entry.fault("func", "a library cannot take a Dimname: torch 2.13 removed named tensors", "take an int")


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


def _kernel_faults(entry: Entry) -> Iterator[Fault]:
    """Yields the faults of an operator that has kernels of its own, and so does not simply decompose."""
    f = entry.function
    if is_view(f) or "inplace_view" in f.tags:
        message = f"'{entry.name}' is a view, but autograd and functionalization can replay only ATen's views"
        yield entry.fault("func", message, f"give it just a {IMPLICIT} kernel that calls those, or return a copy")
    arguments_name_a_device = f.func.tensors or f.func.out or f.func.tensor_options
    if f.dispatch_keys and not arguments_name_a_device and not f.has_fallback:
        message = f"'{entry.name}' takes no tensor by which the dispatcher could choose a kernel"
        help = "name a CompositeExplicitAutograd kernel, or take dtype, layout, device and pin_memory as `empty` does"
        yield entry.fault("dispatch", message, help)
    if f.func.kind is SchemaKind.functional and any(r.is_write for r in f.func.returns):
        message = f"'{entry.name}' writes and returns `self`, so it is an in-place operator"
        yield entry.fault("func", message, f"name it '{f.func.name.name}_'")


def _transform_faults(entry: Entry) -> Iterator[Fault]:
    """Yields the faults of `vmap` and `functionalize`."""
    f = entry.function
    if f.vmap:
        if f.func.out or not f.func.tensors:
            yield entry.fault("vmap", "vmap applies to operators that have tensor inputs and no out arguments")
        elif not f.func.name.inplace and any(r.annotation for r in f.func.returns):
            help = "remove it: the operator decomposes"
            yield entry.fault("vmap", "a batch rule cannot return a view or an argument", help)
    if f.functionalize and not takes_formulas(f) and not f.ufunc_inner_loop:
        yield entry.fault("functionalize", f"'{entry.name}' decomposes, and what it calls is functionalized instead")

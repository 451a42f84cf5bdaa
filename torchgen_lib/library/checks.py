"""What an entry of ATen's file may say, but a library's cannot."""

from __future__ import annotations

import keyword
from collections.abc import Iterator

from torchgen_lib.load.entry import Entry
from torchgen_lib.load.views import is_view
from torchgen_lib.load.yaml.document import Fault
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.schema import SchemaKind

# Namespaces that generated code opens inside the library's.
_INNER_NAMESPACES = ("_ops", "functionalization", "meta", "native", "symint", "ufunc")
# The Python module's own globals.
_MODULE_NAMES = ("_builtins", "_ops", "_torch", "_typing", "__all__", "__debug__", "__file__", "__name__")
_BINDING_KEYS = {
    "python_module": "the library's own Python module has every operator",
    "category_override": "the library's own Python module has every operator",
    "manual_cpp_binding": "to wrap the C++ function, write one of another name that calls it",
}
_PARENTS = (None, "TensorIteratorBase", "TensorIterator")


def library_faults(entry: Entry, namespace: str) -> Iterator[Fault]:
    f = entry.function
    name = f.func.name.name
    if f.namespace != namespace:
        help = f"remove '{f.namespace}::', or move the entry to a library of that namespace"
        yield entry.fault("func", f"'{f.qualified_name}' is not in this library's namespace, {namespace}", help)
    if name in _INNER_NAMESPACES:
        yield entry.fault("func", f"'{name}' cannot name an operator: {namespace}::{name} is a C++ namespace")
    for a in (a for a in f.func.arguments if a.type.text.count("[") > 1):
        yield entry.fault_at_word(a.name, f"PyTorch cannot pass `{a.type} {a.name}` to a kernel outside ATen")
    names = [a.name for a in f.func.arguments]
    for word in (word for word in (name, *names) if word in _MODULE_NAMES):
        yield entry.fault_at_word(word, f"the library's Python module uses the name '{word}'", "rename it")
    for word in (word for word in names if keyword.iskeyword(word) and f"{word}_" in names):
        yield entry.fault_at_word(word, f"'{word}' is '{word}_' in Python, and another argument has that name")
    if "method" in f.variants:
        message = "an operator outside ATen cannot be a method: at::Tensor's methods are compiled into PyTorch"
        yield entry.fault("variants", message, f"remove `variants`, and call {namespace}::{name}(tensor, ...)")
    for key, advice in _BINDING_KEYS.items():
        if getattr(f, key):
            yield entry.fault(
                key, f"`{key}` steers PyTorch's own bindings, which have only ATen", f"remove it: {advice}"
            )
    if "Dimname" in [a.type.base for a in f.func.inputs] + [r.type.base for r in f.func.returns]:
        yield entry.fault("func", "a library cannot take a Dimname: torch 2.13 removed named tensors", "take an int")
    if f.structured_inherits not in _PARENTS:
        message = f"the generated sources cannot see the class '{f.structured_inherits}'"
        yield entry.fault("structured_inherits", message, "a library can inherit from TensorIteratorBase")
    if (takes_formulas(f) or f.ufunc_inner_loop) and not f.manual_kernel_registration:
        yield from _kernel_faults(entry)
    yield from _transform_faults(entry)


def _kernel_faults(entry: Entry) -> Iterator[Fault]:
    """Of an operator that does not simply decompose."""
    f = entry.function
    if is_view(f) or "inplace_view" in f.tags:
        message = f"'{entry.name}' is a view, but autograd and functionalization can replay only ATen's views"
        yield entry.fault("func", message, f"give it just a {IMPLICIT} kernel that calls those, or return a copy")
    if not (f.func.tensors or f.func.out or f.func.tensor_options or f.has_fallback) and f.dispatch_keys:
        message = f"'{entry.name}' takes no tensor by which the dispatcher could choose a kernel"
        help = "name a CompositeExplicitAutograd kernel, or take dtype, layout, device and pin_memory as `empty` does"
        yield entry.fault("dispatch", message, help)
    if f.func.kind is SchemaKind.functional and any(r.is_write for r in f.func.returns):
        message = f"'{entry.name}' writes and returns `self`, so it is an in-place operator"
        yield entry.fault("func", message, f"name it '{f.func.name.name}_'")


def _transform_faults(entry: Entry) -> Iterator[Fault]:
    f = entry.function
    if f.vmap and (f.func.out or not f.func.tensors):
        yield entry.fault("vmap", "vmap applies to operators that have tensor inputs and no out arguments")
    elif f.vmap and not f.func.name.inplace and any(r.annotation for r in f.func.returns):
        yield entry.fault(
            "vmap", "a batch rule cannot return a view or an argument", "remove it: the operator decomposes"
        )
    if f.functionalize and not takes_formulas(f) and not f.ufunc_inner_loop:
        yield entry.fault("functionalize", f"'{entry.name}' decomposes, and what it calls is functionalized instead")

"""The dialect of an operator library's files: what it refuses, and the forms that it adds."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

from torchgen_lib.library.autocast_checks import autocast_faults
from torchgen_lib.library.checks import library_faults
from torchgen_lib.library.cpp_names import as_declared, name_apart, with_free_cpp_names
from torchgen_lib.library.described.load import share_checks, with_descriptions
from torchgen_lib.library.families import derive_forms, find_families, with_mutation_tags
from torchgen_lib.library.model import is_only_an_effect
from torchgen_lib.load import autogen
from torchgen_lib.load.dialect import Dialect
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.library_schemas import read_library_schema
from torchgen_lib.load.yaml.node import raise_together
from torchgen_lib.model.dispatch import DISPATCH_KEYS, EXPLICIT, IMPLICIT, BackendMetadata
from torchgen_lib.model.operator import RANDOM_TAG
from torchgen_lib.model.ufunc import UFUNC_DISPATCH_KEYS


def library_dialect(namespace: str) -> Dialect:
    """Returns the dialect for the files of a library in this namespace."""

    def expand(entry: Entry, tags: Collection[str]) -> list[Entry]:
        raise_together([*library_faults(entry, namespace), *autocast_faults(entry)])
        entry = _keep_side_effect(_with_random_tag(with_descriptions(entry)))
        forms = _ufunc_forms(entry) if entry.function.ufunc_inner_loop else [entry]
        return [with_mutation_tags(form, tags) for form in forms]

    return Dialect(
        read_schema=lambda node: with_free_cpp_names(read_library_schema(node)),
        expand=expand,
        find_families=find_families,
        derive=derive_forms,
        revisions=(share_checks, name_apart),
        groups_views=False,
    )


def _changed(entry: Entry, **fields: object) -> Entry:
    """Returns a copy of the entry whose function has these fields."""
    return entry._replace(function=replace(entry.function, **fields))  # type: ignore[arg-type]


def _with_kernels(entry: Entry, kernels: dict[str, BackendMetadata]) -> Entry:
    """Returns a copy of the entry that has just these kernels."""
    return _changed(entry, dispatch_keys=tuple(sorted(kernels)))._replace(kernels=kernels)


def _with_random_tag(entry: Entry) -> Entry:
    """Returns the entry with the random tag, if the operator takes a generator."""
    f = entry.function
    if not any(re.search(r"(?<![\w.])Generator\b", a.type.text) for a in f.func.inputs):
        return entry
    return _changed(entry, tags=(*f.tags, RANDOM_TAG))


def _keep_side_effect(entry: Entry) -> Entry:
    """Makes the implicit kernel of an operator that has only side effects a CompositeExplicitAutograd one.

    Otherwise it would run while torch.compile traces the call, and be missing from the graph.
    """
    if not is_only_an_effect(entry.function) or IMPLICIT not in entry.kernels:
        return entry
    kernels = dict(entry.kernels)
    kernels[EXPLICIT] = kernels.pop(IMPLICIT)
    return _with_kernels(entry, kernels)


def _ufunc_forms(entry: Entry) -> list[Entry]:
    """Returns the forms of a ufunc.

    A functional entry gives the functional, out= and in-place forms. An out= entry gives only itself, as in ATen.
    """
    f = entry.function
    entry = _changed(entry, tags=(*f.tags, "pointwise"))
    if f.func.out:
        return [_with_ufunc_kernels(entry)]
    out = autogen.out_form(f.func)
    inplace = autogen.inplace_form(f.func)
    if out is None or f.func.mutations or f.structured_delegate is not None:
        help = "write it in the functional form alone, or in a `structured` out= form"
        raise entry.fault("ufunc_inner_loop", f"'{entry.name}' cannot have `ufunc_inner_loop`", help)
    _check_short_ufunc(entry, derived_names=[str(func.name) for func in (out, inplace) if func])

    functional = _changed(
        entry,
        autogen=(),
        structured=False,
        structured_inherits=None,
        structured_delegate=str(out.name),
        ufunc_inner_loop=(),
        abstract=True,
    )
    # The functional form keeps the kernels that the entry names, such as a Meta or a sparse one.
    named_kernels = {}
    if "dispatch" in entry.fields:
        named_kernels = {key: kernel for key, kernel in entry.kernels.items() if not kernel.structured}
    forms = [_with_kernels(functional, named_kernels)]

    out_entry = _changed(entry, func=as_declared(out), autogen=(), vmap=None, autocast=None, structured=True)
    forms.append(_with_ufunc_kernels(_with_kernels(out_entry, {})))
    if inplace:
        forms.append(_with_kernels(_changed(functional, func=as_declared(inplace), vmap=None, autocast=None), {}))
    return forms


def _check_short_ufunc(entry: Entry, derived_names: list[str]) -> None:
    """Raises a `Fault` if the forms `derived_names` cannot be derived from a ufunc's functional entry."""
    f = entry.function
    if "out" in [a.name for a in f.func.inputs]:
        raise entry.fault("func", "the ufunc's out= form would have two arguments named 'out'", "rename the input")
    for key in entry.kernels:
        if DISPATCH_KEYS[key].structured and key not in UFUNC_DISPATCH_KEYS:
            help = "write the ufunc's long form, and name a structured kernel in its out= entry"
            raise entry.fault("dispatch", f"a ufunc's {key} kernel serves all of its forms", help)
    for name in f.autogen:
        if name not in derived_names:
            raise autogen.underivable(entry, name, derived_names)


def _with_ufunc_kernels(entry: Entry) -> Entry:
    """Returns a ufunc's out= form with the generated kernels, named so that overloads do not clash."""
    f = entry.function
    namespace = f"{f.cpp_namespace}::native"
    kernels = dict(entry.kernels)
    for key in UFUNC_DISPATCH_KEYS:
        kernels[key] = BackendMetadata(f"ufunc_{f.func.name.identifier}_{key}", namespace, structured=True)
    return _with_kernels(_changed(entry, structured_inherits="TensorIteratorBase", abstract=True), kernels)

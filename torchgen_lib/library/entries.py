"""The dialect of an operator library's files: what it refuses, and the forms that it adds."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from torchgen_lib.library.checks import library_faults
from torchgen_lib.library.model import is_only_an_effect, needing_functionalization
from torchgen_lib.load import autogen
from torchgen_lib.load.dialect import Dialect
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family
from torchgen_lib.load.yaml.node import raise_together
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import DISPATCH_KEYS, EXPLICIT, IMPLICIT, BackendMetadata
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FunctionSchema, SchemaKind
from torchgen_lib.model.types import TENSOR
from torchgen_lib.model.ufunc import UFUNC_DISPATCH_KEYS

_MUTATION_TAGS = ("inplace", "out")


def library_dialect(namespace: str) -> Dialect:
    """Returns the dialect for the files of a library in this namespace."""

    def expand(entry: Entry, tags: Collection[str]) -> list[Entry]:
        raise_together(library_faults(entry, namespace))
        entry = _keep_side_effect(entry)
        forms = _ufunc_forms(entry) if entry.function.ufunc_inner_loop else [entry]
        return [_with_mutation_tags(form, tags) for form in forms]

    return Dialect(expand, _derive)


def _changed(entry: Entry, **fields: object) -> Entry:
    """Returns a copy of the entry whose function has these fields."""
    return entry._replace(function=replace(entry.function, **fields))  # type: ignore[arg-type]


def _with_kernels(entry: Entry, kernels: dict[str, BackendMetadata]) -> Entry:
    """Returns a copy of the entry that has just these kernels."""
    return _changed(entry, dispatch_keys=tuple(sorted(kernels)))._replace(kernels=kernels)


def _keep_side_effect(entry: Entry) -> Entry:
    """Makes the implicit kernel of an operator that has only side effects a CompositeExplicitAutograd one.

    Otherwise it would run while torch.compile traces the call, and be missing from the graph.
    """
    if not is_only_an_effect(entry.function) or IMPLICIT not in entry.kernels:
        return entry
    kernels = dict(entry.kernels)
    kernels[EXPLICIT] = kernels.pop(IMPLICIT)
    return _with_kernels(entry, kernels)


def _with_mutation_tags(entry: Entry, known_tags: Collection[str]) -> Entry:
    """Returns the entry with the tags `inplace` and `out` only where they hold.

    Outside ATen, they promise PyTorch that the operator writes what it returns and nothing else.
    """
    func = entry.function.func
    tags = set(entry.function.tags).difference(_MUTATION_TAGS)
    if func.out and func.mutations == func.out and all(a.type == TENSOR for a in func.out):
        tags.add("out")
    if func.name.inplace and func.mutations == func.positional[:1] and func.positional[0].type == TENSOR:
        tags.add("inplace")
    return _changed(entry, tags=tuple(sorted(tags.intersection(known_tags))))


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

    out_entry = _changed(entry, func=out, autogen=(), vmap=None, structured=True)
    forms.append(_with_ufunc_kernels(_with_kernels(out_entry, {})))
    if inplace:
        forms.append(_with_kernels(_changed(functional, func=inplace, vmap=None), {}))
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


def _derive(family: Family, tags: Collection[str]) -> list[Entry]:
    """Returns the forms that `autogen` names, and the functional form if another form needs it."""
    base = autogen.base_of(family)
    derivable = {str(func.name): func for func in _missing_forms(base.function.func, family)}
    wanted = {}
    for entry in family.values():
        for name in entry.function.autogen:
            if entry.function.is_structured_variant:
                help = f"declare '{name}' with `structured_delegate`, and it needs no kernel either"
                raise entry.fault("autogen", "`autogen` does not apply to a structured operator", help)
            if name not in derivable:
                raise autogen.underivable(entry, name, sorted(derivable))
            wanted[name] = derivable[name]

    functionalized = needing_functionalization({kind: entry.function for kind, entry in family.items()})
    if wanted or functionalized:
        wanted.update({name: func for name, func in derivable.items() if not func.mutations})
    schemas = [*wanted.values(), *(entry.function.func for entry in family.values())]
    if all(func.mutations for func in schemas):
        _check_no_functional_form_is_needed(family, functionalized)

    key = EXPLICIT if takes_formulas(base.function) else IMPLICIT
    return [_with_mutation_tags(autogen.derived_entry(base, func, tags, key), tags) for func in wanted.values()]


def _missing_forms(base: FunctionSchema, family: Family) -> Iterator[FunctionSchema]:
    """Yields the forms that the family lacks, and that can be derived from `base`."""
    if SchemaKind.functional not in family and not base.out:
        yield autogen.functional_form(base)
    elif base.kind is SchemaKind.functional and base.mutations:
        return  # `base` writes `self` but is not an in-place form, so no other form can be derived.
    if not base.out:
        out = autogen.out_form(base)
        if out and out.kind not in family:
            yield out
    inplace = autogen.inplace_form(base)
    if inplace and inplace.kind not in family:
        yield inplace


def _check_no_functional_form_is_needed(family: Family, functionalized: list[NativeFunction]) -> None:
    """Raises a `Fault` if a form needs a Functionalize kernel, which would have to call the missing functional form.

    Only an out= form that does not ask for such a kernel can do without one.
    """
    for entry in family.values():
        f = entry.function
        if f in functionalized and (f.functionalize or not f.func.out):
            help = "declare it" if f.func.out else "give the argument `self` another name, and one is derived"
            raise entry.fault("functionalize", f"'{entry.name}' has no functional form to be replaced by", help)

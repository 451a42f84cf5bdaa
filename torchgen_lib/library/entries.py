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
    def expand(entry: Entry, tags: Collection[str]) -> list[Entry]:
        raise_together(library_faults(entry, namespace))
        entry = _with_opaque_effect(entry)
        entries = _ufunc_forms(entry) if entry.function.ufunc_inner_loop else [entry]
        return [_with_mutation_tags(each, tags) for each in entries]

    return Dialect(expand, _derive)


def _changed(entry: Entry, **fields: object) -> Entry:
    return entry._replace(function=replace(entry.function, **fields))  # type: ignore[arg-type]


def _with_opaque_effect(entry: Entry) -> Entry:
    """A kernel that decomposes runs when torch.compile traces the call, and is missing from the graph."""
    kernels = dict(entry.kernels)
    if not is_only_an_effect(entry.function) or IMPLICIT not in kernels:
        return entry
    kernels[EXPLICIT] = kernels.pop(IMPLICIT)
    return _with_kernels(entry, kernels)


def _with_mutation_tags(entry: Entry, known: Collection[str]) -> Entry:
    """Outside ATen, these tags promise PyTorch that the operator writes what it returns and nothing else."""
    func = entry.function.func
    tags = set(entry.function.tags).difference(_MUTATION_TAGS)
    if func.out and func.mutations == func.out and all(a.type == TENSOR for a in func.out):
        tags.add("out")
    if func.name.inplace and func.mutations == func.positional[:1] and func.positional[0].type == TENSOR:
        tags.add("inplace")
    return _changed(entry, tags=tuple(sorted(tags.intersection(known))))


def _ufunc_forms(entry: Entry) -> list[Entry]:
    """A functional entry stands for all three forms; an out= entry, as in ATen, for itself."""
    f = entry.function
    entry = _changed(entry, tags=(*f.tags, "pointwise"))
    if f.func.out:
        return [_as_ufunc(entry)]
    out, inplace = autogen.out_form(f.func), autogen.inplace_form(f.func)
    if out is None or f.func.mutations or f.structured_delegate is not None:
        help = "write it in the functional form alone, or in a `structured` out= form"
        raise entry.fault("ufunc_inner_loop", f"'{entry.name}' cannot have `ufunc_inner_loop`", help)
    if "out" in [a.name for a in f.func.inputs]:
        raise entry.fault("func", "the ufunc's out= form would have two arguments named 'out'", "rename the input")
    if foreign := [key for key in entry.kernels if DISPATCH_KEYS[key].structured and key not in UFUNC_DISPATCH_KEYS]:
        help = "write the ufunc's long form, and name a structured kernel in its out= entry"
        raise entry.fault("dispatch", f"a ufunc's {foreign[0]} kernel serves all of its forms", help)
    derived = [out, inplace] if inplace else [out]
    for name in sorted(set(f.autogen).difference(str(func.name) for func in derived)):
        raise autogen.underivable(entry, name, [str(func.name) for func in derived])

    named = {key: k for key, k in entry.kernels.items() if "dispatch" in entry.fields and not k.structured}
    plain = _changed(entry, autogen=(), structured=False, structured_inherits=None, ufunc_inner_loop=(), abstract=True)
    functional = _with_kernels(_changed(plain, structured_delegate=str(out.name)), named)
    others = [_as_ufunc(_with_kernels(_changed(entry, func=out, autogen=(), vmap=None, structured=True), {}))]
    others += [_with_kernels(_changed(functional, func=inplace, vmap=None), {})] if inplace else []
    return [functional, *others]


def _as_ufunc(entry: Entry) -> Entry:
    f = entry.function
    namespace = f"{f.cpp_namespace}::native"
    kernels = dict(entry.kernels)
    for key in UFUNC_DISPATCH_KEYS:
        kernels[key] = BackendMetadata(f"ufunc_{f.func.name.identifier}_{key}", namespace, True)
    return _with_kernels(_changed(entry, structured_inherits="TensorIteratorBase", abstract=True), kernels)


def _with_kernels(entry: Entry, kernels: dict[str, BackendMetadata]) -> Entry:
    return _changed(entry, dispatch_keys=tuple(sorted(kernels)))._replace(kernels=kernels)


def _derive(family: Family, tags: Collection[str]) -> list[Entry]:
    """What `autogen` names, and the functional form if another form needs it."""
    base = autogen.base_of(family)
    derivable = {str(func.name): func for func in _missing_forms(base.function.func, family)}
    wanted = {}
    for entry in family.values():
        for name in entry.function.autogen:
            if name not in derivable or entry.function.is_structured_variant:
                raise _underivable(entry, name, sorted(derivable))
            wanted[name] = derivable[name]
    functionalized = needing_functionalization({kind: entry.function for kind, entry in family.items()})
    if wanted or functionalized:
        wanted.update({name: func for name, func in derivable.items() if not func.mutations})
    if not any(not func.mutations for func in (*wanted.values(), *(e.function.func for e in family.values()))):
        _check_none_is_needed(family, functionalized)
    key = EXPLICIT if takes_formulas(base.function) else IMPLICIT
    return [_with_mutation_tags(autogen.derived_entry(base, func, tags, key), tags) for func in wanted.values()]


def _underivable(entry: Entry, name: str, derivable: list[str]) -> Exception:
    if entry.function.is_structured_variant:
        help = f"declare '{name}' with `structured_delegate`, and it needs no kernel either"
        return entry.fault("autogen", "`autogen` does not apply to a structured operator", help)
    return autogen.underivable(entry, name, derivable)


def _missing_forms(base: FunctionSchema, family: Family) -> Iterator[FunctionSchema]:
    if SchemaKind.functional not in family and not base.out:
        yield autogen.functional_form(base)
    elif base.kind is SchemaKind.functional and base.mutations:
        return
    for func in (autogen.out_form(base) if not base.out else None, autogen.inplace_form(base)):
        if func and func.kind not in family:
            yield func


def _check_none_is_needed(family: Family, functionalized: list[NativeFunction]) -> None:
    """Without a functional form there can be no Functionalize kernel, which only a lone out= form can do without."""
    for entry in family.values():
        f = entry.function
        if f in functionalized and (f.functionalize or not f.func.out):
            help = "declare it" if f.func.out else "give the argument `self` another name, and one is derived"
            raise entry.fault("functionalize", f"'{entry.name}' has no functional form to be replaced by", help)

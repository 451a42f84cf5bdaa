"""Sorts a library's operators into families, and derives the forms that are asked for or needed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from torchgen_lib.library.cpp_names import as_declared
from torchgen_lib.library.model import needing_functionalization, returns_a_view
from torchgen_lib.load import autogen
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family, Signature, signature_of
from torchgen_lib.load.yaml.node import Fault
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import EXPLICIT, IMPLICIT
from torchgen_lib.model.functionalization import is_simple
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FunctionSchema, SchemaKind
from torchgen_lib.model.types import TENSOR

_MUTATION_TAGS = ("inplace", "out")


def find_families(entries: Iterable[Entry], report: Callable[[Fault], None]) -> dict[Signature, Family]:
    """Sorts the entries into families. One that does not fit with the others of its signature is a family alone."""
    families: dict[Signature, Family] = {}
    for entry in entries:
        f = entry.function
        kind = f.func.kind
        if kind is SchemaKind.functional and f.func.mutations:
            kind = SchemaKind.mutable  # It writes `self`, but is not an in-place form.
        signature = signature_of(f)
        if _stands_alone(f) or kind in families.get(signature, {}):
            signature = signature._replace(apart=entry.name)
        families.setdefault(signature, {})[kind] = entry
    return families


def _stands_alone(f: NativeFunction) -> bool:
    """True if the operator's signature says too little to tell that it does what the others with it do."""
    func = f.func
    if func.mutations and (not func.is_conventional or func.tensor_options):
        return True
    return returns_a_view(f) and not f.decomposes


def with_mutation_tags(entry: Entry, known_tags: Collection[str]) -> Entry:
    """Returns the entry with the tags `inplace` and `out` only where they hold.

    Outside ATen, they promise PyTorch that the operator writes what it returns and nothing else.
    """
    func = entry.function.func
    tags = set(entry.function.tags).difference(_MUTATION_TAGS)
    if func.out and func.mutations == func.out and all(a.type == TENSOR for a in func.out):
        tags.add("out")
    if func.name.inplace and func.mutations == func.positional[:1] and func.positional[0].type == TENSOR:
        tags.add("inplace")
    return entry._replace(function=replace(entry.function, tags=tuple(sorted(tags.intersection(known_tags)))))


def derive_forms(family: Family, tags: Collection[str]) -> list[Entry]:
    """Returns the forms that `autogen` names, and the functional form if another form needs it."""
    base = autogen.base_of(family)
    derivable = {str(func.name): func for func in _missing_forms(base.function, family)}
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
    if SchemaKind.functional not in family and base.function in functionalized and base.function.func.out:
        _check_needs_no_functional_form(base)

    key = EXPLICIT if takes_formulas(base.function) else IMPLICIT
    # A derived kernel passes its arguments on by their C++ names, and `options` has another in a factory.
    names = {argument.schema_name: argument.name for argument in base.function.func.arguments}
    schemas = [as_declared(func).with_cpp_names(names) for func in wanted.values()]
    derived = [autogen.derived_entry(base, func, tags, key) for func in schemas]
    return [with_mutation_tags(entry, tags) for entry in derived]


def _missing_forms(f: NativeFunction, family: Family) -> Iterator[FunctionSchema]:
    """Yields the forms that the family lacks, and that can be derived from `f`."""
    base = f.func
    if base.out or (returns_a_view(f) and not f.decomposes):
        return
    if SchemaKind.functional not in family:
        yield autogen.functional_form(base)
    writes_only_self = base.kind is SchemaKind.functional and base.mutations
    if writes_only_self or (base.mutations and not is_simple(f)):
        return
    for derived in (autogen.out_form(base), autogen.inplace_form(base)):
        if derived and derived.kind not in family:
            yield derived


def _check_needs_no_functional_form(out: Entry) -> None:
    """Raises a `Fault` if a lone out= form asks for a Functionalize kernel, which would call the functional form."""
    if out.function.functionalize:
        raise out.fault("functionalize", f"'{out.name}' has no functional form to be replaced by", "declare it")

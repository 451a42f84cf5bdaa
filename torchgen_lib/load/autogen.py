"""Derives the functional and out= forms that `autogen` asks for."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from string import ascii_lowercase

from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family
from torchgen_lib.load.views import is_view
from torchgen_lib.load.yaml.document import Fault
from torchgen_lib.model.dispatch import EXPLICIT, BackendMetadata
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FUNCTIONAL_SUFFIX, Argument, FunctionSchema, OperatorName, Return, SchemaKind
from torchgen_lib.model.types import TENSOR, Annotation

_INHERITED_TAGS = ("nondeterministic_seeded", "pt2_compliant_tag", "view_copy")
# The form that says most about what is written comes first.
_BASE_KINDS = (SchemaKind.mutable, SchemaKind.inplace, SchemaKind.functional, SchemaKind.out)


def derive_forms(family: Family, tags: Collection[str]) -> list[Entry]:
    """The entries that the family's `autogen` keys name. Raises a `Fault` for one that cannot be derived."""
    requests = {name: entry for entry in family.values() for name in entry.function.autogen}
    if not requests:
        return []
    base = base_of(family)
    derivable = {str(func.name): func for func in _missing_forms(base.function.func, family)}
    for name, entry in requests.items():
        if name not in derivable:
            raise underivable(entry, name, sorted(derivable))
    if omitted := sorted(derivable.keys() - requests.keys()):
        help = f"write `autogen: {', '.join(sorted(derivable))}`"
        raise next(iter(requests.values())).fault("autogen", f"`autogen` must name '{omitted[0]}' too", help)
    if _needs_no_derived_forms([entry.function for entry in family.values()]):
        return []
    return [derived_entry(base, func, tags) for func in derivable.values()]


def base_of(family: Family) -> Entry:
    return next(family[kind] for kind in _BASE_KINDS if kind in family)


def underivable(entry: Entry, name: str, derivable: list[str]) -> Fault:
    help = (
        f"write `autogen: {', '.join(derivable)}`"
        if derivable
        else "it derives a missing out= form of an operator that returns only tensors, and a missing functional form"
    )
    return entry.fault("autogen", f"`autogen` cannot derive '{name}' from '{entry.name}'", help)


def _needs_no_derived_forms(functions: list[NativeFunction]) -> bool:
    """Derived forms serve functionalization, which never sees an operator that is a view or decomposes."""
    decomposes = all(f.decomposes and "core" not in f.tags for f in functions)
    return decomposes or all(f.manual_cpp_binding for f in functions) or any(map(is_view, functions))


def _missing_forms(base: FunctionSchema, family: Family) -> Iterator[FunctionSchema]:
    if SchemaKind.out not in family:
        if (out := out_form(base)) is None:
            return
        yield out
    if SchemaKind.functional not in family and not base.out:
        yield functional_form(base)


def out_form(base: FunctionSchema) -> FunctionSchema | None:
    if base.name.inplace:
        return _out_form_of_inplace(base)
    return (
        _out_form(base) if base.returns and all(r.type.text in ("Tensor", "Tensor[]") for r in base.returns) else None
    )


def inplace_form(base: FunctionSchema) -> FunctionSchema | None:
    """Of an operator whose first argument is `Tensor self`, and whose one result is a new tensor."""
    first = base.positional[0] if base.positional else None
    is_plain = not base.mutations and not base.tensor_options and base.name.name == base.name.root
    if (
        first != Argument("self", TENSOR)
        or [str(r._replace(name=None)) for r in base.returns] != ["Tensor"]
        or not is_plain
    ):
        return None
    written = Annotation(("a",), True)
    positional = (Argument("self", TENSOR, None, written), *base.positional[1:])
    name = OperatorName.parse(f"{base.name.name}_.{base.name.overload_name}")
    return FunctionSchema(name, positional, base.keyword_only, (), (Return(None, TENSOR, written),))


def _out_name(base: FunctionSchema) -> OperatorName:
    overload = base.name.overload_name
    return OperatorName.parse(f"{base.name.plain_name}.{overload}_out" if overload else f"{base.name.plain_name}.out")


def _unannotated(argument: Argument) -> Argument:
    return argument._replace(annotation=None) if argument.annotation else argument


def _out_form_of_inplace(base: FunctionSchema) -> FunctionSchema:
    out = tuple(Argument("out", a.type, None, a.annotation) for a in base.positional if a.name == "self")
    positional = tuple(_unannotated(a) if a.name == "self" else a for a in base.positional)
    return FunctionSchema(_out_name(base), positional, base.keyword_only, out, base.returns)


def _out_form(base: FunctionSchema) -> FunctionSchema:
    used = {alias for a in base.arguments if a.annotation for alias in a.annotation.alias_set}
    aliases = [letter for letter in ascii_lowercase if letter not in used]
    names = ["out"] if len(base.returns) == 1 else [f"out{i}" for i in range(len(base.returns))]
    out = tuple(
        Argument(n, r.type, None, Annotation((a,), True)) for n, r, a in zip(names, base.returns, aliases, strict=False)
    )
    # Lists cannot be returned by reference, so a form that fills one returns nothing.
    returns = tuple(Return(None, TENSOR, a.annotation) for a in out) if all(a.type == TENSOR for a in out) else ()
    keyword_only = tuple(a for a in base.keyword_only if a not in base.tensor_options)
    return FunctionSchema(_out_name(base), base.positional, keyword_only, out, returns)


def functional_form(base: FunctionSchema) -> FunctionSchema:
    # A mutable operator already has the plain name, and C++ cannot overload on what is written.
    name = base.name.plain_name + FUNCTIONAL_SUFFIX * (base.kind is SchemaKind.mutable)
    returns = [Return(r.name, r.type) for r in base.returns]
    returns += [Return(f"{a.name}_out", a.type) for a in base.unreturned_mutations]
    full_name = OperatorName.parse(f"{name}.{base.name.overload_name}")
    return FunctionSchema(full_name, tuple(map(_unannotated, base.positional)), base.keyword_only, (), tuple(returns))


def derived_entry(base: Entry, func: FunctionSchema, known_tags: Collection[str], key: str = EXPLICIT) -> Entry:
    source = base.function
    if len({a.name for a in func.arguments}) < len(func.arguments):
        raise base.fault("autogen", f"'{func.name}' would have two arguments of one name", "rename the input `out`")
    tags = ["generated", *(tag for tag in _INHERITED_TAGS if tag in source.tags), *(["out"] if func.out else [])]
    function = NativeFunction(
        source.namespace,
        func,
        tags=tuple(sorted(tag for tag in tags if tag in known_tags)),
        device_check=False,
        device_guard=False,
        use_const_ref_for_mutable_tensors=source.use_const_ref_for_mutable_tensors,
        dispatch_keys=(key,),
        abstract=source.abstract,
        generated=True,
        location=source.location,
    )
    kernel = (func.name.identifier if func.out else func.name.name) + "_symint" * func.has_symint
    return Entry(function, {key: BackendMetadata(kernel, f"{source.cpp_namespace}::native")}, base.fields)

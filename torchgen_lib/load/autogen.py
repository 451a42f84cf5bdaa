"""Derives one form of an operation from another, as `autogen` asks."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family
from torchgen_lib.load.views import is_view
from torchgen_lib.load.yaml.node import Fault
from torchgen_lib.model.dispatch import EXPLICIT, BackendMetadata
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FUNCTIONAL_SUFFIX, Argument, FunctionSchema, OperatorName, Return, SchemaKind
from torchgen_lib.model.types import ALIAS_LETTERS, TENSOR, Annotation

_INHERITED_TAGS = ("nondeterministic_seeded", "pt2_compliant_tag", "view_copy")
# The forms to derive from, best first: those that say most about which arguments are written.
_BASE_KINDS = (SchemaKind.mutable, SchemaKind.inplace, SchemaKind.functional, SchemaKind.out)


def derive_forms(family: Family, tags: Collection[str]) -> list[Entry]:
    """Returns the entries that `autogen` names, by ATen's rules. Raises a `Fault` for one that cannot be derived."""
    requests = {}
    for entry in family.values():
        for name in entry.function.autogen:
            requests[name] = entry
    if not requests:
        return []
    base = base_of(family)
    derivable = {str(func.name): func for func in _missing_forms(base.function.func, family)}
    for name, entry in requests.items():
        if name not in derivable:
            raise underivable(entry, name, sorted(derivable))
    if omitted := sorted(derivable.keys() - requests.keys()):
        requester = next(iter(requests.values()))
        help = f"write `autogen: {', '.join(sorted(derivable))}`"
        raise requester.fault("autogen", f"`autogen` must name '{omitted[0]}' too", help)
    if _needs_no_derived_forms([entry.function for entry in family.values()]):
        return []
    return [derived_entry(base, func, tags) for func in derivable.values()]


def base_of(family: Family) -> Entry:
    """Returns the form from which the missing ones are derived."""
    return next(family[kind] for kind in _BASE_KINDS if kind in family)


def underivable(entry: Entry, name: str, derivable: list[str]) -> Fault:
    """Returns the fault for a name under `autogen` that is not among the `derivable` ones."""
    if derivable:
        help = f"write `autogen: {', '.join(derivable)}`"
    else:
        help = "it derives a missing out= form of an operator that returns only tensors, and a missing functional form"
    return entry.fault("autogen", f"`autogen` cannot derive '{name}' from '{entry.name}'", help)


def _needs_no_derived_forms(functions: list[NativeFunction]) -> bool:
    """True if functionalization never sees the operation. ATen derives forms only for functionalization's sake."""
    if all(f.decomposes and "core" not in f.tags for f in functions):
        return True
    return all(f.manual_cpp_binding for f in functions) or any(is_view(f) for f in functions)


def _missing_forms(base: FunctionSchema, family: Family) -> Iterator[FunctionSchema]:
    """Yields the out= and functional forms that the family lacks, or nothing if it can have no out= form."""
    if SchemaKind.out not in family:
        out = out_form(base)
        if out is None:
            return
        yield out
    if SchemaKind.functional not in family and not base.out:
        yield functional_form(base)


def out_form(base: FunctionSchema) -> FunctionSchema | None:
    """Returns the out= form of a schema, or None if it returns anything but tensors and lists of tensors.

    `foo(Tensor self) -> Tensor` gives `foo.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)`.
    """
    if base.name.inplace:
        return _out_form_of_inplace(base)
    if base.returns and all(r.type.text in ("Tensor", "Tensor[]") for r in base.returns):
        return _out_form_of_returns(base)
    return None


def inplace_form(base: FunctionSchema) -> FunctionSchema | None:
    """Returns the in-place form, or None unless the first argument is `Tensor self` and the one result a new tensor.

    `foo(Tensor self) -> Tensor` gives `foo_(Tensor(a!) self) -> Tensor(a!)`.
    """
    if base.mutations or base.tensor_options or base.name.name != base.name.root:
        return None
    if not base.positional or base.positional[0] != Argument("self", TENSOR):
        return None
    if len(base.returns) != 1 or base.returns[0].type != TENSOR or base.returns[0].annotation:
        return None
    written = Annotation(("a",), is_write=True)
    positional = (Argument("self", TENSOR, None, written), *base.positional[1:])
    name = OperatorName.parse(f"{base.name.name}_.{base.name.overload_name}")
    return FunctionSchema(name, positional, base.keyword_only, (), (Return(None, TENSOR, written),))


def _out_name(base: FunctionSchema) -> OperatorName:
    """Returns `add.out` for `add`, and `add.Tensor_out` for `add.Tensor`."""
    overload = f"{base.name.overload_name}_out" if base.name.overload_name else "out"
    return OperatorName.parse(f"{base.name.plain_name}.{overload}")


def _unannotated(argument: Argument) -> Argument:
    return (
        argument._replace(annotation=None, spelled_type="")
        if argument.annotation or argument.spelled_type
        else argument
    )


def _out_form_of_inplace(base: FunctionSchema) -> FunctionSchema:
    """Returns the form that reads `self`, and writes `out` in its place."""
    positional = []
    out = []
    for argument in base.positional:
        if argument.name == "self":
            positional.append(_unannotated(argument))
            out.append(Argument("out", argument.type, None, argument.annotation))
        else:
            positional.append(argument)
    return FunctionSchema(_out_name(base), tuple(positional), base.keyword_only, tuple(out), base.returns)


def _out_form_of_returns(base: FunctionSchema) -> FunctionSchema:
    """Returns the form that has an out argument for each return."""
    used_aliases = base.alias_names
    free_aliases = [letter for letter in ALIAS_LETTERS if letter not in used_aliases]

    out = []
    for index, (result, alias) in enumerate(zip(base.returns, free_aliases, strict=False)):
        name = "out" if len(base.returns) == 1 else f"out{index}"
        out.append(Argument(name, result.type, None, Annotation((alias,), is_write=True)))
    # Lists cannot be returned by reference, so a form that fills one returns nothing.
    returns = []
    if all(a.type == TENSOR for a in out):
        returns = [Return(None, TENSOR, a.annotation) for a in out]
    keyword_only = [a for a in base.keyword_only if a not in base.tensor_options]
    return FunctionSchema(_out_name(base), base.positional, tuple(keyword_only), tuple(out), tuple(returns))


def functional_form(base: FunctionSchema) -> FunctionSchema:
    """Returns the form that writes nothing, and returns the new value of each argument that `base` writes."""
    name = base.name.plain_name
    if not base.name.inplace:
        # The mutable form already has the plain name, and C++ cannot overload on what is written.
        name += FUNCTIONAL_SUFFIX
    positional = [_unannotated(a) for a in base.positional]
    keyword_only = [_unannotated(a) for a in base.keyword_only]
    if base.is_conventional:
        returns = [] if base.returns_nothing else [Return(r.name, r.type) for r in base.returns]
        written = base.unreturned_mutations
    else:
        returns = [Return(r.name, r.type) for r in base.new_results]
        written = base.mutations
    returns += [Return(f"{a.schema_name}_out", a.type) for a in written]
    full_name = OperatorName.parse(f"{name}.{base.name.overload_name}")
    return FunctionSchema(full_name, tuple(positional), tuple(keyword_only), (), tuple(returns))


def derived_entry(base: Entry, func: FunctionSchema, known_tags: Collection[str], key: str = EXPLICIT) -> Entry:
    """Returns the entry of a derived form, with a generated kernel under the dispatch key `key`.

    It inherits from `base` only what is named here. Every other key has its default.
    """
    source = base.function
    if len({a.name for a in func.arguments}) < len(func.arguments):
        raise base.fault("autogen", f"'{func.name}' would have two arguments of one name", "rename the input `out`")
    tags = [tag for tag in _INHERITED_TAGS if tag in source.tags]
    tags.append("generated")
    if func.out:
        tags.append("out")
    values = {
        "namespace": source.namespace,
        "func": func,
        "tags": tuple(sorted([tag for tag in tags if tag in known_tags])),
        "device_check": False,
        "device_guard": False,
        "use_const_ref_for_mutable_tensors": source.use_const_ref_for_mutable_tensors,
        "dispatch_keys": (key,),
        "abstract": source.abstract,
        "generated": True,
        "location": source.location,
    }
    kernel = BackendMetadata(derived_kernel_name(func), f"{source.cpp_namespace}::native")
    return Entry(NativeFunction.with_fields(values), {key: kernel}, base.fields)


def derived_kernel_name(func: FunctionSchema) -> str:
    """Returns the name of a derived form's generated kernel."""
    name = func.name.identifier if func.out else func.name.cpp_name
    return f"{name}_symint" if func.has_symint else name

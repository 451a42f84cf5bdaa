"""Finds the entries that are forms of one operation: functional, in-place, out= and mutable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from torchgen_lib.load.entry import Entry
from torchgen_lib.load.yaml.node import Fault
from torchgen_lib.model.aten_exceptions import DEFAULTS_FOR_GROUPING
from torchgen_lib.model.operator import Forms, NativeFunction, NativeFunctionsGroup
from torchgen_lib.model.schema import Argument, SchemaKind
from torchgen_lib.support.diagnostics import did_you_mean

Family = dict[SchemaKind, Entry]
"""The forms of one operation, by their kind."""
# The name, type and default of each argument.
_Parameters = tuple[tuple[str, str, "str | None"], ...]


class Signature(NamedTuple):
    """What all forms of one operation have in common: the schema of its functional form, without annotations."""

    namespace: str
    name: str
    positional: _Parameters
    keyword_only: _Parameters
    returns: tuple[str, ...]
    apart: str = ""
    """The name of a library's operator that is no form of any other, although the rest of the signature may agree."""


@cache
def signature_of(f: NativeFunction) -> Signature:
    """Returns the operator's signature. Two operators are forms of one operation if their signatures are equal."""
    func = f.func
    positional = _parameters(func.positional)
    if defaults := DEFAULTS_FOR_GROUPING.get((f.namespace, func.name.name, func.name.overload_name)):
        positional = tuple([(name, type, defaults.get(name, default)) for name, type, default in positional])
    keyword_only = func.keyword_only
    if func.tensor_options:  # The out= form of a factory takes dtype, layout and device from its out argument.
        keyword_only = tuple([a for a in keyword_only if a not in func.tensor_options])
    returns = [r.type.text for r in func.returns]
    if func.mutations:
        returns += [a.type.text for a in func.unreturned_mutations]
    return Signature(f.namespace, func.name.plain_name, positional, _parameters(keyword_only), tuple(returns))


@cache
def _parameters(arguments: tuple[Argument, ...]) -> _Parameters:
    return tuple([(a.name, a.type.text, a.default) for a in arguments])


def find_families(entries: Iterable[Entry], report: Callable[[Fault], None]) -> dict[Signature, Family]:
    """Sorts the entries into families, and reports two forms of the same kind in one family."""
    families: dict[Signature, Family] = {}
    for entry in entries:
        family = families.setdefault(signature_of(entry.function), {})
        first = family.setdefault(entry.function.func.kind, entry)
        if first is not entry:
            message = f"'{entry.name}' has the same arguments and returns as '{first.name}'"
            report(entry.fault("func", message, f"that is at {first.function.location}"))
    return families


def group_of(forms: Forms) -> NativeFunctionsGroup | None:
    """Returns the family as a group, or None if it lacks the functional or the out= form."""
    if SchemaKind.functional not in forms or SchemaKind.out not in forms:
        return None
    inplace, mutable = forms.get(SchemaKind.inplace), forms.get(SchemaKind.mutable)
    return NativeFunctionsGroup(forms[SchemaKind.functional], forms[SchemaKind.out], inplace, mutable)


def structured_family_faults(family: Family, declared: Sequence[Entry]) -> Iterator[Fault]:
    """Yields a fault for each form whose `structured_delegate` is wrong or missing.

    If the out= form is structured, every other form must delegate to it. Otherwise no form may delegate.

    `declared` has every entry of the file.
    """
    out = family.get(SchemaKind.out)
    structured = out if out and out.function.structured else None
    for entry in family.values():
        delegate = entry.function.structured_delegate
        if delegate is not None:
            if structured is None or delegate != structured.name:
                yield _wrong_delegate(entry, delegate, declared)
        elif structured and entry is not structured:
            message = f"'{entry.name}' is a form of the structured operator '{structured.name}'"
            yield entry.fault("func", message, f"add `structured_delegate: {structured.name}`")
    if structured and SchemaKind.functional not in family:
        help = "declare one with the same inputs and defaults, and `structured_delegate`"
        yield structured.fault("structured", f"'{structured.name}' has no functional form", help)


def _wrong_delegate(entry: Entry, delegate: str, declared: Sequence[Entry]) -> Fault:
    key = "structured_delegate"
    namespace = entry.function.namespace
    target = next(
        (other for other in declared if other.function.namespace == namespace and other.name == delegate), None
    )
    if target is None:
        structured = [other.name for other in declared if other.function.structured]
        return entry.fault(key, f"no operator is named '{delegate}'", did_you_mean(delegate, structured))
    if not target.function.structured:
        help = f"add `structured: True` at {target.function.location}"
        return entry.fault(key, f"'{delegate}' is not structured", help)
    help = f"the names, inputs, defaults and number of results must agree with {target.function.location}"
    return entry.fault(key, f"'{delegate}' is not the out= form of '{entry.name}'", help)

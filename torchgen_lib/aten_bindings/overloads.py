"""Turns the operators of one Python namespace into its functions, each with its signatures in order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from graphlib import TopologicalSorter
from typing import NamedTuple

from torchgen_lib.aten_bindings.layout import Namespace
from torchgen_lib.aten_bindings.model import Binding, Call, Deprecated, Overload, namespaces_of
from torchgen_lib.aten_bindings.signatures import (
    FACTORY_OPTIONS,
    out_parameter_text,
    parameters_text,
    python_parameters,
)
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument, FunctionSchema
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.diagnostics import Diagnostic, Location

_Types = tuple[str, ...]

# The parser also accepts a value of the first type for a parameter of the second, such as a 0-d tensor for a `Scalar`.
# So a signature with the first type has to be tried first, or it would never be reached.
_TRIED_BEFORE = frozenset(
    (
        ("Tensor", "Scalar"),
        ("Tensor?", "Scalar?"),
        ("Tensor", "int"),
        ("Tensor", "SymInt"),
        ("int", "int[]"),
        ("int?", "int[]"),
        ("int[]", "SymInt[]"),
    )
)


class _Form(NamedTuple):
    """An operator or a deprecated entry, before a form without `out` and one with it become one signature."""

    schema: FunctionSchema
    call: Call
    parameters: Sequence[Argument]
    positional: str
    """The text of the positional parameters."""
    keyword_only: str
    is_deprecated: bool
    location: Location | None


class BindingFinder:
    """Finds the bindings of one namespace. What Python could not tell apart or call is added to `faults`."""

    def __init__(self, namespace: Namespace, version: TorchVersion) -> None:
        self._namespace = namespace
        self._string_type = version.string_type
        self.faults: list[Diagnostic] = []

    def find(self, functions: Iterable[NativeFunction], deprecated: Iterable[Deprecated]) -> list[Binding]:
        """Returns the namespace's bindings, sorted by name. It skips the `deprecated` entries of other namespaces."""
        forms: dict[str, list[_Form]] = {}
        for f in functions:
            call = Call(f, [a.name for a in f.func.inputs])
            forms.setdefault(f.func.name.name, []).append(self._form(f.func, call, False, f.location))
        for entry in deprecated:
            if self._namespace in namespaces_of(entry.call.function):
                form = self._form(entry.schema, entry.call, True, entry.location)
                forms.setdefault(entry.schema.name.name, []).append(form)

        bindings = []
        for name in sorted(forms):
            if overloads := self._overloads(forms[name]):
                needs_parser = len(overloads) > 1 or not overloads[0].signature.endswith("()")
                bindings.append(Binding(name, _in_trying_order(overloads), needs_parser))
        return bindings

    def _form(self, schema: FunctionSchema, call: Call, is_deprecated: bool, location: Location | None) -> _Form:
        positional, keyword_only = python_parameters(schema, self._namespace.is_tensor)
        texts = parameters_text(positional, self._string_type), parameters_text(keyword_only, self._string_type)
        return _Form(schema, call, positional + keyword_only, *texts, is_deprecated, location)

    def _overloads(self, forms: Sequence[_Form]) -> list[Overload]:
        """Returns a signature for each form that has no out arguments, joined with the out= form that matches it."""
        plain_forms: dict[tuple[str, str, bool], _Form] = {}
        out_forms: dict[tuple[str, str, bool], _Form] = {}
        for form in forms:
            same_kind = out_forms if form.schema.out else plain_forms
            first = same_kind.setdefault((form.positional, form.keyword_only, form.is_deprecated), form)
            if first is not form:
                message = f"'{form.schema.name}' has the same Python signature as an earlier entry"
                self._report(form, message, f"that is at {first.location}")
        for key, form in out_forms.items():
            if key not in plain_forms:
                message = f"Python cannot call '{form.schema.name}': no form without out arguments has the same inputs"
                self._report(form, message, "their names, types and defaults must all be equal")
        return [self._overload(form, out_forms.get(key)) for key, form in plain_forms.items()]

    def _overload(self, plain: _Form, out: _Form | None) -> Overload:
        keywords = [plain.keyword_only] if plain.keyword_only else []
        if out:
            keywords.append(out_parameter_text(out.schema.out, self._string_type))
        if plain.schema.tensor_options:
            keywords.append(parameters_text(FACTORY_OPTIONS, self._string_type))
        parts = [plain.positional] if plain.positional else []
        if keywords:
            parts += ["*", *keywords]
        signature = f"{plain.schema.name.name}({', '.join(parts)})"
        if plain.is_deprecated:
            signature += "|deprecated"
        return Overload(signature, plain.parameters, plain.call, out.call if out else None)

    def _report(self, form: _Form, message: str, help: str) -> None:
        self.faults.append(Diagnostic(form.location or Location("<generated>"), message, help))


def _in_trying_order(overloads: list[Overload]) -> list[Overload]:
    """Returns the signatures in the order of their text, but each after those that it would hide."""
    if len(overloads) == 1:
        return overloads
    overloads.sort(key=lambda overload: overload.signature)
    numbers = range(len(overloads))
    hidden = _hidden_by_each(tuple(map(_parameter_types, overloads)))
    if not any(hidden):
        return overloads
    # The sorter keeps the order in which it first sees the nodes, so all are added before any edge.
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(numbers, ()))
    for later in numbers:
        sorter.add(later, *hidden[later])
    return [overloads[number] for number in sorter.static_order()]


@cache
def _hidden_by_each(signatures: tuple[_Types, ...]) -> list[list[int]]:
    """Returns, for each signature, the numbers of those that it would hide."""
    hidden = []
    for wide in signatures:
        hidden.append([number for number, narrow in enumerate(signatures) if _would_hide(wide, narrow)])
    return hidden


def _parameter_types(overload: Overload) -> _Types:
    options = FACTORY_OPTIONS if overload.plain.function.func.tensor_options else ()
    return tuple([a.type.text for a in (*overload.parameters, *options)])


def _would_hide(wide: _Types, narrow: _Types) -> bool:
    """True if a signature with the `wide` types also accepts the calls that are meant for the `narrow` ones."""
    if len(wide) != len(narrow) or wide == narrow:
        return False
    for wide_type, narrow_type in zip(wide, narrow, strict=True):
        # An empty list of any type is a list of tensors too.
        takes_any_list = wide_type == "Tensor[]" and "[]" in narrow_type
        if wide_type != narrow_type and not takes_any_list and (narrow_type, wide_type) not in _TRIED_BEFORE:
            return False
    return True

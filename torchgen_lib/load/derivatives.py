"""Reads a derivatives file, and finds the operator of each entry. `formulas.py` reads the entry's formulas."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable

from torchgen_lib.load.formula_keys import key_of_input, read_gradients
from torchgen_lib.load.schema_checks import parse_at
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.layouts import entries_of
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_mapping, as_text, as_word
from torchgen_lib.model.aten_exceptions import CONSTANT
from torchgen_lib.model.derivative import (
    AUTOGRAD,
    DifferentiabilityInfo,
    has_own_autograd_kernel,
    is_builtin,
    takes_formulas,
)
from torchgen_lib.model.dispatch import AUTOGRAD_DISPATCH_KEYS
from torchgen_lib.model.operator import Forms, NativeFunction
from torchgen_lib.model.schema import SchemaKind
from torchgen_lib.support.diagnostics import Location, did_you_mean

_DEFAULT = "Default"
_SECTIONS = (_DEFAULT, *[key for key in AUTOGRAD_DISPATCH_KEYS if key != AUTOGRAD])
_SCHEMA_WORD = re.compile(r"\w+|\S")


class DerivativesReader:
    """Collects the entries of one or more files in `infos`. Faults go to each file's document.

    With `only_gradients`, an entry has just what decides the members of its node, which is far quicker to read.
    """

    def __init__(self, families: Iterable[Forms], only_gradients: bool = False) -> None:
        self._only_gradients = only_gradients
        self.infos: dict[NativeFunction, list[DifferentiabilityInfo]] = {}
        self._forms: dict[NativeFunction, Forms] = {}
        self._by_name: dict[str, NativeFunction] = {}
        for forms in families:
            for f in forms.values():
                self._forms[f] = forms
                name = str(f.func.name)
                self._by_name[name] = self._by_name[f"{f.namespace}::{name}"] = f
        self._places: dict[NativeFunction, Location] = {}

    def read(self, document: Document) -> None:
        """Adds every entry of a file to `infos`."""
        for node in entries_of(document, "derivatives", "name"):
            self.read_entry(node, document)

    def read_entry(self, node: Node, document: Document) -> None:
        """Adds one entry to `infos`, or reports its faults."""
        try:
            self._read_entry(node, document)
        except Fault as fault:
            document.report(fault)

    def _read_entry(self, node: Node, document: Document) -> None:
        fields = dict(as_mapping(node, "an entry that starts with `- name:`"))
        if "name" not in fields:
            advice = "write `name` for `func`" if "func" in fields else None
            raise Fault(node, "this entry has no 'name'", advice)
        name = fields.pop("name")
        f = self._operator(name)
        if f in self._places:
            raise Fault(name, f"'{f.func.name}' has two entries", f"the first is at {self._places[f]}")
        self._places[f] = document.location(name)
        sections = _lines_by_key(f, fields).items()
        if self._only_gradients:
            infos = [read_gradients(f, key, lines) for key, lines in sections]
        else:
            from torchgen_lib.load.formulas import read_formulas  # The bindings need none of its many modules.

            infos = [read_formulas(f, key, lines, self._linear_form(f), document) for key, lines in sections]
        has_gradients = any(info.gradients for info in infos)
        # An operator that decomposes cannot have an entry. ATen's file has some with no gradients, which do no harm.
        if not takes_formulas(f) and (has_gradients or not is_builtin(f)):
            help = "remove this entry, or give it a CompositeExplicitAutograd kernel under `dispatch`"
            raise Fault(name, f"'{f.func.name}' gets its derivative from the operators that its kernel calls", help)
        if is_builtin(f) and f.root_name in CONSTANT and has_gradients:
            help = "remove the formulas, or the operator from CONSTANT in torchgen_lib/model/aten_exceptions.py"
            raise Fault(name, f"no result of '{f.func.name}' requires a gradient, so no formula would run", help)
        for info in infos:
            if has_own_autograd_kernel(f, info.key):
                message = f"'{f.func.name}' has a kernel of its own for {info.key}, so this entry would not be used"
                raise Fault(name, message, f"remove the entry, or `{info.key}` from `dispatch` at {f.location}")
        self.infos[f] = infos

    def _linear_form(self, f: NativeFunction) -> NativeFunction | None:
        """Returns the form that `auto_linear` calls, or None if there is none."""
        if is_builtin(f):
            return f  # The formula of a built-in in-place form writes the tangent itself.
        functional = self._forms[f].get(SchemaKind.functional)
        if functional is None or functional.func.mutations:
            return None
        return functional

    def _operator(self, node: Node) -> NativeFunction:
        """Returns the operator that a name or a schema stands for. Raises a `Fault` if it cannot have an entry."""
        text = as_text(node).strip()
        name = _without_spaces(text.partition("(")[0])
        f = self._by_name.get(name)
        if f is None:
            raise Fault(node, f"no operator is named '{name}'", self._suggestion(name, text), 0, len(name))
        may_differ = "(" in text and text != f.func.text
        if may_differ and dataclasses.replace(parse_at(node), namespace=None).text != f.func.text:
            raise _other_schema(node, f)
        if f.func.out:
            raise Fault(node, f"'{name}' is an out= form, which has no derivative", "name the functional form")
        if f.manual_kernel_registration:
            raise Fault(node, f"'{name}' has `manual_kernel_registration`, so no kernel is generated for it")
        return f

    def _suggestion(self, name: str, text: str) -> str | None:
        """Returns advice for an unknown name. It prefers an overload whose arguments and returns are those written."""
        plain_name = name.partition(".")[0]
        overloads = [f.func for f in self._forms if f.func.name.name == plain_name and not f.func.out]
        if not overloads:
            return did_you_mean(name, self._by_name)
        signature = _without_spaces(_after_name(text))
        matching = [func for func in overloads if _without_spaces(_after_name(str(func))) == signature]
        return did_you_mean(name, [str(func.name) for func in matching or overloads], cutoff=0)


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _after_name(schema: str) -> str:
    """Returns what follows the schema's opening parenthesis."""
    return schema.partition("(")[2]


def _other_schema(node: Node, f: NativeFunction) -> Fault:
    """Returns the fault for a schema that is not the operator's. It points at the first word that differs."""
    expected_words = _SCHEMA_WORD.findall(_after_name(str(f.func)))
    text = as_text(node)
    words = list(_SCHEMA_WORD.finditer(text, text.index("(") + 1))
    culprit = words[-1]
    for word, expected in zip(words, expected_words, strict=False):
        if word.group() != expected:
            culprit = word
            break
    message = f"this is not the schema of '{f.func.name}'"
    return Fault(node, message, f"{f.location} has: {f.func}", culprit.start(), len(culprit.group()))


def _lines_by_key(f: NativeFunction, fields: dict[str, Node]) -> dict[str, dict[str, Node]]:
    """Returns the entry's lines for each autograd dispatch key. Without `dispatch`, all are for `Autograd`."""
    if "dispatch" not in fields:
        return {AUTOGRAD: fields}
    if isinstance(fields["dispatch"].value, str) and "dispatch" in [a.name for a in f.func.tensor_holders]:
        help = f"for the gradient of the argument, write `{key_of_input(f, 'dispatch')}`"
        raise Fault(key_of(fields["dispatch"]), "`dispatch` has the formulas for each device", help)
    sections = as_mapping(fields["dispatch"], f"sections such as `{_DEFAULT}:`, each with formulas under it")
    shared = {key: node for key, node in fields.items() if key != "dispatch"}
    for key, node in shared.items():
        if key != "output_differentiability":
            raise Fault(key_of(node), f"'{key}' stands beside `dispatch`", f"move it under `{_DEFAULT}`")
    by_key = {}
    for section in sections.values():
        word = as_word(key_of(section))
        if AUTOGRAD + word.text in _SECTIONS:
            raise word.fault(f"unknown autograd key '{word.text}'", f"did you mean '{AUTOGRAD}{word.text}'?")
        key = word.among(_SECTIONS, "autograd key")
        if key == _DEFAULT:
            key = AUTOGRAD
        by_key[key] = {**shared, **as_mapping(section, "formulas, indented under it")}
    return by_key

"""Reads a file in the dialect of `derivatives.yaml`."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable

from torchgen_lib.load.formulas import read_formulas
from torchgen_lib.load.schema_checks import parse_at
from torchgen_lib.load.yaml.document import Document, Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_mapping, as_text, as_word, entries_of
from torchgen_lib.model.aten_exceptions import CONSTANT
from torchgen_lib.model.derivative import AUTOGRAD, AUTOGRAD_KEYS, DifferentiabilityInfo, is_builtin, takes_formulas
from torchgen_lib.model.operator import Forms, NativeFunction
from torchgen_lib.model.schema import SchemaKind
from torchgen_lib.support.diagnostics import Location, did_you_mean

_DEFAULT = "Default"
_SCHEMA_WORD = re.compile(r"\w+|\S")


class DerivativesReader:
    """Collects the entries of one or more files in `infos`. Faults go to each file's document."""

    def __init__(self, families: Iterable[Forms]) -> None:
        self.infos: dict[NativeFunction, list[DifferentiabilityInfo]] = {}
        self._forms = {f: forms for forms in families for f in forms.values()}
        self._by_name = {name: f for f in self._forms for name in (str(f.func.name), f.qualified_name)}
        self._places: dict[NativeFunction, Location] = {}

    def read(self, document: Document) -> None:
        for node in entries_of(document, "a list of derivatives, each starting with `- name:`"):
            self.read_entry(node, document)

    def read_entry(self, node: Node, document: Document) -> None:
        document.attempt(lambda entry: self._read_entry(entry, document), node, None)

    def _read_entry(self, node: Node, document: Document) -> None:
        fields = dict(as_mapping(node, "an entry that starts with `- name:`"))
        if "name" not in fields:
            raise Fault(node, "this entry has no 'name'", "write `name` for `func`" if "func" in fields else None)
        name = fields.pop("name")
        f = self._operator(name)
        if f in self._places:
            raise Fault(name, f"'{f.func.name}' has two entries", f"the first is at {self._places[f]}")
        self._places[f] = document.location(name)
        linear = self._linear_form(f)
        infos = [read_formulas(f, key, lines, linear, document) for key, lines in _by_key(fields).items()]
        # ATen's file marks some such operators as having no gradient, to no effect.
        if not takes_formulas(f) and (not is_builtin(f) or any(info.gradients for info in infos)):
            help = "remove this entry, or give it a CompositeExplicitAutograd kernel under `dispatch`"
            raise Fault(name, f"'{f.func.name}' gets its derivative from the operators that its kernel calls", help)
        if is_builtin(f) and f.root_name in CONSTANT and any(info.gradients for info in infos):
            help = "remove the formulas, or the operator from CONSTANT in torchgen_lib/model/aten_exceptions.py"
            raise Fault(name, f"no result of '{f.func.name}' requires a gradient, so no formula would run", help)
        self.infos[f] = infos

    def _linear_form(self, f: NativeFunction) -> NativeFunction | None:
        if is_builtin(f):
            return f  # The formula of a built-in in-place form writes the tangent itself.
        functional = self._forms[f].get(SchemaKind.functional)
        return None if functional is None or functional.func.mutations else functional

    def _operator(self, node: Node) -> NativeFunction:
        text = as_text(node).strip()
        name = "".join(text.partition("(")[0].split())
        f = self._by_name.get(name)
        if f is None:
            raise Fault(node, f"no operator is named '{name}'", self._suggestion(name, text), 0, len(name))
        if "(" in text and dataclasses.replace(parse_at(node), namespace=None) != f.func:
            raise _other_schema(node, f)
        if f.func.out:
            raise Fault(node, f"'{name}' is an out= form, which has no derivative", "name the functional form")
        if f.manual_kernel_registration:
            raise Fault(node, f"'{name}' has `manual_kernel_registration`, so no kernel is generated for it")
        return f

    def _suggestion(self, name: str, text: str) -> str | None:
        """Where only the overload is wrong or missing, the one with this schema is meant."""
        overloads = [f.func for f in self._forms if f.func.name.name == name.partition(".")[0] and not f.func.out]
        signature = "".join(text.partition("(")[2].split())
        same = [func for func in overloads if "".join(str(func).partition("(")[2].split()) == signature]
        names = [str(func.name) for func in same or overloads]
        return did_you_mean(name, names, cutoff=0) if names else did_you_mean(name, self._by_name)


def _other_schema(node: Node, f: NativeFunction) -> Fault:
    """Points at the first word that differs."""
    expected = _SCHEMA_WORD.findall(str(f.func).partition("(")[2])
    text = as_text(node)
    words = list(_SCHEMA_WORD.finditer(text, text.index("(") + 1))
    word = next((word for word, other in zip(words, expected, strict=False) if word[0] != other), words[-1])
    message = f"this is not the schema of '{f.func.name}'"
    return Fault(node, message, f"{f.location} has: {f.func}", word.start(), len(word[0]))


def _by_key(fields: dict[str, Node]) -> dict[str, dict[str, Node]]:
    if "dispatch" not in fields:
        return {AUTOGRAD: fields}
    sections = as_mapping(fields.pop("dispatch"), f"sections such as `{_DEFAULT}:`, each with formulas under it")
    for key, node in fields.items():
        if key != "output_differentiability":
            raise Fault(key_of(node), f"'{key}' stands beside `dispatch`", f"move it under `{_DEFAULT}`")
    by_key = {}
    for section in sections.values():
        key = as_word(key_of(section)).among((_DEFAULT, *AUTOGRAD_KEYS), "autograd key")
        by_key[AUTOGRAD if key == _DEFAULT else key] = {**fields, **as_mapping(section, "formulas, indented under it")}
    return by_key

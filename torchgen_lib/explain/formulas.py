"""Finds the derivative formulas that serve an operator, as they are written."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.aten_autograd.load import assign_derivatives
from torchgen_lib.aten_autograd.model import AtenDerivatives, formula_root
from torchgen_lib.explain.report import ANY_KEY, Formula, Overload
from torchgen_lib.load.derivatives import DerivativesReader
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import Node
from torchgen_lib.model.operator import NativeFunction, OperatorSet


class _Entry(NamedTuple):
    """One entry of a derivatives file."""

    node: Node
    lines: Mapping[str, Node]
    """The entry's lines by their keys, which is `node.value`."""
    document: Document


class DerivativeEntries:
    """The entries of some derivatives files. They are shown as text, so an entry with a fault is shown too."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._by_name: dict[str, _Entry] = {}
        for path in paths:
            document = Document(path)
            if not isinstance(document.root.value, list):
                continue
            for node in document.root.value:
                if isinstance(node.value, dict) and "name" in node.value:
                    schema = str(node.value["name"].value)
                    self._by_name[_name_in(schema)] = _Entry(node, node.value, document)

    def with_formulas(self, overload: Overload, f: NativeFunction, origin: NativeFunction) -> Overload:
        """Returns the report on `f` with the formulas of the entry for `origin`. An out= form has no derivative."""
        entry = self._by_name.get(str(origin.func.name))
        if entry is None or f.func.out:
            return overload
        formulas = _formulas(entry.lines, ANY_KEY, entry.document)
        return overload._replace(formulas=formulas, formulas_of=origin.qualified_name)

    def with_formulas_and_nodes(
        self, overloads: Mapping[NativeFunction, Overload], aten: OperatorSet
    ) -> list[Overload]:
        """Returns the reports on some of ATen's overloads, each with its formulas and the names of its nodes."""
        derivatives = self._read_related(overloads, aten)
        reports = []
        for f, overload in overloads.items():
            own = () if f.func.out else derivatives.by_function.get(f, ())
            owner = own[0].info.function if own else f
            # A view copy's or a foreach operator's entry is derived and in no file, so show the entry that it comes
            # from.
            origin = derivatives.origins.get(owner, owner)
            nodes = [derivative.node for derivative in own if derivative.node]
            reports.append(self.with_formulas(overload, f, origin)._replace(nodes=nodes))
        return reports

    def _read_related(self, functions: Iterable[NativeFunction], aten: OperatorSet) -> AtenDerivatives:
        """Reads only the entries that can serve these operators or change their nodes' numbers, which is quicker."""
        stems = {_node_stem(f) for f in functions}
        related = {str(f.func.name): f for f in aten.native_functions if _node_stem(f) in stems}
        families = []
        for forms in aten.families:
            any_form = next(iter(forms.values()))
            if _node_stem(any_form) in stems:
                families.append(forms)
        reader = DerivativesReader(families)
        for name, entry in self._by_name.items():
            if name in related:
                reader.read_entry(entry.node, entry.document)
        return assign_derivatives(reader.infos, list(related.values()), aten.view_groups)


def _name_in(schema: str) -> str:
    """Returns `add.Tensor` for `aten::add.Tensor(Tensor self, ...)`. The rest of the schema need not be valid."""
    qualified_name = schema.partition("(")[0].strip()
    return qualified_name.rpartition("::")[2]


def _node_stem(f: NativeFunction) -> str:
    """Returns a name that is the same for all operators that may share a formula, or whose nodes may share a name."""
    return formula_root(f).replace("_", "").removesuffix("forward")


def _formulas(lines: Mapping[str, Node], key: str, document: Document) -> list[Formula]:
    """Returns every line of an entry but its name. A nested mapping has the lines for one dispatch key."""
    formulas = []
    for names, node in lines.items():
        if isinstance(node.value, dict):
            formulas += _formulas(node.value, names, document)
        elif names != "name":
            location = document.location(node)
            formulas.append(Formula(names, _on_one_line(node), key, f"{location.file}:{location.line}"))
    return formulas


def _on_one_line(node: Node) -> str:
    """Returns the text of a formula, or of a list such as `output_differentiability`."""
    if isinstance(node.value, list):
        text = f"[{', '.join(str(item.value) for item in node.value)}]"
    else:
        text = str(node.value or "")
    return " ".join(text.split())

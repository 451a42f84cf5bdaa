"""The derivative formulas that serve an operator, as they are written."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from torchgen_lib.aten_autograd.load import assign_derivatives
from torchgen_lib.aten_autograd.model import formula_root
from torchgen_lib.explain.report import Formula, Overload
from torchgen_lib.load.derivatives import DerivativesReader
from torchgen_lib.load.yaml.document import Document, Node
from torchgen_lib.model.operator import NativeFunction, OperatorSet


class Entries:
    """To be shown, a formula need not be understood, so one with a fault is shown too."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._by_name: dict[str, tuple[Node, Document]] = {}
        for document in map(Document, paths):
            for entry in document.root.value if isinstance(document.root.value, list) else ():
                if isinstance(entry.value, dict) and "name" in entry.value:
                    name = str(entry.value["name"].value).partition("(")[0].strip().rpartition("::")[2]
                    self._by_name[name] = entry, document

    def added_to(self, overload: Overload, f: NativeFunction, origin: NativeFunction) -> Overload:
        """With the formulas of `origin`. An out= form has no derivative."""
        if f.func.out or str(origin.func.name) not in self._by_name:
            return overload
        entry, document = self._by_name[str(origin.func.name)]
        formulas = list(_formulas(entry.value, "Default", document)) if isinstance(entry.value, dict) else []
        return overload._replace(formulas=formulas, formulas_of=origin.qualified_name)

    def added_in_aten(
        self, overloads: Mapping[NativeFunction, Overload], aten: OperatorSet
    ) -> dict[NativeFunction, Overload]:
        """To be quick, it reads only the entries that can serve these, or whose nodes are numbered with theirs."""
        stems = set(map(_stem, overloads))
        related = {str(f.func.name): f for f in aten.native_functions if _stem(f) in stems}
        reader = DerivativesReader(forms for forms in aten.families if _stem(next(iter(forms.values()))) in stems)
        for entry, document in (found for name, found in self._by_name.items() if name in related):
            reader.read_entry(entry, document)
        derivatives = assign_derivatives(reader.infos, list(related.values()), aten.view_groups)
        found = {}
        for f, overload in overloads.items():
            own = () if f.func.out else derivatives.by_function.get(f, ())
            entry_of = own[0].info.function if own else f
            overload = self.added_to(overload, f, derivatives.origins.get(entry_of, entry_of))
            found[f] = overload._replace(nodes=[derivative.node for derivative in own if derivative.node])
        return found


def _stem(f: NativeFunction) -> str:
    return formula_root(f).replace("_", "").removesuffix("forward")


def _formulas(lines: Mapping[str, Node], key: str, document: Document) -> Iterator[Formula]:
    for names, node in lines.items():
        if isinstance(node.value, dict):
            yield from _formulas(node.value, names, document)
        elif names != "name":
            text = (
                f"[{', '.join(str(item.value) for item in node.value)}]" if isinstance(node.value, list) else node.value
            )
            location = document.location(node)
            yield Formula(names, " ".join((text or "").split()), key, f"{location.file}:{location.line}")

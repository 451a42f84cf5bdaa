"""Reads ATen's `derivatives.yaml`, names its nodes, and finds the entry that serves each operator."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from torchgen_lib.load.derivatives import DerivativesReader
from torchgen_lib.load.families import signature_of
from torchgen_lib.load.foreach import ForeachFormulas
from torchgen_lib.load.yaml_nodes import Document
from torchgen_lib.model.aten_autograd import AtenDerivatives, Derivative, is_foreach
from torchgen_lib.model.derivative import AUTOGRAD, DifferentiabilityInfo, outputs_of
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsViewGroup, OperatorSet
from torchgen_lib.model.schema import SchemaKind

_Entries = dict[NativeFunction, list[Derivative]]


def parse_aten_derivatives(path: str, operators: OperatorSet) -> AtenDerivatives:
    """Raises `InputError` with every fault of the file."""
    document = Document(path)
    reader = DerivativesReader(operators.families)
    reader.read(document)
    document.raise_if_faulty()
    entries = _with_node_names({f: list(map(_in_running_order, infos)) for f, infos in reader.infos.items()})
    entries.update(_view_copies(entries, operators.view_groups))
    by_function = _matched(operators.native_functions, entries)
    foreach = ForeachFormulas(derivatives[0] for derivatives in entries.values())
    for f in sorted(filter(is_foreach, operators.native_functions), key=lambda f: f.func.kernel_name):
        if f not in by_function and (derivative := foreach.derivative_of(f)):
            by_function[f] = [derivative]
            entries.setdefault(derivative.info.function, [derivative])
    return AtenDerivatives([d for derivatives in entries.values() for d in derivatives if d.node], by_function)


def _in_running_order(info: DifferentiabilityInfo) -> DifferentiabilityInfo:
    """PyTorch runs formulas in the order of their keys. That shows in the last bits of a second gradient."""
    outputs = outputs_of(info.function)
    return info._replace(
        gradients=tuple(sorted(info.gradients, key=lambda gradient: gradient.inputs)),
        tangents=tuple(sorted(info.tangents, key=lambda tangent: [outputs[i].names[0] for i in tangent.outputs])),
    )


def _with_node_names(infos: Mapping[NativeFunction, Sequence[DifferentiabilityInfo]]) -> _Entries:
    """Users see these in `grad_fn`. The nodes of one name are numbered in the order of the file."""
    earlier: Counter[str] = Counter()

    def node_name(info: DifferentiabilityInfo) -> str:
        words = info.function.func.name.name.title().replace("_", "").removesuffix("Forward")
        stem = f"{words}Backward{info.key * (info.key != AUTOGRAD)}"
        earlier[stem] += 1
        return f"{stem}{earlier[stem] - 1}"

    return {f: [Derivative(i, node_name(i) if i.gradients else "") for i in each] for f, each in infos.items()}


def _view_copies(entries: _Entries, groups: Iterable[NativeFunctionsViewGroup]) -> _Entries:
    """The operator that copies has the formulas of its view."""
    copies = {group.view: group.view_copy for group in groups}
    return {
        copy: [Derivative(d.info._replace(function=copy), d.node and f"{d.node}_copy") for d in derivatives]
        for view, derivatives in entries.items()
        if (copy := copies.get(view)) and copy not in entries
    }


def _matched(functions: Iterable[NativeFunction], entries: _Entries) -> _Entries:
    """A form that writes takes the functional form's entry, and a derived functional form that of its origin."""
    by_operation = {(_operation(f), f.func.kind is SchemaKind.functional): entry for f, entry in entries.items()}
    matched = dict(entries)
    for f in functions:
        if f not in entries and not is_foreach(f) and not (f.generated and f.func.out):
            operation = _operation(f)
            entry = by_operation.get((operation, True)) or (f.generated and by_operation.get((operation, False)))
            if entry:
                matched[f] = entry
    return matched


def _operation(f: NativeFunction) -> Hashable:
    """Forms whose defaults differ have one derivative all the same."""
    signature = signature_of(f)
    return (
        signature.name,
        *[parameter[:2] for parameter in signature.positional + signature.keyword_only],
        signature.returns,
    )

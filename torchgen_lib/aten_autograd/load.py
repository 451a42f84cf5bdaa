"""Reads ATen's `derivatives.yaml`, names its nodes, and finds the entry that serves each operator."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from torchgen_lib.aten_autograd.foreach import ForeachFormulas, derivative_for_lists
from torchgen_lib.aten_autograd.model import AtenDerivatives, Derivative
from torchgen_lib.load.derivatives import DerivativesReader
from torchgen_lib.load.families import signature_of
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.model.derivative import AUTOGRAD, DifferentiabilityInfo, is_foreach, outputs_of
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsViewGroup, OperatorSet
from torchgen_lib.model.schema import SchemaKind

_Entries = dict[NativeFunction, list[Derivative]]


def parse_aten_derivatives(path: str, operators: OperatorSet) -> AtenDerivatives:
    """Raises `InputError` with every fault of the file."""
    document = Document(path)
    reader = DerivativesReader(operators.families)
    reader.read(document)
    document.raise_if_faulty()
    return assigned(reader.infos, operators.native_functions, operators.view_groups)


def assigned(
    infos: Mapping[NativeFunction, Sequence[DifferentiabilityInfo]],
    functions: Sequence[NativeFunction],
    view_groups: Iterable[NativeFunctionsViewGroup],
) -> AtenDerivatives:
    entries = _with_node_names({f: list(map(_in_running_order, each)) for f, each in infos.items()})
    copies = {group.view: group.view_copy for group in view_groups}
    origins = {copy: view for view in entries if (copy := copies.get(view)) and copy not in entries}
    entries.update({copy: [_of_copy(d, copy) for d in entries[view]] for copy, view in origins.items()})
    by_function = _matched(functions, entries)
    foreach = ForeachFormulas(derivatives[0] for derivatives in entries.values())
    for f in sorted(filter(is_foreach, functions), key=lambda f: f.func.kernel_name):
        if f not in by_function and (item := foreach.item_of(f)):
            by_function[f] = [derivative_for_lists(f, item)]
            entries.setdefault(by_function[f][0].info.function, by_function[f])
            origins[f] = item.info.function
    return AtenDerivatives([d for derivatives in entries.values() for d in derivatives if d.node], by_function, origins)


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


def _of_copy(view: Derivative, copy: NativeFunction) -> Derivative:
    """The operator that copies has the formulas of its view."""
    return Derivative(view.info._replace(function=copy), view.node and f"{view.node}_copy")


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

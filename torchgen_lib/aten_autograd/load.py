"""Reads ATen's `derivatives.yaml`, names its nodes, and finds the entry that serves each operator."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from torchgen_lib.aten_autograd.foreach import ItemDerivatives, foreach_derivative
from torchgen_lib.aten_autograd.model import AtenDerivatives, Derivative
from torchgen_lib.load.derivatives import DerivativesReader
from torchgen_lib.load.families import signature_of
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.model.derivative import AUTOGRAD, DifferentiabilityInfo, Tangent, is_foreach, outputs_of
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsViewGroup, OperatorSet
from torchgen_lib.model.schema import SchemaKind

_Entries = dict[NativeFunction, list[Derivative]]
"""The derivatives of each operator, one for each dispatch key."""


def parse_aten_derivatives(path: str, operators: OperatorSet) -> AtenDerivatives:
    """Returns the derivatives in this file, or raises `InputError` with every fault in it."""
    infos = _read(path, DerivativesReader(operators.families))
    return assign_derivatives(infos, operators.native_functions, operators.view_groups)


def parse_nodes(path: str, operators: OperatorSet) -> AtenDerivatives:
    """Returns only the nodes of the file's entries and of the views' copies, which is all that the bindings need.

    No formula is compiled into the bindings, so the faults in a formula's C++ are left for `parse_aten_derivatives`.
    """
    infos = _read(path, DerivativesReader(operators.families, only_gradients=True))
    entries, origins = _with_view_copies(infos, operators.view_groups)
    return AtenDerivatives(_nodes_of(entries), {}, origins)


def _read(path: str, reader: DerivativesReader) -> Mapping[NativeFunction, Sequence[DifferentiabilityInfo]]:
    document = Document(path)
    reader.read(document)
    document.raise_if_faulty()
    return reader.infos


def assign_derivatives(
    infos: Mapping[NativeFunction, Sequence[DifferentiabilityInfo]],
    functions: Sequence[NativeFunction],
    view_groups: Iterable[NativeFunctionsViewGroup],
) -> AtenDerivatives:
    """Names the node of each entry in `infos`, and returns the entries with the operators that each serves.

    The entry of `sin` also serves `sin_`, `sin.out` and `_foreach_sin`, and the entry of `t` also serves `t_copy`.
    """
    entries, origins = _with_view_copies(infos, view_groups)
    by_function = _shared_within_families(functions, entries)

    item_derivatives = ItemDerivatives(derivatives[0] for derivatives in entries.values())
    without_entry = [f for f in functions if is_foreach(f) and f not in by_function]
    for f in sorted(without_entry, key=lambda f: f.func.kernel_name):
        item = item_derivatives.find(f)
        if item is None:
            continue
        by_function[f] = [foreach_derivative(f, item)]
        origins[f] = item.info.function
        if not f.func.name.inplace:  # An in-place form has no node of its own.
            entries[f] = by_function[f]
    return AtenDerivatives(_nodes_of(entries), by_function, origins)


def _nodes_of(entries: _Entries) -> list[Derivative]:
    nodes = []
    for derivatives in entries.values():
        nodes += [derivative for derivative in derivatives if derivative.node]
    return nodes


def _with_view_copies(
    infos: Mapping[NativeFunction, Sequence[DifferentiabilityInfo]], view_groups: Iterable[NativeFunctionsViewGroup]
) -> tuple[_Entries, dict[NativeFunction, NativeFunction]]:
    """Returns the entries with those of the views' copies added, and the view from which each added one comes."""
    entries = _with_node_names(infos)
    origins: dict[NativeFunction, NativeFunction] = {}
    view_copies = {group.view: group.view_copy for group in view_groups}
    for view in infos:
        copy = view_copies.get(view)
        if copy is not None and copy not in infos:
            entries[copy] = [_view_copy_derivative(derivative, copy) for derivative in entries[view]]
            origins[copy] = view
    return entries, origins


def _with_node_names(infos: Mapping[NativeFunction, Sequence[DifferentiabilityInfo]]) -> _Entries:
    """Names the node of each entry that has a gradient formula. Users see the names in `grad_fn`.

    Nodes that would have one name are numbered in the order of the file: `AddBackward0`, `AddBackward1`.
    """
    uses: Counter[str] = Counter()
    entries: _Entries = {}
    for f, infos_by_key in infos.items():
        entries[f] = []
        for info in infos_by_key:
            node = ""
            if info.gradients:
                stem = _node_name_stem(info)
                node = f"{stem}{uses[stem]}"
                uses[stem] += 1
            entries[f].append(Derivative(_in_running_order(info), node))
    return entries


def _node_name_stem(info: DifferentiabilityInfo) -> str:
    """Returns a node's name without its number: `NllLossBackward` for `nll_loss_forward`."""
    operator = info.function.func.name.name.title().replace("_", "").removesuffix("Forward")
    key = "" if info.key == AUTOGRAD else info.key
    return f"{operator}Backward{key}"


def _in_running_order(info: DifferentiabilityInfo) -> DifferentiabilityInfo:
    """Returns the entry with its formulas sorted by the names of their inputs or outputs.

    PyTorch runs them in that order, and the order shows in the last bits of a second gradient.
    """

    def output_names(tangent: Tangent) -> list[str]:
        return [outputs_of(info.function)[position].names[0] for position in tangent.outputs]

    gradients = sorted(info.gradients, key=lambda gradient: gradient.inputs)
    tangents = sorted(info.tangents, key=output_names)
    return info._replace(gradients=tuple(gradients), tangents=tuple(tangents))


def _view_copy_derivative(of_view: Derivative, copy: NativeFunction) -> Derivative:
    """Returns the derivative of an operator such as `t_copy`: the formulas of its view, in a node of its own."""
    node = f"{of_view.node}_copy" if of_view.node else ""
    return Derivative(of_view.info._replace(function=copy), node)


def _shared_within_families(functions: Iterable[NativeFunction], entries: _Entries) -> _Entries:
    """Returns the entries by operator, adding each form that has no entry but can use that of another form.

    A form that writes uses the functional form's entry. A form that `autogen` made uses that of the form it was made
    from, unless it is an out= form.
    """
    of_functional_forms = {}
    of_writing_forms = {}
    for f, entry in entries.items():
        if f.func.kind is SchemaKind.functional:
            of_functional_forms[_family_key(f)] = entry
        else:
            of_writing_forms[_family_key(f)] = entry

    shared = dict(entries)
    for f in functions:
        if f in entries or is_foreach(f) or (f.generated and f.func.out):
            continue
        family = _family_key(f)
        if family in of_functional_forms:
            shared[f] = of_functional_forms[family]
        elif f.generated and family in of_writing_forms:
            shared[f] = of_writing_forms[family]
    return shared


def _family_key(f: NativeFunction) -> Hashable:
    """Returns a key that is equal for all forms of one operation. It leaves out their defaults, which may differ."""
    signature = signature_of(f)
    parameters = [(name, type) for name, type, _default in signature.positional + signature.keyword_only]
    return signature.name, tuple(parameters), signature.returns

"""Finds the nodes and kernels of a lazy backend that could not be generated, or would not compile."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from torchgen_lib.backend import user_code
from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema, device_sources, optional_operands_of
from torchgen_lib.backend.lazy.model import node_problems
from torchgen_lib.backend.model import Backend
from torchgen_lib.load.reserved import why_reserved
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import Diagnostic, Location

_NAMES_IN_EVERY_NODE = ("CanBeReused", "ClassOpKind", "Create", "Lower", "NodePtr", "ToString", "TsNode", "kNullValue")


def node_faults(nodes: Mapping[LazyIrSchema, Location], cpp_namespace: str, node_base: str) -> list[Diagnostic]:
    """Returns the faults of the nodes' classes. `nodes` has each node with the place of its entry."""
    faults = []
    place_by_name: dict[str, Location] = {}
    for schema, place in nodes.items():
        for problem in node_problems(schema.func):
            faults.append(Diagnostic(place, problem, "write this node by hand"))
        for problem in _name_problems(schema, node_base):
            faults.append(Diagnostic(place, problem, "rename it"))
        first = place_by_name.setdefault(schema.node_name, place)
        if first != place:
            faults.append(Diagnostic(place, f"two nodes would be named {schema.node_name}", f"the first is at {first}"))

    # Inside `my::torch`, the name `torch::lazy` would be looked up as `my::torch::lazy`.
    inner_namespaces = cpp_namespace.split("::")[1:]
    if nodes and "torch" in inner_namespaces:
        first = next(iter(nodes.values()))
        message = f"in {cpp_namespace}, a node cannot see ::torch"
        faults.append(Diagnostic(first, message, "give another `cpp_namespace`"))
    return faults


def _name_problems(schema: LazyIrSchema, node_base: str) -> list[str]:
    """Returns a message for each name, of the node or of an argument, that the node's class cannot have."""
    problems = []
    name = schema.node_name
    taken = {*_NAMES_IN_EVERY_NODE, node_base}
    is_macro = name.isupper() and why_reserved(name)
    if name in taken or not name.isidentifier() or is_macro:
        problems.append(f"a node's class cannot be named '{name}'")

    taken.add(name)
    taken.add(f"compute_shape_{schema.func.name.identifier}")
    taken.update(f"has_{operand.name}" for operand in optional_operands_of(schema))
    for argument in schema.filtered_args():
        if argument.name in taken:
            problems.append(f"'{argument.name}' cannot name an argument: the node's class uses that name")
    return problems


def kernel_faults(backend: Backend, schemas: Mapping[NativeFunction, LazyIrSchema]) -> list[Diagnostic]:
    """Returns a fault for each operator under `full_codegen` whose kernel cannot be generated."""
    faults = []
    help = "list it under `supported` and `ir_gen`, and write its kernel"
    for f, place in backend.full_codegen.items():
        if not device_sources(schemas[f]):
            faults.append(Diagnostic(place, f"'{f.func.name}' takes no tensor and no device", help))
        if f.func.unreturned_mutations:
            faults.append(Diagnostic(place, f"'{f.func.name}' writes a tensor that it does not return", help))
    return faults


def missing_shape_functions(needed: Mapping[str, Location], paths: Sequence[str]) -> list[Diagnostic]:
    """Returns a fault for each needed shape function that none of the headers declares.

    `needed` has each declaration with the place of the entry that needs it. A fault asks for it in the first header.
    """
    declared = user_code.shape_functions(user_code.read_code(paths))
    faults = []
    for declaration, place in needed.items():
        for missing in user_code.shape_functions(declaration) - declared:
            message = f"{paths[0]} does not declare this operator's {missing.name}"
            faults.append(Diagnostic(place, message, f"add: {declaration}"))
    return faults

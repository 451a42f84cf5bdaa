"""Lists the files of the Python bindings, with the functions or nodes that go into each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from torchgen_lib.aten_autograd.model import AtenDerivatives
from torchgen_lib.aten_bindings import layout
from torchgen_lib.aten_bindings.checks import binding_faults, unknown_module_warnings
from torchgen_lib.aten_bindings.layout import Namespace
from torchgen_lib.aten_bindings.model import Binding, Deprecated, has_python_class, namespaces_of, result_names
from torchgen_lib.aten_bindings.outputs.annotated_arguments import Annotated, annotated_arguments
from torchgen_lib.aten_bindings.outputs.functions import Shard, functions_source, includes_of
from torchgen_lib.aten_bindings.outputs.nodes import empty_nodes_source, nodes_header, nodes_source
from torchgen_lib.aten_bindings.outputs.return_types import return_types_header, return_types_source
from torchgen_lib.aten_bindings.outputs.tags import tags_source
from torchgen_lib.aten_bindings.outputs.view_metas import view_metas_source
from torchgen_lib.aten_bindings.overloads import BindingFinder
from torchgen_lib.emit.output import AnyTask, Plan, Task
from torchgen_lib.model.functionalization import recorded_views
from torchgen_lib.model.operator import NativeFunction, OperatorSet
from torchgen_lib.model.selection import EVERYTHING, Selection
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.diagnostics import InputError
from torchgen_lib.support.sharding import shard_names, split_into_shards


def plan_bindings(
    operators: OperatorSet, derivatives: AtenDerivatives, deprecated: Sequence[Deprecated], version: TorchVersion
) -> Plan:
    """Returns a task for each `python_*` file of `torch/csrc/autograd/generated`."""
    plan = plan_functions(operators, deprecated, version)
    return Plan([*plan.tasks, *node_tasks(derivatives)], plan.warnings)


def plan_functions(operators: OperatorSet, deprecated: Sequence[Deprecated], version: TorchVersion) -> Plan:
    """Returns the part of `plan_bindings` that depends on no derivative."""
    tasks: list[AnyTask] = []
    for namespace, bindings in find_bindings(operators.native_functions, deprecated, version).items():
        tasks += _function_tasks(namespace, bindings)
    tasks += _return_type_tasks(operators.native_functions)
    tasks.append(Task(layout.TAGS_SOURCE, tags_source, sorted(operators.tags)))
    return Plan(tasks, unknown_module_warnings(operators.native_functions))


def plan_annotated_arguments(operators: OperatorSet, version: TorchVersion) -> Plan:
    """Returns the task of `annotated_fn_args.py`, which PyTorch keeps among its tests' helpers."""
    functions = _bound_functions(operators.native_functions)
    return Plan([Task(layout.ANNOTATED_ARGUMENTS, annotated_arguments, Annotated(functions, version))])


def plan_view_metas(operators: OperatorSet, selection: Selection = EVERYTHING) -> Plan:
    """Returns the task that binds the view-meta classes. Its template is among ATen's, and not among autograd's."""
    # A selective build has no functionalization, and so none of the classes.
    views = [view.function for view in recorded_views(operators)] if selection.everything else []
    return Plan([Task(layout.VIEW_META_SOURCE, view_metas_source, views)])


def find_bindings(
    functions: tuple[NativeFunction, ...], deprecated: Sequence[Deprecated], version: TorchVersion
) -> dict[Namespace, list[Binding]]:
    """Returns the Python functions of each namespace. Raises `InputError` if an operator cannot be bound."""
    bound = _bound_functions(functions)
    by_namespace: dict[Namespace, list[NativeFunction]] = {namespace: [] for namespace in layout.NAMESPACES}
    for f in bound:
        for namespace in namespaces_of(f):
            by_namespace[namespace].append(f)
    bindings = {}
    faults = []
    for namespace, its_functions in by_namespace.items():
        finder = BindingFinder(namespace, version)
        bindings[namespace] = finder.find(its_functions, deprecated)
        faults += finder.faults
    if faults:
        raise InputError(*dict.fromkeys(faults))  # A function that is also a method has its fault twice.
    return bindings


@cache
def _bound_functions(functions: tuple[NativeFunction, ...]) -> list[NativeFunction]:
    """Returns the operators that get a binding. Raises `InputError` if Python cannot call one."""
    bound = [f for f in functions if namespaces_of(f)]
    if faults := binding_faults(bound):
        raise InputError(*faults)
    return bound


def _function_tasks(namespace: Namespace, bindings: Sequence[Binding]) -> list[AnyTask]:
    output = functions_source(namespace)
    shards = split_into_shards(bindings, _root_name, namespace.shard_count)
    tasks = []
    for number, path in enumerate(namespace.paths()):
        shard = Shard(namespace, number, shards[number])
        tasks.append(Task(path, output, shard, includes_of(shard)))
    return tasks


def _root_name(binding: Binding) -> str:
    return binding.overloads[0].plain.function.root_name


def node_tasks(derivatives: AtenDerivatives) -> list[AnyTask]:
    """Returns the tasks of the files that bind the backward nodes."""
    count = layout.NODE_SHARD_COUNT
    first, *others = [f"{name}.cpp" for name in shard_names(layout.NODES, count, always_numbered=True)]
    nodes = [derivative for derivative in derivatives.with_nodes if has_python_class(derivative, derivatives)]
    nodes.sort(key=lambda derivative: derivative.node)
    tasks: list[AnyTask] = [Task(layout.NODES_HEADER, nodes_header, count), Task(first, nodes_source, nodes)]
    for number, path in enumerate(others, start=1):
        tasks.append(Task(path, empty_nodes_source, number))
    return tasks


def _return_type_tasks(functions: Iterable[NativeFunction]) -> list[AnyTask]:
    # Overloads share a named tuple, but an out= form has its own.
    by_name = {f.func.kernel_name: f for f in functions if result_names(f) and namespaces_of(f)}
    return [
        Task(layout.RETURN_TYPES_HEADER, return_types_header, None),
        Task(layout.RETURN_TYPES_SOURCE, return_types_source, [by_name[name] for name in sorted(by_name)]),
    ]

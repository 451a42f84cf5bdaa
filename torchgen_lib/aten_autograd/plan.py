"""Lists the autograd files of ATen, with the operators or nodes that go into each.

The build rules write all of them in one step. A shard is compiled again only if it or its header set has changed.
"""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten_autograd.exceptions import COMPLEX_GRADIENTS
from torchgen_lib.aten_autograd.layout import (
    FACTORIES_HEADER,
    INPLACE_OR_VIEW,
    KERNELS,
    KERNELS_HEADER,
    NODES,
    NODES_HEADER,
    TRACING,
    VIEW_FUNCS_HEADER,
    VIEW_FUNCS_SOURCE,
    AutogradLayout,
)
from torchgen_lib.aten_autograd.model import (
    AtenDerivatives,
    AutogradOperator,
    Derivative,
    has_autograd_kernel,
    has_inplace_or_view_kernel,
    is_derived_foreach,
    is_factory,
    is_generated_for,
    is_view,
)
from torchgen_lib.aten_autograd.outputs.factories import factories_header
from torchgen_lib.aten_autograd.outputs.inplace_or_view import inplace_or_view_source
from torchgen_lib.aten_autograd.outputs.kernels import KernelShard, kernels_header, kernels_source
from torchgen_lib.aten_autograd.outputs.nodes import nodes_header, nodes_source
from torchgen_lib.aten_autograd.outputs.tracing import tracing_source
from torchgen_lib.aten_autograd.outputs.view_funcs import view_funcs_header, view_funcs_source
from torchgen_lib.emit.includes import headers_of
from torchgen_lib.emit.output import AnyTask, Plan, Task
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.selection import EVERYTHING, Selection
from torchgen_lib.model.versions import TorchVersion


def plan_aten_autograd(
    functions: Sequence[NativeFunction],
    derivatives: AtenDerivatives,
    version: TorchVersion,
    layout: AutogradLayout,
    selection: Selection = EVERYTHING,
    with_kernels: bool = True,
    with_tracing: bool = True,
) -> Plan:
    """Returns a task for each file of `torch/csrc/autograd/generated`. `functions` are all of ATen's operators.

    Only the operators in `selection` get autograd kernels. Without `with_kernels`, no kernel's file is listed.
    """
    operators = []
    for f in functions:
        operator = AutogradOperator(f, derivatives.by_function.get(f, ()))
        if has_autograd_kernel(operator) and selection.has(f):
            operators.append(operator)
    # PyTorch's hand-written code may make the node of any entry, so a selection leaves all of those in.
    nodes = []
    for node in derivatives.with_nodes:
        if not is_derived_foreach(node, derivatives) or selection.has(node.info.function):
            nodes.append(node)

    tasks = [*_node_tasks(nodes, layout), *_view_func_tasks(operators), factories_task(functions)]
    if with_kernels:
        tasks += _kernel_tasks(operators, version, layout)
        tasks += _inplace_or_view_tasks(operators, layout)
        if with_tracing:
            tasks += tracing_tasks(functions, layout)
    return Plan(tasks)


def _node_tasks(nodes: Sequence[Derivative], layout: AutogradLayout) -> list[AnyTask]:
    tasks = [Task(NODES_HEADER, nodes_header, nodes)]
    for path, shard in layout.shards(NODES, nodes, lambda node: node.info.function).items():
        tasks.append(Task(path, nodes_source, shard))
    return tasks


def _kernel_tasks(
    operators: Sequence[AutogradOperator], version: TorchVersion, layout: AutogradLayout
) -> list[AnyTask]:
    complex_roots = COMPLEX_GRADIENTS.union(version.complex_gradients)
    tasks: list[AnyTask] = [Task(KERNELS_HEADER, kernels_header, None)]
    for path, shard in layout.shards(KERNELS, operators, lambda operator: operator.function).items():
        tasks.append(Task(path, kernels_source, KernelShard(shard, complex_roots)))
    return tasks


def _view_func_tasks(operators: Sequence[AutogradOperator]) -> list[AnyTask]:
    views = [operator.function for operator in operators if is_view(operator.function)]
    views.sort(key=lambda f: f.root_name)
    return [view_funcs_header_task(views), Task(VIEW_FUNCS_SOURCE, view_funcs_source, views)]


def view_funcs_header_task(views: Sequence[NativeFunction]) -> AnyTask:
    """Returns the task of a `ViewFuncs.h` for these view operators."""
    return Task(VIEW_FUNCS_HEADER, view_funcs_header, views, includes=headers_of(views, "_ops"))


def _inplace_or_view_tasks(operators: Sequence[AutogradOperator], layout: AutogradLayout) -> list[AnyTask]:
    with_kernels = [operator for operator in operators if has_inplace_or_view_kernel(operator.function)]
    tasks = []
    for path, shard in layout.shards(INPLACE_OR_VIEW, with_kernels, lambda operator: operator.function).items():
        includes = headers_of([operator.function for operator in shard], "_ops")
        tasks.append(Task(path, inplace_or_view_source, shard, includes))
    return tasks


def tracing_tasks(functions: Sequence[NativeFunction], layout: AutogradLayout) -> list[AnyTask]:
    """Returns the tasks of the tracer's kernels, which depend on no derivative."""
    with_kernels = [f for f in functions if is_generated_for(f)]
    tasks = []
    for path, shard in layout.shards(TRACING, with_kernels, lambda f: f).items():
        tasks.append(Task(path, tracing_source, shard, includes=headers_of(shard, "_ops")))
    return tasks


def factories_task(functions: Sequence[NativeFunction]) -> AnyTask:
    """Returns the task of a `variable_factories.h` for the factories among these operators."""
    factories = [f for f in functions if is_factory(f)]
    return Task(FACTORIES_HEADER, factories_header, factories, includes=headers_of(factories, ""))

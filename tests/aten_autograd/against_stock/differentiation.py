"""Ways to differentiate one call. Each gives values or errors for the recorder to describe."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from outcome import Call, describe_error
from torch.autograd import forward_ad
from torch.utils._pytree import tree_leaves, tree_map_only

Tensors = Sequence[torch.Tensor]


def tensors_in(value: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


@dataclass(frozen=True)
class Subject:
    """A call, and which of its tensors, counted in order, are differentiated."""

    call: Call
    varied: Collection[int]

    def only(self, index: int) -> "Subject":
        return replace(self, varied=[index])

    def arguments(self) -> list[torch.Tensor]:
        return tensors_in((self.call.args, self.call.kwargs))

    def copies(self) -> list[torch.Tensor]:
        return [tensor.detach().clone() for tensor in self.arguments()]

    def leaves(self) -> list[torch.Tensor]:
        return [tensor.requires_grad_(index in self.varied) for index, tensor in enumerate(self.copies())]

    def run(self, tensors: Tensors) -> list[torch.Tensor]:
        """The tensors that the call returns when given these; or, if it returns none, these."""
        given = iter(tensors)
        args, kwargs = tree_map_only(torch.Tensor, lambda _: next(given), (self.call.args, self.call.kwargs))
        return tensors_in(self.call.function(*args, **kwargs)) or list(tensors)


def _random_like(tensor: torch.Tensor) -> torch.Tensor:
    return torch.randn(tensor.shape, dtype=tensor.dtype) if tensor.layout == torch.strided else tensor.detach()


def _computed(leaves: Tensors) -> list[torch.Tensor]:
    """A leaf may not be written, but a copy of it may."""
    return [leaf.clone() for leaf in leaves]


def _gradients(outputs: Tensors, inputs: Tensors, *, keep: bool = False) -> tuple[list[Any], list[torch.Tensor]]:
    outputs = [output for output in outputs if output is not None and output.requires_grad]
    seeds = [_random_like(output).requires_grad_(keep) for output in outputs]
    inputs = [tensor for tensor in inputs if tensor.requires_grad]
    return list(torch.autograd.grad(outputs, inputs, seeds, allow_unused=True, create_graph=keep)), seeds


def _attempt(action: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return action(*arguments)
    except Exception as error:
        return describe_error(error)


def _nodes_behind(tensors: Sequence[Any]) -> Iterator[Any]:
    pending = [tensor.grad_fn for tensor in tensors if tensor is not None]
    seen = set()
    while pending:
        node = pending.pop()
        if node is not None and node not in seen:
            seen.add(node)
            yield node
            pending += [edge for edge, _ in node.next_functions]


def nodes_that_run(subject: Subject) -> Iterator[str]:
    """The names of those of the first gradient, and then of the second. Raises at the one that fails."""
    tensors = leaves = subject.leaves()
    outputs = subject.run(_computed(leaves))
    for _ in range(2):
        names = [node.name() for node in _nodes_behind(outputs)]
        outputs, seeds = _gradients(outputs, tensors, keep=True)
        tensors = [*tensors, *seeds]
        yield from names


def graph(subject: Subject) -> Any:
    """Each node's class and saved values, as PyTorch's Python bindings read them from our classes."""
    saved = lambda node: [name for name in dir(node) if name.startswith("_saved_")]  # noqa: E731
    nodes = _nodes_behind(subject.run(_computed(subject.leaves())))
    return [[node.name(), *(_attempt(getattr, node, name) for name in saved(node))] for node in nodes]


def gradient(subject: Subject) -> Any:
    leaves = subject.leaves()
    inputs = _computed(leaves)
    outputs = subject.run(inputs)
    return outputs, _gradients(outputs, leaves)[0], [tensor._version for tensor in inputs]


def second_gradient(subject: Subject) -> Any:
    leaves = subject.leaves()
    first, seeds = _gradients(subject.run(_computed(leaves)), leaves, keep=True)
    return _gradients(first, [*leaves, *seeds])[0]


def backward_twice(subject: Subject) -> Any:
    """This raises an error just if the node saved a tensor."""
    leaves = subject.leaves()
    outputs = subject.run(_computed(leaves))
    return [_gradients(outputs, leaves)[0] for _ in range(2)]


def of_leaves(subject: Subject) -> Any:
    return subject.run(subject.leaves())


def of_views(subject: Subject) -> Any:
    """Each tensor is a view, so what the call writes changes the history of a base."""
    leaves = subject.leaves()
    bases = [torch.stack([leaf, leaf]) for leaf in leaves]
    outputs = subject.run([base[1] for base in bases])
    return _gradients([*outputs, *bases], leaves)[0]


def _tangents(subject: Subject, primals: Tensors, requires_grad: bool) -> tuple[list[Any], list[torch.Tensor]]:
    seeds = {index: _random_like(primals[index]).requires_grad_(requires_grad) for index in subject.varied}
    with forward_ad.dual_level():
        duals = [forward_ad.make_dual(p, seeds[i].clone()) if i in seeds else p for i, p in enumerate(primals)]
        tensors = [*subject.run(duals), *duals]
        return [forward_ad.unpack_dual(tensor).tangent for tensor in tensors], list(seeds.values())


def tangent(subject: Subject) -> Any:
    return _tangents(subject, subject.copies(), requires_grad=False)[0]


def gradient_of_tangent(subject: Subject) -> Any:
    leaves = subject.leaves()
    tangents, seeds = _tangents(subject, _computed(leaves), requires_grad=True)
    return _gradients(tangents, [*leaves, *seeds])[0]


def after_write(subject: Subject, index: int) -> Any:
    """The gradients once an input, or beyond those an output, has been written."""
    leaves = subject.leaves()
    inputs = _computed(leaves)
    outputs = subject.run(inputs)
    torch.autograd.graph.increment_version([*inputs, *outputs][index])
    return _gradients(outputs, leaves)[0]


def gives_views(subject: Subject) -> bool:
    inputs = subject.copies()
    return any(output._base is tensor for output in subject.run(inputs) for tensor in inputs)


def written_view(subject: Subject, mode: Callable[[], Any], write_base: bool) -> Any:
    """Makes views in a mode, such as `no_grad`, and writes one or its base."""
    leaves = subject.leaves()
    inputs = _computed(leaves)
    with mode():
        outputs = subject.run(inputs)
    (inputs[0] if write_base else outputs[-1]).mul_(2)
    return _gradients([*outputs, *inputs], leaves)[0]


def replayed_view(subject: Subject) -> Any:
    """Makes the last view again from another base, with other sizes too, and the base from the view."""
    with torch.autograd._force_original_view_tracking(True):
        view = subject.run(_computed(subject.leaves()))[-1]
    base, seen = _random_like(view._base), []

    def smaller(size: int) -> int:
        seen.append(size)
        return size - (size > 1)

    resized = _attempt(view._view_func_unsafe, base, smaller, None)
    return view._view_func(base), resized, seen, _attempt(view._rev_view_func_unsafe, view.detach().clone())


def trace(subject: Subject, force_outplace: bool) -> Any:
    function = lambda *tensors: tuple(subject.run(tensors))  # noqa: E731
    traced, _ = torch.jit._get_trace_graph(function, tuple(subject.copies()), _force_outplace=force_outplace)
    return [str(node).partition(" # ")[0] for node in traced.nodes()]


def compiled_gradient(subject: Subject) -> Any:
    leaves = subject.leaves()
    outputs = subject.run(_computed(leaves))
    graphs = []

    def compiler(module: Any) -> Any:
        graphs.append([str(getattr(node.target, "__name__", node.target)) for node in module.graph.nodes])
        return module

    with torch._dynamo.compiled_autograd._enable(compiler):
        gradients = _gradients(outputs, leaves)[0]
    torch._dynamo.compiled_autograd.reset()
    return gradients, graphs

"""Makes autograd nodes, and records every saved value that their Python classes offer."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import opinfo_inputs
import torch
from interception import OperatorCall, Operators
from outcome import Outcome, describe, describe_error
from probe import Probe
from recorder import Case
from torch.utils._pytree import tree_leaves, tree_map_only

_SAMPLES = 3


def record(probe: Probe) -> None:
    """Records the graphs of OpInfo's samples, and again after the backward pass has freed what they saved."""
    for entry in opinfo_inputs.entries():
        if not entry.supports_autograd or torch.float32 not in entry.supported_backward_dtypes("cpu"):
            continue
        samples = opinfo_inputs.samples(probe, entry, torch.float32, requires_grad=True)
        for case, call in itertools.islice(samples, _SAMPLES):
            probe.begin(case)
            results = _with_history(call.function(*call.args, **call.kwargs))
            _record_graph(probe, case._replace(variant="saved values"), results)
            # Some operators have no derivative for some samples.
            with suppress(RuntimeError, NotImplementedError):
                torch.autograd.backward(results, [torch.ones_like(result) for result in results])
                _record_graph(probe, case._replace(variant="freed values"), results)


def record_operator(probe: Probe, case: Case, call: OperatorCall) -> None:
    """Records the node of one operator, whose arguments all differ. No kernel runs, so they need not make sense."""
    if call.operator.has_kernel_for_dispatch_key(torch._C.DispatchKey.CompositeImplicitAutograd):
        return
    case = case._replace(variant="saved arguments")
    probe.begin(case)
    args, kwargs = tree_map_only(torch.Tensor, _differentiable_copy, (call.args, call.kwargs))
    # Autograd refuses some arguments, and then there is no node.
    with suppress(RuntimeError, IndexError):
        with Operators():
            result = call.operator(*args, **kwargs)
        _record_graph(probe, case, _with_history(result))


def _differentiable_copy(tensor: torch.Tensor) -> torch.Tensor:
    """It is not a leaf, so an operator may write to it."""
    return torch.zeros(tensor.shape, requires_grad=True).clone()


def _with_history(result: Any) -> list[torch.Tensor]:
    leaves = tree_leaves(tuple(result) if isinstance(result, tuple) else result)
    return [leaf for leaf in leaves if isinstance(leaf, torch.Tensor) and leaf.grad_fn]


def _record_graph(probe: Probe, case: Case, results: list[torch.Tensor]) -> None:
    outcome: Outcome = {}
    for index, node in enumerate(_nodes(results)):
        probe.count_node(node)
        outcome[f"node {index}"] = f"{type(node).__name__} {node.name()}"
        for name in dir(node):
            if name.startswith(("_saved_", "_raw_saved_")):
                outcome[f"node {index}.{name}"] = _read(node, name)
    if outcome:
        probe.write(case, outcome)


def _nodes(results: list[torch.Tensor]) -> Iterator[Any]:
    seen = set()
    pending = [result.grad_fn for result in results]
    while pending:
        node = pending.pop()
        if node is not None and node not in seen:
            seen.add(node)
            yield node
            pending += [earlier for earlier, _ in node.next_functions]


def _read(node: Any, name: str) -> str:
    try:
        return _describe(getattr(node, name))
    except RuntimeError as error:
        return describe_error(error)


def _describe(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"{type(value).__name__}({', '.join(map(_describe, value))})"
    if isinstance(value, torch._C._autograd.SavedTensor):
        return f"SavedTensor {describe(value.data)}"
    if isinstance(value, torch.Tensor):
        # A saved result gets its node back when it is unpacked.
        return f"{describe(value)} from {type(value.grad_fn).__name__}"
    return describe(value)

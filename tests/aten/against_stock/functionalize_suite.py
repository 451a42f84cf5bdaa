"""The suite that runs each overload with a Functionalize kernel under `torch.func.functionalize`.

Besides the results and the graph, it writes a case for each finding that the test counts or forbids.
"""

from collections.abc import Callable
from typing import Any

import aten_calls
import overloads
import torch
from outcome import Call, describe_error
from recorder import Case, Recorder
from torch._ops import OpOverload
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

REMOVALS = ("mutations", "mutations_and_views")
_INPUTS_PER_OVERLOAD = 3
# Views are few, and their inverses have the most arguments to get wrong.
_INPUTS_PER_VIEW = 12


def record(recorder: Recorder) -> None:
    collector = aten_calls.Collector(recorder)
    for case, call in aten_calls.samples(recorder):
        collector.watch(case, call)
        whole = Call(torch.func.functionalize(_program(call)), _tensors(call.fresh()))
        recorder.call(case._replace(variant="OpInfo entry"), whole)
    traced = set()
    for wanted, limit in ((_is_mutation, _INPUTS_PER_OVERLOAD), (_is_view, _INPUTS_PER_VIEW)):
        for case, call in collector.calls(wanted, limit):
            for remove in REMOVALS:
                # Tracing is slow, and which operators are called depends little on the inputs.
                if _record_result(recorder, case, call, remove) and (case.operator, remove) not in traced:
                    traced.add((case.operator, remove))
                    _record_graph(recorder, case, call, remove)


def _is_view(overload: OpOverload) -> bool:
    return overloads.has_kernel(overload, "Functionalize") and (
        overload.is_view or torch.Tag.inplace_view in overload.tags
    )


def _is_mutation(overload: OpOverload) -> bool:
    """Stock pairs results with the wrong arguments where inputs and outs are written: see `mutated_inputs`."""
    differs = overloads.writes_inputs_and_outs(overload)
    return overloads.has_kernel(overload, "Functionalize") and not _is_view(overload) and not differs


def _record_result(recorder: Recorder, case: Case, call: Call, remove: str) -> bool:
    case = case._replace(dtype=remove)
    program, tensors = _program(call), _tensors(aten_calls.copied(call))
    result = recorder.call(case, Call(torch.func.functionalize(program, remove=remove), tensors))
    if result is not None:
        recorder.begin(case)
        recorder.write(_finding(case, _against_eager(result, program, tensors), remove), {})
    return result is not None


def _record_graph(recorder: Recorder, case: Case, call: Call, remove: str) -> None:
    functionalized = torch.func.functionalize(_program(call), remove=remove)
    try:
        graph = make_fx(functionalized)(*_tensors(aten_calls.copied(call))).graph
    except Exception as error:
        recorder.write(_finding(case, "graph", remove), {"raised": describe_error(error)})
        return
    recorder.write(_finding(case, "graph", remove), {"nodes": "; ".join(node.format_node() for node in graph.nodes)})
    called = [node.target for node in graph.nodes if isinstance(node.target, OpOverload)]
    if not all(map(overloads.is_functional, called)):
        recorder.write(_finding(case, "mutation left", remove), {})
    if remove == "mutations_and_views" and any(overload.is_view for overload in called):
        recorder.write(_finding(case, "view left", remove), {})


def _finding(case: Case, finding: str, remove: str) -> Case:
    return Case(case.operator, finding, remove, f"{case.sample}, {case.variant}")


def _tensors(call: Call) -> tuple[torch.Tensor, ...]:
    return tuple(leaf for leaf in tree_leaves((call.args, call.kwargs)) if isinstance(leaf, torch.Tensor))


def _program(call: Call) -> Callable[..., Any]:
    """Makes the call on clones, since a write to an input must stay in a graph. Returns the result and the clones."""
    leaves, structure = tree_flatten((call.args, call.kwargs))

    def program(*tensors: torch.Tensor) -> Any:
        clones = [tensor.clone() for tensor in tensors]
        remaining = iter(clones)
        arguments = [next(remaining) if isinstance(leaf, torch.Tensor) else leaf for leaf in leaves]
        args, kwargs = tree_unflatten(arguments, structure)
        result = call.function(*args, **kwargs)
        if isinstance(call.function, OpOverload) and _is_view(call.function):
            _write_through(tree_leaves(result), clones[0])
        return [leaf for leaf in tree_leaves(result) if leaf is not None], clones

    return program


def _write_through(views: list[torch.Tensor], base: torch.Tensor) -> None:
    """A write to a view runs its inverse, and one to the base replays it."""
    for index, view in enumerate(views):
        view.copy_(view * 3 + index + 1)
    base.copy_(base * 2)


def _against_eager(result: Any, program: Callable[..., Any], tensors: tuple[torch.Tensor, ...]) -> str:
    try:
        expected = program(*tensors)
    except Exception:
        return "eager refuses"
    try:
        torch.testing.assert_close(result, expected, equal_nan=True)
    except AssertionError:
        return "unlike eager"
    return "equals eager"

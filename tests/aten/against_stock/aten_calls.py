"""Turns OpInfo's samples into direct calls of ATen's overloads, so that a suite knows which kernel it reaches.

OpInfo calls Python functions, which never reach most out= forms or view copies. So the overloads that a sample calls,
forwards and backwards, are noted, and each call is then repeated on every other form of its operation.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import opinfo_inputs
import overloads
import torch
from outcome import Call
from recorder import Case, Recorder
from torch._ops import OpOverload
from torch.testing._internal import common_methods_invocations as database
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

_FOREACH = ("unary", "binary", "pointwise", "reduce", "other")
_DIFFERENTIATED_SAMPLES = 4
_UNWRITTEN = 77


def samples(recorder: Recorder) -> Iterator[tuple[Case, Call]]:
    """Every sample of every entry, in float32 or else in a dtype that the entry takes."""
    foreach = [entry for kind in _FOREACH for entry in getattr(database, f"foreach_{kind}_op_db")]
    for entry in opinfo_inputs.entries() + foreach:
        supported = sorted(entry.supported_dtypes("cpu"), key=lambda dtype: (dtype != torch.float32, str(dtype)))
        for dtype in supported[:1]:
            for case, call in opinfo_inputs.samples(recorder, entry, dtype):
                yield case, Call(call.function or entry.method_variant, call.args, call.kwargs)


class Collector(TorchDispatchMode):
    """Keeps one call for each set of shapes, dtypes and other arguments that an operation is seen with."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder
        self._seen: dict[OpOverload, dict[str, Call]] = defaultdict(dict)

    def watch(self, case: Case, call: Call) -> None:
        self._recorder.begin(case._replace(variant="collecting"))
        forwards = call.fresh()
        # Autograd would decompose a composite operator before this mode saw it.
        with contextlib.suppress(Exception), torch._C._AutoDispatchBelowAutograd(), self:
            forwards.function(*forwards.args, **forwards.kwargs)
        if int(case.sample) < _DIFFERENTIATED_SAMPLES:
            with contextlib.suppress(Exception):
                self._watch_backwards(call.fresh())

    def calls(self, wanted: Callable[[OpOverload], bool], limit: int) -> Iterator[tuple[Case, Call]]:
        """For each wanted overload, calls with at most `limit` sets of inputs, spread over those that were seen."""
        for first, seen in self._seen.items():
            chosen = list(seen.values())[:: -(-len(seen) // limit)]
            for overload in filter(wanted, overloads.forms(first)):
                for index, call in enumerate(chosen):
                    case = Case(overload.name(), "making inputs", "any dtype", str(index))
                    self._recorder.begin(case)
                    for variant, other in _calls_of(overload, call):
                        yield case._replace(variant=variant), other

    def __torch_dispatch__(self, overload: OpOverload, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        call = Call(overload, args, kwargs or {})
        known = overload.namespace == "aten" and overloads.forms(overload)
        summary = _summary(call) if known and all(map(_is_plain, call.tensors().values())) else None
        is_new = summary and summary not in self._seen.get(known[0], ())
        before = copied(call) if is_new else None
        result = self._run(call)
        # Only now, since a kernel that is called directly may rely on the checks of the one that refused.
        if before:
            self._seen[known[0]][summary] = before
        return result

    def _run(self, call: Call) -> Any:
        if overloads.has_kernel(call.function, "CompositeImplicitAutograd"):
            with self:
                return call.function._op_dk(torch.DispatchKey.CompositeImplicitAutograd, *call.args, **call.kwargs)
        return call.function(*call.args, **call.kwargs)

    def _watch_backwards(self, call: Call) -> None:
        call.args[0].requires_grad_()
        results = [r for r in tree_leaves(call.function(*call.args, **call.kwargs)) if getattr(r, "grad_fn", None)]
        gradients = [torch.rand_like(result) for result in results]
        with self:
            torch.autograd.grad(results, call.args[0], gradients)


def copied(call: Call, device: str = "cpu") -> Call:
    """The same call on tensors of their own, with the same strides, on the device."""

    def copy(tensor: torch.Tensor) -> torch.Tensor:
        if not _is_plain(tensor):
            return tensor.to(device, copy=True)
        storage = tensor.untyped_storage()
        storage = storage.clone() if device == "cpu" else torch.UntypedStorage(storage.nbytes(), device=device)
        empty = torch.empty(0, dtype=tensor.dtype, device=device)
        return empty.set_(storage, tensor.storage_offset(), tensor.shape, tensor.stride())

    return Call(call.function, *tree_map_only(torch.Tensor, copy, (call.args, call.kwargs)))


def _is_plain(tensor: torch.Tensor) -> bool:
    special = tensor.is_nested or tensor.is_quantized or tensor.is_conj() or tensor.is_neg() or tensor._is_zerotensor()
    return tensor.layout == torch.strided and tensor.is_cpu and not special


def _summary(call: Call) -> str | None:
    if any(isinstance(value, torch.UntypedStorage | torch.Generator) for value in (*call.args, *call.kwargs.values())):
        return None
    return repr(tree_map_only(torch.Tensor, lambda t: (t.dtype, t.shape, t.stride()), (call.args, call.kwargs)))


def _calls_of(overload: OpOverload, seen: Call) -> Iterator[tuple[str, Call]]:
    call = _with_inputs_of(seen, overload)
    if not overloads.outs(overload):
        yield ("view" if overload.is_view else "functional" if overloads.is_functional(overload) else "in-place"), call
    elif results := _results(overload, seen):
        for variant, make in (("out= resized", _empty), ("out= strided", _strided)):
            outs = {out.name: tree_map_only(torch.Tensor, make, result) for out, result in results}
            yield variant, Call(overload, call.args, {**call.kwargs, **outs})


def _with_inputs_of(seen: Call, overload: OpOverload) -> Call:
    """The forms differ in which arguments are keywords."""
    names = (argument.name for argument in seen.function._schema.arguments)
    given = dict(zip(names, seen.args, strict=False)) | seen.kwargs
    arguments = [argument for argument in overloads.inputs(overload) if argument.name in given]
    keywords = {argument.name: given[argument.name] for argument in arguments if argument.kwarg_only}
    return Call(overload, tuple(given[argument.name] for argument in arguments if not argument.kwarg_only), keywords)


def _results(out_form: OpOverload, seen: Call) -> list[tuple[torch.Argument, Any]]:
    """Each `out` argument, and what the functional form gives for it. Nothing if that is not dense tensors."""
    outs = overloads.outs(out_form)
    for functional in filter(overloads.is_functional, overloads.forms(out_form)):
        call = copied(_with_inputs_of(seen, functional))
        with contextlib.suppress(RuntimeError, IndexError):
            result = functional(*call.args, **call.kwargs)
            results = (result if len(functional._schema.returns) > 1 else [result])[: len(outs)]
            if all(isinstance(leaf, torch.Tensor) and _is_plain(leaf) for leaf in tree_leaves(results)):
                return list(zip(outs, results, strict=True))
    return []


def _empty(like: torch.Tensor) -> torch.Tensor:
    return like.new_empty(0)


def _strided(like: torch.Tensor) -> torch.Tensor:
    return like.new_full((*like.shape, 2), _UNWRITTEN)[..., 0]

"""The suite that calls every OpInfo entry on CPU tensors: functional, in place, with out=, and on error inputs."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import opinfo_inputs
import torch
from opinfo_inputs import OpInfo
from outcome import Call
from recorder import Recorder

_DTYPES = (torch.float32, torch.int64)
# What an out= tensor holds beforehand, so that an element which is never written shows.
_UNWRITTEN = 77


def record(recorder: Recorder) -> None:
    for entry in opinfo_inputs.entries():
        record_entry(recorder, entry)


def record_entry(recorder: Recorder, entry: OpInfo, most_samples: int | None = None) -> None:
    for dtype in _dtypes(entry):
        for case, call in itertools.islice(opinfo_inputs.samples(recorder, entry, dtype), most_samples):
            result = recorder.call(case, call.fresh())
            for variant, other in (*_in_place_calls(entry, call), *_out_calls(entry, call, result)):
                recorder.call(case._replace(variant=variant), other)
    for case, call in opinfo_inputs.error_inputs(recorder, entry):
        recorder.call(case, call.fresh())


def _dtypes(entry: OpInfo) -> list[torch.dtype]:
    """Both dtypes, since a refusal must match too; and for an entry that takes neither, one that it does take."""
    supported = entry.supported_dtypes("cpu")
    if supported.isdisjoint(_DTYPES):
        return [*_DTYPES, *sorted(supported, key=str)[:1]]
    return list(_DTYPES)


def _in_place_calls(entry: OpInfo, call: Call) -> Iterator[tuple[str, Call]]:
    if entry.inplace_variant is None:
        return
    call = replace(call, function=entry.inplace_variant)
    yield "in-place", call.fresh()
    first, *rest = call.fresh().args
    if _is_dense(first):
        yield "in-place strided", replace(call, args=(_strided(first).copy_(first), *rest))


def _out_calls(entry: OpInfo, call: Call, result: Any) -> Iterator[tuple[str, Call]]:
    several = isinstance(result, list | tuple)
    results = result if several else [result]
    if not entry.supports_out or not all(map(_is_dense, results)):
        return
    for variant, make in _OUTS.items():
        outs = tuple(map(make, results))
        fresh = call.fresh()
        yield variant, replace(fresh, kwargs={**fresh.kwargs, "out": outs if several else outs[0]})


def _is_dense(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.layout == torch.strided


def _empty(like: torch.Tensor) -> torch.Tensor:
    return like.new_empty(0)


def _strided(like: torch.Tensor) -> torch.Tensor:
    """Has gaps, so no kernel asks for its strides, and a structured one that insists on its own needs a proxy."""
    return like.new_full((*like.shape, 2), _UNWRITTEN)[..., 0]


def _wider(like: torch.Tensor) -> torch.Tensor:
    """A dtype that the result can be cast to, which some operators allow."""
    dtype = torch.complex128 if like.is_complex() or like.dtype == torch.float64 else torch.float64
    return like.new_full(like.shape, _UNWRITTEN, dtype=dtype)


def _narrower(like: torch.Tensor) -> torch.Tensor:
    """A dtype that most operators must refuse."""
    return like.new_full(like.shape, _UNWRITTEN, dtype=torch.int16)


_OUTS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "out= resized": _empty,
    "out= strided": _strided,
    "out= wider dtype": _wider,
    "out= narrower dtype": _narrower,
}

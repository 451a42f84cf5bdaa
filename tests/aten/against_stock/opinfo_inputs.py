"""Walks the inputs of PyTorch's OpInfo database, the same way in every process."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from outcome import Call, describe_error
from recorder import Case, Recorder
from torch.testing._internal.common_methods_invocations import op_db

OpInfo = Any


def entries() -> list[OpInfo]:
    return list(op_db)


def samples(recorder: Recorder, entry: OpInfo, dtype: torch.dtype, **options: bool) -> Iterator[tuple[Case, Call]]:
    """The functional call for each sample. Samples share tensors, so call `fresh()` before running one."""
    template = Case(entry.full_name, "functional", str(dtype).removeprefix("torch."), "")
    for case, sample in _seeded(
        recorder, template, lambda: entry.sample_inputs("cpu", dtype, set_seed=False, **options)
    ):
        yield case, _call(entry, sample)


def error_inputs(recorder: Recorder, entry: OpInfo) -> Iterator[tuple[Case, Call]]:
    if entry.error_inputs_func is not None:
        template = Case(entry.full_name, "error input", "any dtype", "")
        for case, error in _seeded(recorder, template, lambda: entry.error_inputs("cpu", set_seed=False)):
            yield case, _call(entry, error.sample_input)


def _call(entry: OpInfo, sample: Any) -> Call:
    return Call(entry.op, (sample.input, *sample.args), sample.kwargs)


def _seeded(recorder: Recorder, template: Case, make: Callable[[], Iterable[Any]]) -> Iterator[tuple[Case, Any]]:
    inputs = None
    for index in itertools.count():
        case = template._replace(sample=str(index))
        making = case._replace(variant="making inputs")
        recorder.begin(making)
        try:
            if inputs is None:
                inputs = iter(make())
            item = next(inputs)
        except StopIteration:
            return
        except Exception as error:
            # Making a sample runs operators too, which may refuse the dtype.
            recorder.write(making, {"raised": describe_error(error)})
            return
        yield case, item

"""The suite that differentiates and traces OpInfo's entries, every foreach operator, and some more."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import beyond_opinfo
import differentiation as d
import opinfo_inputs
import torch
import torch._dynamo.compiled_autograd
from differentiation import Subject
from outcome import Call
from recorder import Case, Recorder

Check = tuple[str, Callable[[], Any]]

# Stock's node reads the list that it has freed. autograd_test.py checks that ours raises.
_UNDEFINED_IN_STOCK = ("aten::_foreach_lerp.ScalarList", "backward twice")
_SAMPLES = 12
_DTYPES = (torch.float64, torch.complex128)
_MODES = (
    contextlib.nullcontext,
    torch.no_grad,
    torch.inference_mode,
    lambda: torch.autograd._force_original_view_tracking(True),
)
_WAYS = {
    "graph": d.graph,
    "gradient": d.gradient,
    "second gradient": d.second_gradient,
    "backward twice": d.backward_twice,
    "of leaves": d.of_leaves,
    "of views": d.of_views,
    "tangent": d.tangent,
    "gradient of tangent": d.gradient_of_tangent,
}


def record(recorder: Recorder) -> None:
    nodes: set[str] = set()
    sources = (_foreach_subjects, _other_subjects, _opinfo_subjects)
    for case, subject, is_first in itertools.chain.from_iterable(source(recorder) for source in sources):
        recorder.begin(case)
        for number, (variant, check) in enumerate(_checks(subject, is_first)):
            if (case.operator, variant) != _UNDEFINED_IN_STOCK:
                recorder.call(case._replace(variant=variant, sample=f"{case.sample}.{number}"), Call(check, ()))
        with contextlib.suppress(Exception):
            nodes.update(d.nodes_that_run(subject))
    for name in nodes:
        recorder.write(Case(name, "node", "", ""), {})


def _checks(subject: Subject, is_first: bool) -> Iterator[Check]:
    """The first sample of an operator also gets what costs more, or depends little on the sample."""
    for variant, way in _WAYS.items():
        yield variant, functools.partial(way, subject)
    alone = [subject.only(index) for index in list(subject.varied)[:4]] if len(subject.varied) > 1 else []
    for each in alone:
        yield "gradient of one", functools.partial(d.gradient, each)
        yield "tangent of one", functools.partial(d.tangent, each)
    for each in [subject, *alone * is_first]:
        for index in range(min(len(subject.arguments()), 5) + 1):
            yield "after a write", functools.partial(d.after_write, each, index)
    with contextlib.suppress(Exception):
        yield from _view_checks(subject) if d.gives_views(subject) else ()
    if is_first:
        floating = [i for i, tensor in enumerate(subject.arguments()) if tensor.is_floating_point()]
        yield "gradient of all", functools.partial(d.gradient, replace(subject, varied=floating))
        yield "trace", functools.partial(d.trace, subject, False)
        yield "trace", functools.partial(d.trace, subject, True)
        yield "compiled", functools.partial(d.compiled_gradient, subject)


def _view_checks(subject: Subject) -> Iterator[Check]:
    yield "view replay", functools.partial(d.replayed_view, subject)
    for mode in _MODES:
        for write_base in (False, True):
            yield "written view", functools.partial(d.written_view, subject, mode, write_base)


def _subject(call: Call) -> Subject:
    tensors = d.tensors_in((call.args, call.kwargs))
    return Subject(call, [index for index, tensor in enumerate(tensors) if tensor.requires_grad])


def _opinfo_subjects(recorder: Recorder) -> Iterator[tuple[Case, Subject, bool]]:
    for entry in opinfo_inputs.entries():
        supported = entry.supported_dtypes("cpu")
        for dtype in [dtype for dtype in _DTYPES if dtype in supported] or sorted(supported, key=str)[:1]:
            is_float = dtype.is_floating_point or dtype.is_complex
            samples = list(opinfo_inputs.samples(recorder, entry, dtype, requires_grad=is_float))
            # From the last, since the first samples are mostly empty or scalar.
            chosen = samples[:: -max(1, len(samples) // _SAMPLES)][:_SAMPLES]
            for number, (case, call) in enumerate(chosen):
                is_first = number == 0 and not dtype.is_complex
                for form, other in _forms(entry, call, is_first):
                    yield case._replace(operator=case.operator + form), _subject(other), is_first


def _forms(entry: Any, call: Call, with_out: bool) -> Iterator[tuple[str, Call]]:
    yield "", call
    if entry.inplace_variant:
        yield " in place", replace(call, function=entry.inplace_variant)
    if entry.supports_out and with_out:
        with contextlib.suppress(Exception), torch.no_grad():
            out = call.function(*call.args, **call.kwargs)
            call = replace(call, kwargs={**call.kwargs, "out": tuple(out) if isinstance(out, list | tuple) else out})
        yield " with out=", call


def _other_subjects(recorder: Recorder) -> Iterator[tuple[Case, Subject, bool]]:
    for name, function in beyond_opinfo.FUNCTIONS.items():
        case = Case(name, "", "float64", "0")
        recorder.begin(case)
        inputs = tuple(torch.randn(4, 4, dtype=torch.float64, requires_grad=True) for _ in range(2))
        yield case, _subject(Call(function, inputs)), True


def _foreach_subjects(recorder: Recorder) -> Iterator[tuple[Case, Subject, bool]]:
    for name in sorted(torch._C._dispatch_get_all_op_names()):
        packet, _, overload = name.removeprefix("aten::").partition(".")
        for dtype in _DTYPES if name.startswith("aten::_foreach_") else ():
            case = Case(name, "", str(dtype).removeprefix("torch."), "0")
            recorder.begin(case)
            operator = getattr(getattr(torch.ops.aten, packet), overload or "default")
            needed = [a for a in operator._schema.arguments if not a.has_default_value()]
            kwargs = {a.name: _argument(a.name, str(a.type), dtype) for a in needed}
            yield case, _subject(Call(operator, (), kwargs)), not dtype.is_complex


def _argument(name: str, type: str, dtype: torch.dtype) -> Any:
    def tensor(*shape: int) -> torch.Tensor:
        return (0.1 + 0.8 * torch.rand(shape, dtype=dtype)).requires_grad_(name not in ("out", "scalars"))

    if type == "Tensor":
        return tensor(2) if name == "scalars" else tensor()
    return {"List[Tensor]": [tensor(2, 2), tensor(3, 3)], "List[number]": [0.4, 0.6]}.get(type, 0.5)

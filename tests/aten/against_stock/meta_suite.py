"""The suite that runs the C++ kernels of the Meta key: through OpInfo's entries, and each by a direct call."""

import aten_calls
import overloads
import torch
from outcome import Call
from recorder import Recorder
from torch import _meta_registrations

_INPUTS_PER_OVERLOAD = 40


def record(recorder: Recorder) -> None:
    # Python's kernels displace most of stock's C++ ones, and would be compared in their place.
    _meta_registrations._meta_lib_dont_use_me_use_register_meta._destroy()
    collector = aten_calls.Collector(recorder)
    for case, call in aten_calls.samples(recorder):
        collector.watch(case, call)
        if all(tensor.layout == torch.strided for tensor in call.tensors().values()):
            recorder.call(case._replace(variant="OpInfo entry"), _on_meta(call))
    for case, call in collector.calls(lambda overload: overloads.has_kernel(overload, "Meta"), _INPUTS_PER_OVERLOAD):
        meta = _on_meta(call)
        recorder.call(case, Call(call.function._op_dk, (torch.DispatchKey.Meta, *meta.args), meta.kwargs))


def _on_meta(call: Call) -> Call:
    call = aten_calls.copied(call, "meta")
    return Call(call.function, call.args, call.kwargs | ({"device": "meta"} if "device" in call.kwargs else {}))

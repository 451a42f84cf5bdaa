"""The suite that runs the composite and BackendSelect kernels: through OpInfo's entries, and each by a direct call.

A direct call names the key, and so also reaches the kernels that a CPU kernel would otherwise take the place of.
"""

from typing import Any

import aten_calls
import overloads
import torch
from outcome import Call
from recorder import Case, Recorder
from torch._ops import OpOverload

KEYS = (
    "CompositeImplicitAutograd",
    "CompositeExplicitAutograd",
    "CompositeExplicitAutogradNonFunctional",
    "BackendSelect",
)
NESTED_KEY = "CompositeImplicitAutogradNestedTensor"
_INPUTS_PER_OVERLOAD = 20


def record(recorder: Recorder) -> None:
    collector = aten_calls.Collector(recorder)
    for case, call in aten_calls.samples(recorder):
        collector.watch(case, call)
        recorder.call(case._replace(variant="OpInfo entry"), call.fresh())
    for key in KEYS:
        for case, call in collector.calls(lambda each, key=key: _is_compared(each, key), _INPUTS_PER_OVERLOAD):
            # With the key for a dtype, the test can count each key's kernels.
            recorder.call(case._replace(dtype=key), _on_key(key, aten_calls.copied(call)))
    _record_nested(recorder)


def _is_compared(overload: OpOverload, key: str) -> bool:
    """Stock's generated out= kernels drop their writes to inputs, so those are checked against eager instead."""
    differs = overloads.writes_inputs_and_outs(overload) and torch.Tag.generated in overload.tags
    return overloads.has_kernel(overload, key) and not differs


def _on_key(key: str, call: Call) -> Call:
    def run(*args: Any, **kwargs: Any) -> Any:
        result = call.function._op_dk(torch._C._dispatch_key_parse(key), *args, **kwargs)
        # A zero tensor has no memory to read.
        return (result.clone(), "zero") if isinstance(result, torch.Tensor) and result._is_zerotensor() else result

    return Call(run, call.args, call.kwargs)


def _record_nested(recorder: Recorder) -> None:
    """OpInfo has no strided nested tensors. They have no shape to describe, so their parts are compared."""
    nested = torch.nested.nested_tensor([torch.arange(12.0).view(2, 6), torch.arange(18.0).view(3, 6)])
    for name, arguments in {
        "aten::randn_like": (),
        "aten::reshape": ([2, -1, 2, 3],),
        "aten::reshape_as": (nested.view(2, -1, 3, 2),),
        "aten::zeros_like": (),
    }.items():
        call = Call(lambda name=name, arguments=arguments: overloads.find(name)(nested, *arguments).unbind(), ())
        recorder.call(Case(name, "nested", NESTED_KEY, "0"), call)

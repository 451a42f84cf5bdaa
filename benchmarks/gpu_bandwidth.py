"""Times `swiglu` of examples/ops beside eager PyTorch, Inductor and a plain copy. tests/gpu/run.py runs this."""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

# Imported by name, which spares mypy the minute that it takes to read torch.
torch: Any = importlib.import_module("torch")
myops: Any = importlib.import_module("myops")

# On a GPU each tensor is many times as large as the cache. On the CPU the run only shows that this script works.
_ELEMENTS = {"cuda": 2**27, "cpu": 2**12}
_CALLS = 20
_ROUNDS = 9
_AIM = 0.9


def _eager(gate: Any, up: Any) -> Any:
    return torch.nn.functional.silu(gate) * up


def _seconds(call: Callable[[], object], device: str) -> float:
    """Returns the time of one call, among many that queue up behind each other."""
    synchronize = torch.get_device_module(device).synchronize
    synchronize()
    start = time.perf_counter()
    for _ in range(_CALLS):
        call()
    synchronize()
    return (time.perf_counter() - start) / _CALLS


def _bandwidths(dtype: Any, device: str) -> dict[str, float]:
    """Returns the bytes a second that each must move: two tensors for the copy, and three for the others."""
    gate, up, copy = torch.randn(3, _ELEMENTS[device], dtype=dtype, device=device)
    compiled = torch.compile(_eager, dynamic=False)
    calls: dict[str, Callable[[], object]] = {
        "copy": lambda: copy.copy_(gate),
        "ours": lambda: myops.swiglu(gate, up),
        "eager": lambda: _eager(gate, up),
        "Inductor": lambda: compiled(gate, up),
    }
    # The calls take turns, so that a change of the clock affects them alike. The first round only warms up.
    rounds = [{name: _seconds(call, device) for name, call in calls.items()} for _ in range(1 + _ROUNDS)][1:]
    bandwidths = {}
    for name in calls:
        tensors = 2 if name == "copy" else 3
        bandwidths[name] = tensors * gate.nbytes / statistics.median(times[name] for times in rounds)
    return bandwidths


def main(device: str) -> None:
    print(f"swiglu of {_ELEMENTS[device]:,} elements on {device}, in GB/s and as a share of a copy's bandwidth")
    if device != "cuda":
        print("These figures only show that the timing works.")
    for dtype in (torch.float32, torch.bfloat16, torch.float16):
        bandwidths = _bandwidths(dtype, device)
        shares = {name: value / bandwidths["copy"] for name, value in bandwidths.items()}
        figures = [f"{name} {bandwidths[name] / 1e9:6.1f} ({shares[name]:4.0%})" for name in bandwidths]
        if device == "cuda" and shares["ours"] < _AIM:
            figures.append(f"below the aim of {_AIM:.0%}")
        print(f"{dtype!s:15}", "   ".join(figures))


if __name__ == "__main__":
    main(sys.argv[1])

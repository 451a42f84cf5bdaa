"""Times generated operators beside hand-written C++, torch.library.custom_op, and an eager expression."""

import argparse
import importlib
import multiprocessing
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median
from typing import Any, NamedTuple

# Imported by name, which spares mypy the minute that it takes to read torch.
torch: Any = importlib.import_module("torch")
generated: Any = importlib.import_module("generated")

# A batch takes a few milliseconds at most, so that on a busy machine some still run undisturbed.
_CPP_CALLS = 5000
_PYTHON_CALLS = 100
# A name, the operator, and whether its input requires a gradient.
_CASES = (("plain", "twice", False), ("plain, with a node", "twice", True), ("mutating", "negate", False))
_CPP_ONLY_CASES = (
    ("ufunc", "swiglu", False),
    ("::function that narrows", "scale", False),
    ("::function that writes, no formula", "accumulate", False),
)
# A name, and the dtype of the input of an operator that computes in float32.
_AUTOCAST_CASES = (("autocast, with nothing to cast", "float32"), ("autocast, with a cast", "bfloat16"))

Timer = Callable[[], float]


class Pair(NamedTuple):
    peer: float
    ours: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=9, help="a figure is the median over this many")
    parser.add_argument("--cpp-only", action="store_true", help="time only the calls from C++")
    options = parser.parse_args()
    # Where the loader puts the code can slow either side for a whole process, so each run gets a new one.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        runs = [pool.apply(_run, [options.cpp_only]) for _ in range(options.processes)]
    for title, rows in runs[0].items():
        print(f"\n{title:44}{'peer':>10}{'ours':>10}{'ratio':>8}  least and greatest ratio")
        for name in rows:
            pairs = [run[title][name] for run in runs]
            peer, ours = map(median, zip(*pairs, strict=True))
            ratios = [pair.ours / pair.peer for pair in pairs]
            print(f"  {name:42}{peer:10.1f}{ours:10.1f}{median(ratios):8.3f}  {min(ratios):.3f} {max(ratios):.3f}")


def _run(cpp_only: bool) -> dict[str, dict[str, Pair]]:
    torch.set_num_threads(1)
    tables = {"A call from C++, beside by_hand.cpp, ns": dict(_beside_hand_written())}
    if not cpp_only:
        tables["Overhead from Python, beside custom_op, ns"] = dict(_beside_custom_op())
        tables["swiglu of 4096 x 4096, beside eager, ms"] = dict(_beside_eager())
    return tables


def _beside_hand_written() -> Iterator[tuple[str, Pair]]:
    for name, operator, requires_grad in (*_CASES, *_CPP_ONLY_CASES):
        yield name, _both_from_cpp(operator, torch.ones(1, requires_grad=requires_grad))
    for name, dtype in _AUTOCAST_CASES:
        with torch.autocast("cpu"):
            pair = _both_from_cpp("precise", torch.ones(1, dtype=getattr(torch, dtype)))
        yield name, pair


def _both_from_cpp(operator: str, x: Any) -> Pair:
    peer, ours = _fastest([_cpp_timer(f"{side} {operator}", x) for side in ("by_hand", "generated")], rounds=100)
    return Pair(1e9 * peer, 1e9 * ours)


def _beside_custom_op() -> Iterator[tuple[str, Pair]]:
    """Compares our overhead with custom_op's. Overhead is a call from Python, less the operator's body."""
    peers = _custom_ops()
    for name, operator, requires_grad in _CASES:
        x = torch.ones(1, requires_grad=requires_grad)
        custom_op, body = peers[operator]
        timers = [
            _python_timer(partial(custom_op, x)),
            _python_timer(partial(body, x.detach())),
            _python_timer(partial(getattr(generated, operator), x)),
            _cpp_timer(f"body {operator}", x.detach()),
        ]
        peer, peer_body, ours, our_body = _fastest(timers, rounds=50)
        yield name, Pair(1e9 * (peer - peer_body), 1e9 * (ours - our_body))


def _custom_ops() -> dict[str, tuple[Any, Any]]:
    def twice(x: torch.Tensor) -> torch.Tensor:
        return x + x

    def negate(x: torch.Tensor) -> None:
        x.neg_()

    twice_op = torch.library.custom_op("custom::twice", twice, mutates_args=(), device_types="cpu")
    twice_op.register_autograd(lambda _, grad: twice_op(grad))
    negate_op = torch.library.custom_op("custom::negate", negate, mutates_args=["x"], device_types="cpu")
    return {"twice": (twice_op, twice), "negate": (negate_op, negate)}


def _beside_eager() -> Iterator[tuple[str, Pair]]:
    def eager(gate: Any, up: Any) -> Any:
        return torch.nn.functional.silu(gate) * up

    def step(function: Any, backward: bool, gate: Any, up: Any) -> None:
        result = function(gate, up)
        if backward:
            torch.autograd.grad(result, (gate, up), result)

    for dtype in ("float32", "bfloat16"):
        inputs = torch.randn(2, 4096, 4096, dtype=getattr(torch, dtype))
        torch.testing.assert_close(generated.swiglu(*inputs[:, 0]), eager(*inputs[:, 0]))
        for backward in (False, True):
            gate, up = (tensor.detach().requires_grad_(backward) for tensor in inputs)
            steps = [partial(step, function, backward, gate, up) for function in (eager, generated.swiglu)]
            peer, ours = _fastest([_python_timer(call, count=1) for call in steps], rounds=3)
            yield dtype + ", with backward" * backward, Pair(1e3 * peer, 1e3 * ours)


def _python_timer(call: Callable[[], object], count: int = _PYTHON_CALLS) -> Timer:
    timer = timeit.Timer(call, timer=time.thread_time)
    return lambda: timer.timeit(count) / count


def _cpp_timer(name: str, x: Any) -> Timer:
    loop = _python_timer(partial(torch.ops.loops.run, name, x, _CPP_CALLS), 1)
    return lambda: loop() / _CPP_CALLS


def _fastest(timers: Sequence[Timer], rounds: int) -> list[float]:
    """Returns the least CPU seconds of each timer. The timers take turns."""
    turns = [[timer() for timer in timers] for _ in range(rounds)]
    return [min(times) for times in zip(*turns, strict=True)]


if __name__ == "__main__":
    main()

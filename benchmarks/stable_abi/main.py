"""Times a library for the stable ABI beside the same kernels boxed by hand, and beside `register_autograd`."""

import argparse
import importlib
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.measure import ROOT

_SOURCE = Path(__file__).parent
# A batch takes a millisecond or so, so that on a busy machine some still run undisturbed.
_CALLS = 100
_ROUNDS = 200

Pair = tuple[float, float]
"""The microseconds of the peer's call, and of ours."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=9, help="a figure is the median over this many")
    parser.add_argument("--build", type=Path, help="a folder to build in and keep (default: a temporary one)")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        build = flags.build or Path(scratch, "build")
        _build(build)
        without_glue = Path(scratch, "without_glue")
        without_glue.mkdir()
        for name in ("generated.py", "libgenerated.so"):
            shutil.copy(build / name, without_glue)
        _report("With glue", build, flags.processes)
        _report("With no glue", without_glue, flags.processes)


def _build(folder: Path) -> None:
    generator: list[str | Path] = [sys.executable, "-m", "torchgen_lib", "ninja", _SOURCE / "ops.yaml", "-d", folder]
    generator += ["--namespace", "generated", "--stable-abi", "2.11", "--src", _SOURCE / "kernels.cpp"]
    subprocess.run([*generator, "--derivatives", _SOURCE / "derivatives.yaml"], check=True, cwd=ROOT)
    subprocess.run([Path(sys.executable).with_name("ninja"), "-j1", "-C", folder], check=True)


def _report(title: str, folder: Path, count: int) -> None:
    # Where the loader puts the code can slow either side for a whole process, so each run gets a new one.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        runs = [pool.apply(_run, [folder]) for _ in range(count)]
    print(f"\n{title + ': a call from Python, µs':58}{'peer':>8}{'ours':>8}{'ratio':>8}  least and greatest ratio")
    for name in runs[0]:
        pairs = [run[name] for run in runs]
        peer, ours = map(median, zip(*pairs, strict=True))
        ratios = [ours / peer for peer, ours in pairs]
        print(f"  {name:56}{peer:8.2f}{ours:8.2f}{median(ratios):8.3f}  {min(ratios):.3f} {max(ratios):.3f}")


def _run(folder: Path) -> dict[str, Pair]:
    # Imported by name, which spares mypy the minute that it takes to read torch.
    torch: Any = importlib.import_module("torch")
    sys.path.insert(0, str(folder))
    importlib.import_module("generated")
    torch.set_num_threads(1)
    ours, by_hand = torch.ops.generated, torch.ops.by_hand

    pairs = {}
    for mode, in_mode in (("", torch.enable_grad), (", in inference mode", torch.inference_mode)):
        with in_mode():
            x, total = torch.ones(1), torch.zeros(1)
            pairs[f"plain{mode}, beside TORCH_BOX"] = _both(by_hand.scale.default, ours.scale.default, x, 2.0)
            pairs[f"writing{mode}, beside TORCH_BOX"] = _both(by_hand.add_to.default, ours.add_to.default, x, total)
    if not any(folder.glob("libgenerated_glue*.so")):
        return pairs

    def remember_factor(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.factor = inputs[1]

    def backward(ctx: Any, grad: Any) -> Any:
        return registered(grad, ctx.factor), None

    def step(scale: Any, x: Any) -> Any:
        return torch.autograd.grad(scale(x, 2.0), x, grad)[0]

    registered = by_hand.scale_with_formula.default
    torch.library.register_autograd(registered, backward, setup_context=remember_factor)
    x, grad = torch.ones(1, requires_grad=True), torch.ones(1)
    steps = partial(step, registered), partial(step, ours.scale.default)
    assert [each(x).item() for each in steps] == [2.0, 2.0]
    pairs["with gradients, beside register_autograd"] = _both(registered, ours.scale.default, x, 2.0)
    pairs["and its backward, beside register_autograd"] = _both(*steps, x)
    return pairs


def _both(peer: Callable[..., object], ours: Callable[..., object], *arguments: object) -> Pair:
    """Returns the least CPU time of each call. The two take turns."""
    timers = [timeit.Timer(partial(call, *arguments), timer=time.thread_time) for call in (peer, ours)]
    turns = [[1e6 * timer.timeit(_CALLS) / _CALLS for timer in timers] for _ in range(_ROUNDS)]
    peer_times, our_times = zip(*turns, strict=True)
    return min(peer_times), min(our_times)


if __name__ == "__main__":
    main()

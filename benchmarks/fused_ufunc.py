"""Times the tutorial's `swiglu` on large tensors, beside Inductor's kernel for the same expression and a plain copy."""

from __future__ import annotations

import argparse
import ctypes
import importlib
import itertools
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torchgen_lib
from benchmarks.measure import ROOT

# Imported by name, which spares mypy the minute that it takes to read torch.
torch: Any = importlib.import_module("torch")

_SIZE = 4096
# The shape of `up`, beside a square `gate`.
_LAYOUTS = {"contiguous": (_SIZE, _SIZE), "row": (_SIZE,), "column": (_SIZE, 1)}
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60, help="a figure is the fastest of this many calls")
    parser.add_argument("--dtypes", nargs="+", default=["float32", "bfloat16"])
    parser.add_argument("--layouts", nargs="+", choices=list(_LAYOUTS), default=list(_LAYOUTS))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--page-faults", action="store_true", help="give each result new pages, as glibc does")
    options = parser.parse_args()
    if not options.page_faults:
        _keep_freed_memory()
    example = ROOT / "examples/ops"
    library = torchgen_lib.load(
        namespace="myops", ops=[str(example / "swiglu.yaml")], hdrs=[str(example / "swiglu_math.h")]
    )

    print(torch.backends.cpu.get_cpu_capability())
    print(f"{'':34}{'Inductor ms':>12}{'ours ms':>9}{'ratio':>7}{'ours GB/s':>11}{'copy GB/s':>11}{'share':>7}")
    for dtype, layout, threads in itertools.product(options.dtypes, options.layouts, options.threads):
        torch.set_num_threads(threads)
        gate = torch.randn(_SIZE, _SIZE, dtype=getattr(torch, dtype))
        up = torch.randn(_LAYOUTS[layout], dtype=gate.dtype)
        calls = [partial(_compiled(gate, up), gate, up), partial(library.swiglu, gate, up), gate.clone]
        torch.testing.assert_close(calls[1](), calls[0]())
        peer, ours, copy = _fastest(calls, options.rounds, time.thread_time if threads == 1 else time.perf_counter)
        # Each counts the bytes that it must read and write.
        our_rate = (2 * gate.nbytes + up.nbytes) / ours / 1e9
        copy_rate = 2 * gate.nbytes / copy / 1e9
        print(
            f"{f'{dtype}, {layout}, {threads} threads':34}{1e3 * peer:12.2f}{1e3 * ours:9.2f}{ours / peer:7.2f}"
            f"{our_rate:11.1f}{copy_rate:11.1f}{our_rate / copy_rate:7.2f}",
            flush=True,
        )


def _keep_freed_memory() -> None:
    """Makes every result reuse the pages of the last. Page faults cost all sides alike, and would hide the loops."""
    libc = ctypes.CDLL(None)
    if not libc.mallopt(_M_MMAP_MAX, 0) or not libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1):
        raise SystemExit("this allocator cannot be told to keep its memory: pass --page-faults")


def _compiled(gate: Any, up: Any) -> Any:
    """Returns Inductor's code for these shapes and this number of threads, without Dynamo's guards around it."""
    make_fx = importlib.import_module("torch.fx.experimental.proxy_tensor").make_fx
    graph = make_fx(lambda gate, up: torch.nn.functional.silu(gate) * up)(gate, up)
    return importlib.import_module("torch._inductor").compile(graph, [gate, up])


def _fastest(calls: Sequence[Callable[[], object]], rounds: int, clock: Callable[[], float]) -> list[float]:
    """Returns the least seconds of each call. They take turns in every order, as each leaves data in the caches."""
    least = [float("inf")] * len(calls)
    orders = itertools.cycle(itertools.permutations(range(len(calls))))
    for order in itertools.islice(orders, rounds):
        for index in order:
            start = clock()
            calls[index]()
            least[index] = min(least[index], clock() - start)
    return least


if __name__ == "__main__":
    main()

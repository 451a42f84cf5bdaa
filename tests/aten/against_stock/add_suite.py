"""The suite for the `add` ufunc: every dtype, through each of its loops, on this process's instruction set."""

import ctypes
from collections.abc import Iterator
from pathlib import Path

import debug_info
import torch
from outcome import Call
from recorder import Case, Recorder

DTYPES = (
    *("bool", "uint8", "int8", "int16", "int32", "int64"),
    *("float16", "bfloat16", "float32", "float64", "complex32", "complex64", "complex128"),
)
# Several of the widest vectors, and a tail for the scalar loop.
_LENGTH = 5 * 64 + 7


def record(recorder: Recorder) -> None:
    for name in DTYPES:
        dtype = getattr(torch, name)
        recorder.begin(Case("add", "making inputs", name, "all"))
        for layout, operands in list(_operands(dtype)):
            for alpha in _alphas(dtype):
                call = Call(torch.add, operands, {"alpha": alpha})
                recorder.call(Case("add", layout, name, f"alpha={alpha}"), call)
    # No loop is generated for this dtype, and the refusal comes from generated code.
    unsupported = torch.ones(3, dtype=torch.uint16)
    recorder.call(Case("add", "unsupported", "uint16", "alpha=1"), Call(torch.add, (unsupported, unsupported)))
    if recorder.library:
        recorder.begin(Case("add", "finding the loop that ran", "any dtype", "all"))
        _check_our_loop_runs(recorder.library)


def _operands(dtype: torch.dtype) -> Iterator[tuple[str, tuple[torch.Tensor, torch.Tensor]]]:
    left, right = _random(dtype), _random(dtype)
    yield "contiguous", (left, right)
    yield "strided", (left[::2], right[::2])
    yield "scalar on the left", (left[0], right)
    # A power of two, whose products are exact: stock's optimiser lifts this product out of some loops, unfused.
    yield "scalar on the right", (left, torch.tensor(2).to(dtype))
    if dtype.is_floating_point:
        limits = torch.finfo(dtype)
        edges = torch.tensor([0.0, -0.0, torch.inf, -torch.inf, torch.nan, limits.max, limits.tiny / 2], dtype=dtype)
        yield "edge values", (edges.repeat(len(edges)), edges.repeat_interleave(len(edges)))


def _random(dtype: torch.dtype) -> torch.Tensor:
    if dtype.is_complex:
        return torch.randn(_LENGTH, dtype=torch.complex128).to(dtype)
    if dtype.is_floating_point:
        return torch.randn(_LENGTH, dtype=dtype)
    return torch.randint(0, 2, (_LENGTH,)).bool() if dtype == torch.bool else torch.randint(2**62, (_LENGTH,)).to(dtype)


def _alphas(dtype: torch.dtype) -> tuple[complex, ...]:
    if dtype == torch.bool:
        return (True, False)
    if dtype.is_complex:
        # Powers of two, whose products are exact. Which half of a complex product is fused is the optimiser's
        # choice, so with any other alpha the last bit depends on the compiler and its flags.
        return (1, -2, 0.5 - 4j)
    # A product with 0.3 is inexact, which tells a fused multiply-add from two roundings.
    return (1, -3, 0.3) if dtype.is_floating_point else (1, 3)


def _check_our_loop_runs(library: Path) -> None:
    """Puts a spy in the library's dispatch slot for this instruction set: each form of add must then call it."""
    offsets = debug_info.symbol_offsets(library)
    assert "at::native::add_stub" in offsets, "the library has no add ufunc of its own"
    # A stub starts with a cache of the loop that it chose.
    cache = ctypes.c_void_p.in_dll(ctypes.CDLL(str(library)), "_ZN2at6native8add_stubE")
    base = ctypes.addressof(cache) - offsets["at::native::add_stub"]
    # As in stock PyTorch, REGISTER_DISPATCH leaves the AVX512 slot empty, and AVX2 serves.
    capability = torch.backends.cpu.get_cpu_capability().replace("AVX512", "AVX2")
    (name,) = (name for name in offsets if name.endswith(f"::add_stub_DECLARE_DISPATCH_type>::{capability}"))
    slot = ctypes.c_void_p.from_address(base + offsets[name])
    loop = slot.value or 0
    assert base < loop < base + max(offsets.values()), f"the {capability} loop of add is not in the library"

    calls: list[None] = []
    spy = ctypes.CFUNCTYPE(None)(lambda: calls.append(None))
    ones = torch.ones(3)
    cache.value, slot.value = None, ctypes.cast(spy, ctypes.c_void_p).value
    torch.add(ones, ones)
    torch.add(ones, ones, out=torch.empty(3))
    ones.add_(ones)
    cache.value, slot.value = None, loop
    assert len(calls) == 3, f"{len(calls)} of 3 forms of add reached the library's {capability} loop"

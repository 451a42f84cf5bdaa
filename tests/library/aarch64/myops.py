"""Stands in for a library's module, and has `server.cpp` run each call on an emulated processor.

So checks that are written for this machine's PyTorch can test a library that was built for another processor.

A call is the operator's name, the numbers of positional and keyword arguments, and the arguments. Each is the name of
its type and its value, in words. A tensor's words are followed by its bytes. The answer is a tensor or an error.
"""

import ctypes
import functools
import json
import os
import subprocess

import torch

# By the number that C++ has for each.
_DTYPES = {
    **{0: torch.uint8, 1: torch.int8, 2: torch.int16, 3: torch.int32, 4: torch.int64, 11: torch.bool},
    **{5: torch.half, 6: torch.float, 7: torch.double, 15: torch.bfloat16, 23: torch.float8_e5m2},
    **{8: torch.chalf, 9: torch.cfloat, 10: torch.cdouble},
}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_server = subprocess.Popen(json.loads(os.environ["SERVER_COMMAND"]), stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def __getattr__(name):
    if name.startswith("_"):
        raise AttributeError(name)
    return functools.partial(_call, name)


def _call(name, *positional, **keywords):
    _send("myops::" + name, len(positional), len(keywords))
    for value in positional:
        _send_value(value)
    for keyword, value in keywords.items():
        _send(keyword)
        _send_value(value)
    _server.stdin.flush()

    kind, *numbers = _server.stdout.readline().split()
    if kind == b"error":
        raise RuntimeError(_server.stdout.read(int(numbers[0])).decode())
    code, *sizes = map(int, numbers)
    result = torch.empty(sizes, dtype=_DTYPES[code])
    ctypes.memmove(result.data_ptr(), _server.stdout.read(result.nbytes), result.nbytes)
    return result


def _send(*words):
    _server.stdin.write(" ".join(map(str, words)).encode() + b"\n")


def _send_value(value):
    if isinstance(value, torch.Tensor):
        _send_tensor(value)
    elif isinstance(value, complex):
        _send("complex", value.real, value.imag)
    else:
        _send(type(value).__name__, +value)


def _send_tensor(tensor):
    """Sends the memory from its first element to its last, so that it has the same gaps over there."""
    dimensions = list(zip(tensor.shape, tensor.stride(), strict=True))
    _send("Tensor", _CODES[tensor.dtype], tensor.dim(), *(f"{size} {stride}" for size, stride in dimensions))
    if tensor.numel():
        span = 1 + sum((size - 1) * stride for size, stride in dimensions)
        _server.stdin.write(ctypes.string_at(tensor.data_ptr(), span * tensor.itemsize))

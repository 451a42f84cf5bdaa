"""What the checks need of a device. Each function also serves the CPU, so the checks also run without a GPU."""

import contextlib

import torch
from torch.testing import assert_close

# About a tenth of a second.
_DELAY_CYCLES = 200_000_000


class Transfer:
    """Moves tensors to a device and back."""

    def __init__(self, device):
        self.device = device

    def there(self, tensor):
        """Returns a copy with the same strides and offset, which `to` would not keep."""
        memory = torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage()).to(self.device, copy=True)
        return memory.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())

    def back(self, tensor):
        assert tensor.device.type == self.device
        return tensor.cpu()


def rows_beyond_32_bits(width, device):
    """Returns how many rows have more than 2^31 elements together. On the CPU a few stand in for them."""
    return 2**31 // width + 3 if device == "cuda" else 50


def assert_every_row_is(matrix, row):
    """Reads the matrix without making another of its size."""
    assert_close(matrix.amin(0), row)
    assert_close(matrix.amax(0), row)


def assert_uses_current_stream(function, arguments):
    """A kernel on any other stream would not wait for its inputs, and would read zeros."""
    expected = function(*(argument.clone() for argument in arguments))
    inputs = [torch.zeros_like(argument) for argument in arguments]
    with _side_stream(arguments[0].device) as delay:
        # The stream's first allocations may wait for the device, which would hide the fault.
        function(*inputs)
        delay()
        _fill(inputs, arguments)
        results = function(*inputs)
    assert_close(results, expected, rtol=0, atol=0)


def assert_can_be_replayed(function, arguments):
    """A graph that is captured with zeros must give the right results for the values that replace them."""
    expected = function(*(argument.clone() for argument in arguments))
    inputs = [torch.zeros_like(argument) for argument in arguments]
    replay = _captured(lambda: function(*inputs), arguments[0].device)
    _fill(inputs, arguments)
    assert_close(replay(), expected, rtol=0, atol=0)


def _fill(tensors, values):
    for tensor, value in zip(tensors, values, strict=True):
        tensor.copy_(value)


@contextlib.contextmanager
def _side_stream(device):
    """Runs the block on a new stream. Its value is a function that keeps that stream busy for a while."""
    if device.type != "cuda":
        yield lambda: None
        return
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        yield lambda: torch.cuda._sleep(_DELAY_CYCLES)
    torch.cuda.synchronize()


def _captured(function, device):
    """Returns a function that replays the call as a CUDA graph, and returns its results."""
    if device.type != "cuda":
        return function
    with _side_stream(device):
        function()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = function()

    def replay():
        graph.replay()
        return results

    return replay

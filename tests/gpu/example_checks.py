"""What tests/library/example leaves out of the kernels of examples/ops: streams, graphs, and very large inputs."""

import myops
import pytest
import torch
from devices import assert_can_be_replayed, assert_every_row_is, assert_uses_current_stream, rows_beyond_32_bits
from torch.testing import assert_close

WIDTH = 602


def rotated(x, y):
    cos, sin = y[:1].chunk(2, -1)
    myops.apply_rotary(x[:1], x[1:], cos, sin)
    return x


def rms_norm_backward(x, y):
    return myops.rms_norm_backward(y, y[:, :1], x, x[:, :1].abs(), y[0])


CALLS = {
    "swiglu": myops.swiglu,
    "swiglu_backward": lambda x, y: myops.swiglu_backward(y, x, y),
    "logmeanexp": lambda x, y: myops.logmeanexp(x, 0),
    "rms_norm": lambda x, y: myops.rms_norm(x, y[0]),
    "rms_norm without a weight": lambda x, y: myops.rms_norm(x),
    "rms_norm_backward": rms_norm_backward,
    "apply_rotary": rotated,
}


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("call", CALLS)
def test_like_the_cpu_kernel(call, dtype, device):
    """Little else runs on the device here, so these are the checks for the sanitizers."""
    x, y = torch.randn(2, 37, WIDTH, dtype=dtype)
    results = CALLS[call](x.to(device, copy=True), y.to(device))
    assert_close(results, CALLS[call](x, y), check_device=False, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("check", [assert_uses_current_stream, assert_can_be_replayed])
@pytest.mark.parametrize("call", CALLS)
def test_streams_and_graphs(call, check, device):
    check(CALLS[call], torch.randn(2, 37, WIDTH, device=device).unbind())


@pytest.mark.parametrize("side", [0, 1])
def test_gradients_with_a_cpu_scalar(side, device):
    inputs = [torch.randn(100, device=device, requires_grad=True)]
    inputs.insert(side, torch.tensor(1.5, requires_grad=True))
    ours = myops.swiglu(*inputs)
    theirs = torch.nn.functional.silu(inputs[0]) * inputs[1]
    assert_close(ours, theirs)
    gradients = [torch.autograd.grad(result.sum(), inputs) for result in (ours, theirs)]
    assert_close(*gradients, rtol=1e-4, atol=1e-4)


def test_more_elements_than_32_bits_can_count(device):
    small = torch.randn(1, WIDTH, device=device).half().repeat(2, 1)
    large = small[0].repeat(rows_beyond_32_bits(WIDTH, device), 1)
    calls = [myops.swiglu, lambda x, y: myops.logmeanexp(x, 1, True), lambda x, y: myops.rms_norm(x)[0]]
    for call in (*calls, rms_norm_backward):
        assert_every_row_is(call(large, large), call(small, small)[0])
    assert_every_row_is(rotated(large, small), rotated(small.clone(), small)[0])

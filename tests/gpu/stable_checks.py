"""The CUDA kernel of tests/library/stable/cuda, which uses the stable ABI."""

import myops
import pytest
import torch
from devices import assert_can_be_replayed, assert_uses_current_stream


@pytest.fixture
def inputs(device):
    if device != "cuda":
        pytest.skip("the operator has only a CUDA kernel")
    return [torch.randn(50_000, device=device) for _ in range(2)]


def test_values_and_checks(inputs):
    x, y = inputs
    torch.testing.assert_close(myops.add_scaled(x, y, 2.0), x + 2 * y)
    with pytest.raises(RuntimeError, match="add_scaled"):
        myops.add_scaled(x, y.cpu(), 2.0)
    with pytest.raises(RuntimeError, match="add_scaled"):
        myops.add_scaled(x, y[1:], 2.0)


@pytest.mark.parametrize("check", [assert_uses_current_stream, assert_can_be_replayed])
def test_streams_and_graphs(check, inputs):
    check(lambda x, y: myops.add_scaled(x, y, 2.0), inputs)

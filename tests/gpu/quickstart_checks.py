"""The quickstart's operator."""

import myops
import pytest
import torch
from torch.testing import assert_close


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_values_gradient_and_vmap(dtype, device):
    x = torch.randn(3, 2000, dtype=dtype, device=device, requires_grad=True)
    ours, theirs = myops.softclip(x, limit=2), 2 * torch.tanh(x / 2)
    assert_close(ours, theirs)
    assert_close(torch.autograd.grad(ours.sum(), x), torch.autograd.grad(theirs.sum(), x))
    assert_close(torch.vmap(myops.softclip, 1)(x), torch.tanh(x).t())

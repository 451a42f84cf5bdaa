from types import SimpleNamespace

import myops
import pytest
import torch
from operator_checks import OperatorChecks, assert_close


def rms_norm(x, weight=None, eps=1e-6):
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    rstd = (wide.square().mean(-1, keepdim=True) + eps).rsqrt()
    output = wide * rstd if weight is None else wide * rstd * weight
    return output.to(x.dtype), rstd


class TestRmsNorm(OperatorChecks):
    operator = torch.ops.myops.rms_norm.default
    samples = SimpleNamespace(
        plain=lambda new, n: (new(2, n, 5), new(5)),
        no_weight=lambda new, n: (new(n), None, 0.5),
        empty=lambda new, n: (new(0, n), new(n)),
        non_contiguous=lambda new, n: (new(5, n).t(), new(10)[::2]),
        mixed_dtypes=lambda new, n: (new(n, 5, dtype=torch.float16), new(5)),
        bfloat16=lambda new, n: (new(n, 5, dtype=torch.bfloat16), new(5, dtype=torch.bfloat16)),
    )

    def call(self, *arguments):
        return myops.rms_norm(*arguments)

    def reference(self, *arguments):
        return rms_norm(*arguments)


class TestRmsNormBackward(OperatorChecks):
    operator = torch.ops.myops.rms_norm_backward.default
    samples = SimpleNamespace(
        plain=lambda new, n: (new(n, 5), new(n, 1), new(n, 5), new(n, 1), new(5)),
        no_weight=lambda new, n: (new(5, n).t(), new(n, 1), new(n, 5), new(n, 1), None),
    )

    def call(self, *arguments):
        return myops.rms_norm_backward(*arguments)

    def reference(self, grad_output, grad_rstd, x, rstd, weight):
        grad = grad_output if weight is None else grad_output * weight
        return rstd * grad - x * rstd**3 / x.shape[-1] * (grad_rstd + (grad * x).sum(-1, keepdim=True))


def test_many_wide_rows_broadcast_from_one(device):
    x = torch.randn(1000, device=device, dtype=torch.float64, requires_grad=True)
    weight = torch.randn(1, device=device, dtype=torch.float64, requires_grad=True)
    grad = torch.randn(100, 1000, device=device, dtype=torch.float64)
    ours = myops.rms_norm(x.expand(100, 1000), weight.expand(1000))[0]
    theirs = torch.nn.functional.rms_norm(x.expand(100, 1000), [1000], weight.expand(1000), 1e-6)
    assert_close(ours, theirs, x)
    assert_close(torch.autograd.grad(ours, (x, weight), grad), torch.autograd.grad(theirs, (x, weight), grad), x)


def test_wrong_weight(device):
    with pytest.raises(RuntimeError, match=r"weight must have the shape \[3\], not \[2\]"):
        myops.rms_norm(torch.ones(2, 3, device=device), torch.ones(2, device=device))

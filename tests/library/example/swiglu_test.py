from types import SimpleNamespace

import myops
import pytest
import torch
from operator_checks import OperatorChecks, OutChecks, assert_close


def swiglu(gate, up):
    dtype = torch.result_type(gate, up)
    return (torch.nn.functional.silu(gate.double()) * up.double()).to(dtype)


class TestSwiglu(OperatorChecks):
    operator = torch.ops.myops.swiglu.default
    samples = SimpleNamespace(
        plain=lambda new, n: (new(n, 37), new(n, 37)),
        empty=lambda new, n: (new(0, n), new(0, n)),
        non_contiguous=lambda new, n: (new(5, n).t(), new(n, 10)[:, ::2]),
        broadcast=lambda new, n: (new(n, 1), new(5)),
        mixed_dtypes=lambda new, n: (new(n, 5, dtype=torch.float16), new(n, 5, dtype=torch.float64)),
        integer_gate=lambda new, n: (new(n, 5, dtype=torch.int64), new(n, 5)),
        bfloat16=lambda new, n: (new(n, 37, dtype=torch.bfloat16), new(n, 37, dtype=torch.bfloat16)),
    )

    def call(self, gate, up):
        return myops.swiglu(gate, up)

    def reference(self, gate, up):
        return swiglu(gate, up)


class TestSwigluInPlace(OperatorChecks):
    operator = torch.ops.myops.swiglu_.default
    written = 1
    samples = SimpleNamespace(
        plain=lambda new, n: (new(n, 5), new(n, 5)),
        empty=lambda new, n: (new(0, n), new(0, n)),
        non_contiguous=lambda new, n: (new(5, n).t(), new(n, 10)[:, ::2]),
        broadcast=lambda new, n: (new(n, 5), new(5)),
        mixed_dtypes=lambda new, n: (new(n, 5), new(n, 5, dtype=torch.float64)),
    )

    def call(self, gate, up):
        return myops.swiglu_(gate, up)

    def reference(self, gate, up):
        return gate.copy_(swiglu(gate.clone(), up).to(gate.dtype))


class TestSwigluOut(OutChecks):
    operator = torch.ops.myops.swiglu.out
    samples = SimpleNamespace(
        plain=lambda new, n: (new(n, 5), new(n, 5), new(n, 5)),
        empty=lambda new, n: (new(0, n), new(0, n), new(0, n)),
        non_contiguous=lambda new, n: (new(n, 5), new(n, 10)[:, ::2], new(n, 5)),
        broadcast=lambda new, n: (new(n, 1), new(5), new(n, 5)),
        mixed_dtypes=lambda new, n: (new(n, 5, dtype=torch.float16), new(n, 5), new(n, 5, dtype=torch.float64)),
    )

    def call(self, gate, up, out):
        return myops.swiglu(gate, up, out=out)

    def reference(self, gate, up, out):
        return out.copy_(swiglu(gate, up))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_large_and_extreme_inputs(device, dtype):
    gate = torch.linspace(-200, 200, 100_003, device=device).to(dtype)
    up = torch.randn_like(gate)
    assert_close(myops.swiglu(gate, up), swiglu(gate, up), gate)


def test_out_is_resized(device):
    gate, up, out = torch.randn(3, 1, device=device), torch.randn(4, device=device), torch.empty(0, device=device)
    assert myops.swiglu(gate, up, out=out) is out
    assert_close(out, swiglu(gate, up), out)


def test_out_refuses_gradients(device):
    gate = torch.randn(3, device=device, requires_grad=True)
    with pytest.raises(RuntimeError, match="out="):
        myops.swiglu(gate, gate, out=torch.empty(3, device=device))


def test_writing_a_saved_tensor_is_caught(device):
    gate = torch.randn(3, device=device, requires_grad=True).exp()
    myops.swiglu_(gate, torch.ones(3, device=device))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        gate.sum().backward()

"""Runs the operators of `ops.yaml` that have `autocast`."""

import myops
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

F16, BF16, F32, F64 = torch.float16, torch.bfloat16, torch.float32, torch.float64


def ones(*dtypes):
    return [torch.ones(2, dtype=dtype) for dtype in dtypes]


@pytest.mark.parametrize(
    ("op", "inputs", "expected"),
    [
        (myops.precise, (BF16, F16), F32),
        (myops.quick, (F32, F16), BF16),
        (myops.quick, (F64, F32), F64),
        (myops.quick, (torch.int32, torch.int32), torch.int32),
        (myops.quick, (torch.complex64, torch.complex64), torch.complex64),
        (myops.widest, (BF16, F32), F32),
        (myops.widest, (BF16, BF16), BF16),
        (myops.widest, (F16, BF16), F32),
        (myops.widest, (F64, BF16), F64),
    ],
)
def test_the_policies(op, inputs, expected):
    with torch.autocast("cpu"):
        assert op(*ones(*inputs)).dtype == expected
        assert torch.is_autocast_enabled("cpu")


def test_nothing_is_cast_while_autocast_is_off_and_an_error_leaves_it_on():
    assert myops.quick(*ones(F32, F32)).dtype == F32
    with torch.autocast("cpu", dtype=F16):
        with pytest.raises(RuntimeError, match="the dtypes differ"):
            myops.quick(*ones(F32, torch.int32))
        assert myops.quick(*ones(F32, F32)).dtype == F16


@pytest.mark.parametrize("device", ["cuda", "xpu", "mps", "mtia", "hpu", "ipu", "xla", "maia"])
def test_other_devices_have_their_own_switch_and_dtype(device):
    assert torch._C._dispatch_has_kernel_for_dispatch_key("myops::quick", f"Autocast{device.upper()}")
    if device != "cuda":
        return  # PyTorch cannot make even fake tensors for a device that it was not built for.
    with FakeTensorMode():
        x = torch.empty(2, device="cuda")
        with torch.autocast("cpu"):
            assert myops.quick(x, x).dtype == F32
        torch.set_autocast_enabled("cuda", True)
        try:
            assert myops.quick(x, x).dtype == F16
            assert myops.quick(torch.empty(2), torch.empty(2)).dtype == F32
        finally:
            torch.set_autocast_enabled("cuda", False)


def test_tensors_in_containers():
    [x] = ones(F32)
    with torch.autocast("cpu"):
        assert [t.dtype for t in myops.copies(x, x, [x], [None, x], [x], {"a": x}, x)] == [BF16] * 6 + [F32]
        assert [t.dtype for t in myops.copies(x, None, [x], [None, x], None, {"a": x}, x)] == [BF16] * 6 + [F32]


def test_floating_results_are_cast_back():
    with torch.autocast("cpu"):
        value, place = myops.peak(torch.tensor([1, 3, 2], dtype=BF16))
    assert (value.dtype, value.item(), place.dtype, place.item()) == (BF16, 3, torch.int64, 1)


def test_a_written_argument_is_the_callers_own():
    total, x = ones(BF16, F32)
    with torch.autocast("cpu"):
        assert myops.accumulate(total, x).dtype == F32
        assert [t.dtype for t in myops.accumulate_functional(total, x)] == [F32, BF16]
        assert myops.accumulate(*ones(F32, BF16)).dtype == F32
    assert total.tolist() == [2, 2]


def test_in_place_and_out_forms_are_not_cast():
    x = torch.full((2,), 1.001)
    with torch.autocast("cpu"):
        assert torch.equal(myops.quick(x, x, out=torch.empty(0)), x + x)
        assert torch.equal(myops.quick_(x.clone(), x), x + x)


@pytest.mark.parametrize("cached", [True, False])
def test_gradients_and_the_cache_of_weights(cached):
    weight = torch.ones(2, requires_grad=True)
    with torch.autocast("cpu", cache_enabled=cached):
        y = myops.quick(weight, weight)
    first, second = (node for node, _ in y.grad_fn.next_functions)
    assert (first is second) == cached
    y.sum().backward()
    assert (weight.grad.dtype, weight.grad.tolist()) == (F32, [2, 2])


@pytest.mark.parametrize("inside", [True, False])
def test_compiled(inside):
    def calls(x, total):
        results = [myops.precise(x.bfloat16(), x).detach(), myops.quick(x, x), myops.peak(x.detach().half())[0]]
        x = x.detach()
        return *results, myops.accumulate(total, x.bfloat16()), myops.quick_(x.clone(), x)

    def function(x, total):
        if not inside:
            return calls(x, total)
        with torch.autocast("cpu"):
            return calls(x, total)

    outcomes = []
    for call in (function, torch.compile(function, backend="aot_eager", fullgraph=True)):
        x, total = torch.full((2,), 1.001, requires_grad=True), torch.zeros(2)
        with torch.autocast("cpu", enabled=not inside):
            results = call(x, total)
        results[1].sum().backward()
        outcomes.append((*results, total, x.grad))
    assert [t.dtype for t in outcomes[0]] == [F32, BF16, F16, F32, F32, F32, F32]
    torch.testing.assert_close(outcomes[1], outcomes[0], rtol=0, atol=0)


@pytest.mark.filterwarnings("error")
def test_a_librarys_own_rule_takes_the_place_of_the_key():
    with torch.library._scoped_library("myops", "FRAGMENT") as library, torch.autocast("cpu"):
        torch.library.register_autocast("myops::widest", "cpu", F16, lib=library)
        assert myops.widest(*ones(F32, F32)).dtype == F16

from types import SimpleNamespace

import myops
import pytest
import torch
from operator_checks import OperatorChecks, build
from torch.profiler import ProfilerActivity, profile


def apply_rotary(q, k, cos, sin):
    for x in q, k:
        a, b = x.to(torch.float64, copy=True).chunk(2, -1)
        x.copy_(torch.cat([a * cos - b * sin, b * cos + a * sin], -1).to(x.dtype))


def separate(rotate, q, k, cos, sin):
    rotate(q, k, cos, sin)
    return q, k


def packed(rotate, qkv, cos, sin):
    """As after a fused projection: four query heads, then two of keys and two of values."""
    rotate(qkv[:, :4], qkv[:, 4:6], cos, sin)
    return qkv


class TestRotary(OperatorChecks):
    operator = torch.ops.myops.apply_rotary.default
    written = constants = 2
    samples = SimpleNamespace(
        broadcast=lambda new, n: (new(2, n, 4, 6), new(2, n, 2, 6), new(n, 1, 3), new(n, 1, 3)),
        same_shapes=lambda new, n: (new(n, 6), new(n, 6), new(n, 3), new(n, 3)),
        empty=lambda new, n: (new(0, n, 6), new(0, n, 6), new(n, 3), new(n, 3)),
        non_contiguous=lambda new, n: (new(6, n).t(), new(n, 12)[:, ::2], new(3, n).t(), new(n, 6)[:, ::2]),
        mixed_dtypes=lambda new, n: (new(n, 6, dtype=torch.bfloat16), new(n, 6, dtype=torch.float16), new(3), new(3)),
    )

    def call(self, *arguments):
        return separate(myops.apply_rotary, *arguments)

    def reference(self, *arguments):
        return separate(apply_rotary, *arguments)


class TestRotaryOnSlices(OperatorChecks):
    operator = torch.ops.myops.apply_rotary.default
    written, constants = 1, 2
    samples = SimpleNamespace(broadcast=lambda new, n: (new(n, 8, 6), new(n, 1, 3), new(n, 1, 3)))

    def call(self, *arguments):
        return packed(myops.apply_rotary, *arguments)

    def reference(self, *arguments):
        return packed(apply_rotary, *arguments)

    def opcheck_arguments(self, arguments):
        (qkv, cos, sin), _ = super().opcheck_arguments(arguments)
        return (qkv[:, :4], qkv[:, 4:6], cos, sin), {}


def allocated_bytes(function, arguments):
    function(*arguments)
    with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as profiler:
        function(*arguments)
    events = profiler.profiler.kineto_results.events()
    return sum(max(event.nbytes(), 0) for event in events if event.name() == "[memory]")


@pytest.mark.parametrize("checks", [TestRotary, TestRotaryOnSlices])
def test_compiled_call_copies_nothing(checks, device):
    arguments = build(checks.samples.broadcast, device)
    inductor, functional = (
        torch.compile(checks().call, backend=backend, fullgraph=True, dynamic=True)
        for backend in ("inductor", "aot_eager")
    )
    assert allocated_bytes(inductor, arguments) == 0
    # This backend runs the functional graph as it is, which shows that the measurement does see copies.
    assert allocated_bytes(functional, arguments) >= sum(tensor.nbytes for tensor in arguments[: checks.written])


def test_both_version_counters_advance(device):
    q, k, cos, sin = build(TestRotary.samples.broadcast, device)
    myops.apply_rotary(q, k, cos, sin)
    assert [tensor._version for tensor in (q, k, cos, sin)] == [1, 1, 0, 0]


def test_a_derivative_with_no_formula_is_an_error(device):
    q, k, cos, sin = build(TestRotary.samples.broadcast, device)
    with pytest.raises(NotImplementedError, match="apply_rotary"):
        torch.func.jvp(lambda cos: separate(myops.apply_rotary, q.clone(), k.clone(), cos, sin), (cos,), (cos,))
    myops.apply_rotary(q, k, cos.requires_grad_(), sin)
    with pytest.raises(RuntimeError, match=r"(?s)apply_rotary.*cos|cos.*apply_rotary"):
        q.sum().backward()


def test_a_refused_call_writes_nothing(device):
    q, k, cos, sin = build(TestRotary.samples.broadcast, device)
    before = q.clone()
    with pytest.raises(RuntimeError, match="even size"):
        myops.apply_rotary(q, k[..., :5], cos, sin)
    with pytest.raises(RuntimeError, match="single memory location"):
        myops.apply_rotary(q, q, cos, sin)
    assert torch.equal(q, before)

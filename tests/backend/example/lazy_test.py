import sys

import pytest
import torch
import torch.nn.functional as F
from torch import _lazy
from torch._lazy import config, debug, ir_cache, metrics

X, Y = torch.randn(2, 4, 6, generator=torch.Generator().manual_seed(0))

# Each node, and a call that records it.
CALLS = [
    ("AddTensor", lambda x, y: torch.add(x, y, alpha=2.5)),
    ("AddTensor", lambda x, y: (x > 0).int() + 0.5),
    ("AddTensor", lambda x, y: x.clone().add_(y)),
    ("Addmm", lambda x, y: torch.addmm(x[:, :4], x, y.T, beta=0.5, alpha=3)),
    ("ArangeStartOut", lambda x, y: torch.arange(2, 17, 3, device=x.device)),
    ("AvgPool2d", lambda x, y: F.avg_pool2d(x[None], (2, 3), padding=1, divisor_override=5)),
    ("Cat", lambda x, y: torch.cat([x, y, x], dim=1)),
    ("Clamp", lambda x, y: x.clamp(-0.25, 0.5)),
    ("Clamp", lambda x, y: x.clamp(max=0.5)),
    ("ClampTensor", lambda x, y: x.clamp(min=y)),
    ("ConstantPadNd", lambda x, y: F.pad(x, (1, 2, 0, 3), value=7.5)),
    ("Convolution", lambda x, y: F.conv1d(x[None], y.view(2, 4, 3), stride=2)),
    ("Convolution", lambda x, y: F.conv1d(x[None], y.view(2, 4, 3), bias=y[0, :2])),
    ("Cumsum", lambda x, y: x.cumsum(1, dtype=torch.float64)),
    ("DivTensorMode", lambda x, y: x.div(y, rounding_mode="floor")),
    ("DivTensorMode", lambda x, y: x.div(y, rounding_mode=None)),
    ("Dot", lambda x, y: x[0].dot(y[1])),
    ("ExpandCopy", lambda x, y: x.expand(3, -1, 6)),
    ("Flip", lambda x, y: x.flip(0, 1)),
    ("Gelu", lambda x, y: F.gelu(x, approximate="tanh")),
    ("MaxDim", lambda x, y: tuple(x.max(1, keepdim=True))),
    ("NativeLayerNorm", lambda x, y: torch.native_layer_norm(x, [6], None, y[0], 0.1)),
    ("PermuteCopy", lambda x, y: x.view(2, 3, 4).permute(2, 0, 1)),
    ("Roll", lambda x, y: x.roll((1, -2), (0, 1))),
    ("Scale", lambda x, y: -x),
    ("Selu", lambda x, y: torch.selu(x)),
    ("SliceCopyTensor", lambda x, y: x[:, 1:5:2]),
    ("SliceCopyTensor", lambda x, y: torch.slice_copy(x, 1, None, 4)),
    ("SmoothL1Loss", lambda x, y: F.smooth_l1_loss(x, y, reduction="sum", beta=0.5)),
    ("Softmax", lambda x, y: x.softmax(0)),
    ("Sort", lambda x, y: tuple(x.sort(descending=True))),
    ("Stack", lambda x, y: torch.stack([x, y], dim=2)),
    ("SumDimIntlist", lambda x, y: x.sum([1], keepdim=True)),
    ("SumDimIntlist", lambda x, y: x.sum(None)),
    ("Topk", lambda x, y: tuple(x.topk(2, dim=0, largest=False))),
    ("UpsampleNearest2d", lambda x, y: F.interpolate(x[None, None], scale_factor=1.5)),
]


@pytest.fixture(scope="session", autouse=True)
def backend():
    torch.ops.load_library(sys.argv[1])
    torch.ops.my_lazy.init()
    config.set_reuse_ir(True)


@pytest.fixture(autouse=True)
def fresh_state():
    ir_cache.reset()
    metrics.reset()
    config.set_force_fallback("")


def step(call, x=X, y=Y):
    """Records the call, runs the graph, and gives the results."""
    _lazy.mark_step()
    results = call(x.to("lazy"), y.to("lazy"))
    results = results if isinstance(results, tuple) else (results,)
    inferred = [(result.shape, result.dtype) for result in results]
    results = tuple(result.cpu() for result in results)
    assert inferred == [(result.shape, result.dtype) for result in results]
    return results if len(results) > 1 else results[0]


def reuses(node):
    """PyTorch counts these by the C++ class, so its own nodes count as `torch::lazy::...`."""
    return metrics.counter_value(f"IrNodeReused_my_lazy::{node}") or 0


@pytest.mark.parametrize(("node", "call"), CALLS, ids=[node for node, _ in CALLS])
def test_our_node_matches_eager_when_new_and_when_reused(node, call):
    torch.testing.assert_close(step(call), call(X, Y))
    assert reuses(node) == 0
    torch.testing.assert_close(step(call, Y, X), call(Y, X))
    assert reuses(node) == 1


@pytest.mark.parametrize(
    ("node", "first", "second"),
    [
        ("Clamp", lambda x, y: x.clamp(min=0.5), lambda x, y: x.clamp(max=0.5)),
        ("ClampTensor", lambda x, y: x.clamp(min=y), lambda x, y: x.clamp(max=y)),
        ("Roll", lambda x, y: x.roll(1, 0), lambda x, y: x.roll(1, 1)),
        ("SliceCopyTensor", lambda x, y: x[1:3], lambda x, y: x[2:4]),
        ("DivTensorMode", lambda x, y: x.div(y, rounding_mode="floor"), lambda x, y: x.div(y, rounding_mode="trunc")),
        ("AddTensor", lambda x, y: (x * y).add(x), lambda x, y: (x * y).add(y)),
    ],
)
def test_a_node_is_not_reused_for_another_call(node, first, second):
    for earlier, later in [(first, second), (second, first)]:
        ir_cache.reset()
        step(earlier)
        torch.testing.assert_close(step(later), later(X, Y))
        assert reuses(node) == 0


def test_an_operator_that_aten_decomposes_keeps_its_gradient():
    def gradient(x, y):
        return torch.autograd.grad(torch.selu(x.requires_grad_()), x, y)[0]

    torch.testing.assert_close(step(gradient), gradient(X.clone(), Y))


def test_a_node_prints_its_members():
    x = X.to("lazy")
    text = debug.dump_ir([-x.sum([0, 1]).div(x, rounding_mode="floor")], "text")
    assert "dim=[0, 1], keepdim=0, dtype=null" in text
    assert "rounding_mode=floor" in text
    assert "other=-1" in text


def test_the_subclass_changes_the_lowering():
    result = step(lambda x, y: F.gelu(x))
    torch.testing.assert_close(result, F.gelu(X, approximate="tanh"))
    assert not torch.allclose(result, F.gelu(X), atol=1e-4)


def test_a_forced_fallback_runs_eagerly():
    config.set_force_fallback("aten::gelu")
    torch.testing.assert_close(step(lambda x, y: F.gelu(x)), F.gelu(X))


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "--noconftest", "-p", "no:cacheprovider", "-q", *sys.argv[2:]]))

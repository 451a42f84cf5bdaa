"""Prints what the library `waves` of examples/moving does. test_moving.py runs it before and after the move."""

import torch
import waves

OPERATORS = [torch.ops.waves.block_mean, torch.ops.waves.block_mean_backward, torch.ops.waves.find_peaks]


def signal():
    return torch.tensor([0.0, 3.0, 1.0, 8.0, 2.0, 0.0, 5.0], requires_grad=True)


def gradient(function, x):
    return torch.autograd.grad(function(x).square().sum(), x)[0].tolist()


def with_autocast():
    x = signal().detach().bfloat16().requires_grad_()
    with torch.autocast("cpu"):
        means = waves.block_mean(x, 3)
    (of_x,) = torch.autograd.grad(means.sum(), x)
    return means.dtype, means.tolist(), of_x.dtype, of_x.tolist()


def compiled():
    function = torch.compile(
        lambda x: waves.block_mean(x, 2) + waves.find_peaks(x).sum(), backend="aot_eager", fullgraph=True, dynamic=True
    )
    return [gradient(function, x) for x in (signal(), signal()[:5].detach().requires_grad_())]


def tangent():
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(signal(), torch.arange(7.0))
        return torch.autograd.forward_ad.unpack_dual(waves.block_mean(dual)).tangent.tolist()


def second_derivative():
    x = torch.ones(2, requires_grad=True)
    (first,) = torch.autograd.grad(waves.block_mean(x).square().sum(), x, create_graph=True)
    return torch.autograd.grad(first.sum(), x, materialize_grads=True)[0].tolist()


OBSERVATIONS = {
    "schemas": lambda: [str(operator.default._schema) for operator in OPERATORS],
    "means": lambda: waves.block_mean(signal()).tolist(),
    "peaks": lambda: waves.find_peaks(signal(), height=2.5).tolist(),
    "gradient": lambda: gradient(lambda x: waves.block_mean(x, width=3), signal()),
    "meta": lambda: waves.block_mean(torch.empty(9, device="meta"), 4).shape,
    "autocast": with_autocast,
    "bfloat16 without autocast": lambda: waves.block_mean(signal().bfloat16()),
    "compiled": compiled,
    "tangent": tangent,
    "second derivative": second_derivative,
}

for name, observe in OBSERVATIONS.items():
    try:
        print(f"{name}: {observe()}")
    except RuntimeError:
        print(f"{name}: raises")

"""Run by ../test_composites.py in a process of its own, which has the device of composites.cpp."""

import contextlib
import warnings

import pytest
import torch
from torch.autograd import forward_ad
from torch.nn import functional
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

# A derivative that a backend has registered by hand before ours is loaded.
BY_HAND = torch.library.Library("aten", "IMPL")
BY_HAND.impl("fix", lambda x: x * 7, "AutogradPrivateUse1")

import toy  # noqa: E402, F401

# The backend's kernel, a call that reaches it, and the shapes of the tensors.
CALLS = {
    "plain": ("square", torch.square, [(2, 3)]),
    "optional tensor": ("linear", functional.linear, [(2, 3), (4, 3), (4,)]),
    "absent optional tensor": ("linear", functional.linear, [(2, 3), (4, 3)]),
    "list": ("hstack", lambda *tensors: torch.hstack(tensors), [(2, 3), (2, 1)]),
    "two results": ("var_mean", lambda x: torch.add(*torch.ops.aten.var_mean.default(x, True)), [(2, 3)]),
    "in place": ("selu_", lambda x: torch.selu_(x * 1), [(2, 3)]),
    "copied in place": ("square", lambda x: (x * 1).square_(), [(2, 3)]),
    "view": ("ravel", torch.ravel, [(2, 3)]),
    "view with an autograd kernel in ATen": ("narrow", lambda x: x.narrow(0, 1, 2), [(4, 3)]),
    "list of views": ("vsplit", lambda x: x.vsplit(2)[1], [(4, 3)]),
    "returns its input": ("dropout", lambda x: torch.dropout(x, 0.5, False), [(2, 3)]),
    "overlay": ("outer", torch.outer, [(2,), (3,)]),
    "structured": ("silu_backward", torch.ops.aten.silu_backward, [(2, 3), (2, 3)]),
    "with ATen's formula": ("matmul", torch.matmul, [(2, 3), (3, 4)]),
}
each_call = pytest.mark.parametrize(("kernel", "call", "shapes"), CALLS.values(), ids=CALLS)


class PassThrough(TorchDispatchMode):
    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        return func(*args, **(kwargs or {}))


@pytest.fixture(autouse=True)
def fresh_state():
    torch.ops.toy.take_calls()
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*autograd kernel was not registered")
        yield


def random(shapes, device, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(shape, generator=generator).to(device) for shape in shapes]


def assert_as_on_the_cpu(compute):
    assert_close(compute("toy"), compute("cpu"), check_device=False)


@each_call
@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.no_grad, torch.inference_mode])
def test_the_backends_kernel_runs_when_no_gradient_is_needed(kernel, call, shapes, mode):
    def compute(device):
        tensors = [each.requires_grad_(mode is not contextlib.nullcontext) for each in random(shapes, device)]
        with mode():
            return call(*tensors).cpu()

    assert_as_on_the_cpu(compute)
    assert torch.ops.toy.take_calls() == [kernel]


@each_call
@pytest.mark.parametrize("which", [0, -1])
def test_the_gradient(kernel, call, shapes, which):
    def compute(device):
        tensors = random(shapes, device)
        tensors[which].requires_grad_()
        result = call(*tensors)
        if kernel == "silu_backward" and device == "cpu":  # The CPU's own kernel has no derivative.
            result = torch.ops.aten.silu_backward.default.decompose(*tensors)
        return result.cpu(), torch.autograd.grad(result, tensors[which], *random([result.shape], device, 1))[0].cpu()

    assert_as_on_the_cpu(compute)
    calls = torch.ops.toy.take_calls()
    assert calls == ["matmul", "matmul_backward"] if kernel == "matmul" else kernel not in calls


@each_call
@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.no_grad])
def test_the_tangent(kernel, call, shapes, mode):
    def compute(device):
        *others, last = random(shapes, device)
        with forward_ad.dual_level(), mode():
            dual = forward_ad.make_dual(last, *random([last.shape], device, 1))
            function = call.default.decompose if kernel == "silu_backward" and device == "cpu" else call
            return [each.cpu() for each in forward_ad.unpack_dual(function(*others, dual))]

    assert_as_on_the_cpu(compute)


def test_the_second_derivative_and_torch_func():
    (x,) = random([()], "toy")
    assert_close(torch.func.grad(torch.func.grad(lambda x: x.square() * x))(x).cpu(), 6 * x.cpu())
    # Only the outer transform differentiates the operator.
    assert_close(torch.func.grad(lambda x: torch.func.grad(lambda y: y * x.square())(x * 0))(x).cpu(), 2 * x.cpu())


def test_an_overlay_decides_the_device_check():
    on_device, on_cpu = torch.ones(2).to("toy"), torch.ones(1)
    assert torch.outer(on_device, on_cpu).cpu().tolist() == [[1], [1]]
    with pytest.raises(RuntimeError, match="on the same device"):
        torch.hstack([on_device, on_cpu])


def test_out_forms():
    (x,) = random([(2, 3)], "toy")
    out = torch.empty(0, device="toy")
    assert torch.square(x, out=out) is out
    assert_close(out.cpu(), x.cpu() ** 2)
    assert torch.ops.toy.take_calls() == ["square"]
    with pytest.raises(RuntimeError, match="don't support automatic differentiation"):
        torch.square(x.requires_grad_(), out=out)


@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.no_grad, torch.inference_mode, PassThrough])
@pytest.mark.parametrize(
    "write",
    [
        torch.selu_,
        torch.Tensor.square_,
        lambda x: torch.square(torch.ones_like(x), out=x),
        lambda x: x.ravel().fill_(0),
        lambda x: x.vsplit(2)[1].fill_(0),
    ],
)
def test_a_write_to_a_saved_tensor_is_noticed(write, mode):
    saved, weight = random([(2, 3), (2, 3)], "toy")
    loss = (saved * weight.requires_grad_()).sum()
    with mode():
        write(saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_an_inference_tensor_is_not_written_outside_that_mode():
    with torch.inference_mode():
        (x,) = random([(2, 3)], "toy")
    with pytest.raises(RuntimeError, match="Inplace update to inference tensor"):
        torch.selu_(x)


@pytest.mark.parametrize("view", [torch.ravel, lambda x: x.vsplit(2)[1], lambda x: x.narrow(0, 1, 2)])
def test_a_gradient_flows_through_a_view_that_was_made_without_one(view):
    def loss(weight):
        base, scale = random([(4, 3), (4, 3)], weight.device)
        view(base).add_(weight)
        return (base * scale).sum()

    def compute(device):
        weight = torch.ones((), device=device, requires_grad=True)
        return torch.autograd.grad(loss(weight), weight)[0].cpu(), torch.func.grad(loss)(weight.detach()).cpu()

    assert_as_on_the_cpu(compute)


def test_a_view_of_another_dtype():
    x = torch.tensor([1 + 2j, 3 + 4j]).to("toy")
    real = torch.real(x)
    assert torch.ops.toy.take_calls() == ["real"]
    assert real._base is x
    assert real.cpu().tolist() == [1, 3]


def test_a_kernel_for_sparse_tensors_leaves_dense_ones_alone():
    x = torch.full([2], -3.0).to("toy")
    assert x.absolute().cpu().tolist() == [3, 3]
    x.requires_grad_().absolute().sum().backward()
    assert x.grad.cpu().tolist() == [-1, -1]


def test_a_derivative_that_is_registered_by_hand_stays():
    x = torch.ones((), device="toy", requires_grad=True)
    assert torch.autograd.grad(x.fix(), x)[0].item() == 7


def test_the_copied_forms_of_an_autograd_kernel():
    x = torch.tensor([1.0, 3.0]).to("toy").requires_grad_()
    y = x * 1
    y.exp2_()
    assert y.cpu().tolist() == [1, 9]
    assert torch.autograd.grad(y.sum(), x)[0].cpu().tolist() == [2, 6]
    out = torch.exp2(x, out=torch.empty(0, device="toy"))
    assert torch.autograd.grad(out.sum(), x)[0].cpu().tolist() == [2, 6]

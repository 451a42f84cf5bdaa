"""The toy device beside the CPU. Its kernels fail on any device but the current one, which stays `toy:0`."""

import copy
import sys

import pytest
import torch
import toy
from torch.nn import functional
from torch.testing import assert_close

DEVICES = ["toy:0", "toy:1"]

# An operator, the shapes of its tensors, and its other arguments. The first tensor has the result's shape.
FORMS = {
    "structured, elementwise": ("add", [(3, 4), (4,)], {"alpha": 2}),
    "structured": ("addmm", [(3, 4), (3, 5), (5, 4)], {"beta": 0.5, "alpha": 2}),
    "structured in the overlay": ("mul", [(3, 4), (3, 1)], {}),
    "ATen's structured kernel, over our loop": ("neg", [(3, 4)], {}),
    "copied from the functional form": ("relu", [(3, 4)], {}),
}


def random(*shape, device="cpu"):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).to(device)


def train(model, device):
    model = copy.deepcopy(model).to(device)
    inputs, targets = random(32, 6, device=device), random(32, 2, device=device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    losses = []
    for _ in range(30):
        optimizer.zero_grad()
        loss = functional.mse_loss(model(inputs), targets)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    assert {str(each.device) for each in (loss, *(p.grad for p in model.parameters()))} == {device}
    return torch.tensor(losses), model.cpu().state_dict()


@pytest.mark.parametrize("device", DEVICES)
def test_a_network_trains_as_on_the_cpu(device):
    torch.default_generator.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(6, 16), torch.nn.ReLU(), torch.nn.Linear(16, 2))
    losses, weights = train(model, device)
    assert_close((losses, weights), train(model, "cpu"))
    assert losses[-1] < losses[0] / 2


def test_there_is_no_fallback():
    with pytest.raises(NotImplementedError, match=r"Could not run 'aten::sin\.out'"):
        random(3, device="toy").sin()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("form", ["functional", "in place", "out", "out, resized", "out, transposed"])
@pytest.mark.parametrize("kind", FORMS)
def test_each_form(kind, form, device):
    name, shapes, keywords = FORMS[kind]
    operator = getattr(torch.ops.aten, name)
    expected = operator(*(random(*shape) for shape in shapes), **keywords)
    tensors = [random(*shape, device=device) for shape in shapes]
    if form == "functional":
        result = operator(*tensors, **keywords)
    elif form == "in place":
        result = tensors[0]
        assert getattr(torch.ops.aten, f"{name}_")(*tensors, **keywords) is result
    else:
        shape = {"out": (3, 4), "out, resized": (0,), "out, transposed": (4, 3)}[form]
        result = torch.empty(shape, device=device)
        result = result.t() if form == "out, transposed" else result
        assert operator(*tensors, **keywords, out=result) is result
        assert result.stride() == ((1, 3) if form == "out, transposed" else (4, 1))
    assert_close(result.cpu(), expected)
    assert result.device == result.untyped_storage().device == torch.device(device)
    assert toy.current_device() == 0


def test_a_resized_output_gets_the_strides_of_the_inputs():
    x, out = random(4, 3, device="toy").t(), torch.empty(1, device="toy")
    with pytest.warns(UserWarning, match="was resized"):
        torch.add(x, x, out=out)
    assert out.stride() == (1, 3)
    assert_close(out.cpu(), 2 * x.cpu())


def test_the_meta_function_decides_shapes_and_types():
    x = torch.arange(6).view(2, 3)
    for call in (lambda x: x * 0.5, lambda x: x.sum(1, keepdim=True), lambda x: x.sum(dtype=torch.float64)):
        assert_close(call(x.to("toy:1")).cpu(), call(x))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x + x.t(), r"size of tensor a \(3\) must match the size of tensor b \(2\)"),
        (lambda x: torch.addmm(x, x, x), "mat1 and mat2 shapes cannot be multiplied"),
        (lambda x: x[0].clone().mul_(x), "doesn't match the broadcast shape"),
        (lambda x: x[:1, :2].addmm_(x, x.t()), "Bad in-place call"),
        (lambda x: torch.addmm(x[0, :2], x, x.t(), out=x.double()), "Expected out tensor to have dtype float"),
        (lambda x: x.sum(2), "Dimension out of range"),
    ],
)
@pytest.mark.parametrize("device", ["cpu", "toy"])
def test_the_meta_function_raises_the_errors_of_the_cpu(call, message, device):
    with pytest.raises((RuntimeError, IndexError), match=message):
        call(random(2, 3, device=device))


@pytest.mark.parametrize("other", ["toy:1", "cpu"])
@pytest.mark.parametrize(
    ("call", "place"),
    [
        (lambda x, y: torch.addmm(x, x, y), "aten::addmm"),
        (lambda x, y: x.addmm_(x, y), "aten::addmm_"),
        (lambda x, y: torch.addmm(x, x, x, out=y), "aten::addmm.out"),
        (lambda x, y: torch.mm(x, y), "aten::mm"),
        (lambda x, y: torch.mm(x, x, out=y), "aten::mm.out"),
    ],
)
def test_the_wrappers_check_devices(call, place, other):
    with pytest.raises(RuntimeError, match=rf"to be on the same device.* in method {place}\)"):
        call(random(2, 2, device="toy:0"), random(2, 2, device=other))


def test_an_overlay_may_name_a_plain_kernel_of_atens():
    assert_close(random(6, device="toy").unfold(0, 2, 3).cpu(), random(6).unfold(0, 2, 3))


def test_plain_kernels_are_guarded():
    assert torch.empty(2, device="toy:1").fill_(3).cpu().tolist() == [3, 3]
    assert torch.empty_strided([2], [1], device="toy:1").device.index == 1
    with torch.accelerator.device_index(1):
        assert torch.empty(2, device="toy").device.index == 1
    with pytest.raises(RuntimeError, match="there is no device toy:2"):
        torch.empty(2, device="toy:2")


def test_an_autograd_kernel_has_its_own_derivative():
    x, on_cpu = random(5, device="toy:1").requires_grad_(), random(5).requires_grad_()
    losses = [functional.mse_loss(each, torch.ones_like(each), reduction="sum") for each in (x, on_cpu)]
    assert [loss.grad_fn.name() for loss in losses] == ["MulBackward1", "MseLossBackward0"]
    torch.autograd.backward(losses)
    assert_close(x.grad.cpu(), on_cpu.grad)


def test_an_operator_that_aten_decomposes_keeps_its_gradient():
    x = random(5, device="toy:1")
    assert_close(x.negative().cpu(), -x.cpu())
    x.requires_grad_().negative().sum().backward()
    assert x.grad.cpu().tolist() == [-1] * 5


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "--noconftest", "-p", "no:cacheprovider", "-q", *sys.argv[1:]]))

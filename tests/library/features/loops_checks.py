"""Ufuncs, and the shapes and batch rules of pointwise operators."""

import inspect
import random

import features
import pytest
import torch
from torch.testing import assert_close

torch._C._functorch._set_vmap_fallback_enabled(False)


def blend(start, end, weight, gain=1.0, steps=0, negate=False):
    return (gain * (start + weight * (end - start)) + steps) * (-1 if negate else 1)


MATHS = [
    lambda x, y: (x - 1).abs(),
    *(lambda x, y, f=f: f(x) for f in (torch.acos, torch.asin, torch.atan)),
    torch.atan2,
    lambda x, y: (3 * x).ceil(),
    *(lambda x, y, n=n: getattr(torch, n)(x) for n in ["cos", "cosh", "erf", "erfc", "exp", "exp2", "expm1"]),
    lambda x, y: (3 * x).floor(),
    lambda x, y: torch.fmod(y, x),
    torch.hypot,
    *(lambda x, y, n=n: getattr(torch, n)(x) for n in ["lgamma", "log", "log10", "log1p", "log2"]),
    torch.pow,
    lambda x, y: x**2,
    *(lambda x, y, n=n: getattr(torch, n)(x) for n in ["rsqrt", "sigmoid", "sin", "sinh", "sqrt", "tan", "tanh"]),
    lambda x, y: (3 * x).trunc(),
    torch.minimum,
    lambda x, y: x.clamp(min=0.5),
    lambda x, y: x.clamp(min=0.25).minimum(y),
    lambda x, y: x.clamp(0.25, 0.75),
    lambda x, y: torch.where(x > 0.5, y, 2),
    lambda x, y: torch.where(x <= 0.5, 1, y),
    torch.minimum,
    lambda x, y: 1 - x / 2,
    lambda x, y: 2 / x + 1,
    lambda x, y: y * (x > 0.5),
    lambda x, y: y * (x <= y),
    lambda x, y: ((x > 0.3) & (x < y) | ~(y > 0.2)).float(),
    lambda x, y: 2**x,
]


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.mark.parametrize("which", range(len(MATHS)))
@pytest.mark.parametrize("step", [1, 2], ids=["vectorised", "scalar"])
def test_each_maths_function(which, step):
    x, y = (torch.rand(2, 64 * step) * 0.9 + 0.05)[:, ::step]
    assert_close(features.maths(x, y, which), MATHS[which](x, y))


def test_three_inputs_and_every_kind_of_parameter():
    a, b, w = torch.randn(5, 70), torch.randn(70), torch.rand(5, 1)
    assert_close(features.blend(a, b, w), blend(a, b, w))
    assert_close(features.blend(a, b, w, 0.5, 3, True), blend(a, b, w, 0.5, 3, True))


def test_bfloat16_is_rounded_once():
    inputs = torch.randn(3, 1000).bfloat16().unbind()
    exact = blend(*(t.double() for t in inputs), gain=1.001)
    assert (features.blend(*inputs, 1.001) != exact.bfloat16()).float().mean() < 0.01


def test_integers_become_floats_only_without_a_loop_of_their_own():
    numbers = torch.arange(-40, 40)
    assert features.blend(numbers, numbers, numbers).dtype == torch.float32
    assert_close(features.relu(numbers, 3), numbers.clamp(min=3))
    with pytest.raises(NotImplementedError, match=r"vec::relu.*'Int'"):
        features.relu(numbers.int())
    with pytest.raises(RuntimeError, match="floor must not be a floating point number"):
        features.relu(numbers, 0.5)


def test_an_integer_loop_refuses_a_fraction_and_a_division_by_zero():
    numbers = torch.arange(40, dtype=torch.int32)
    assert_close(features.scale(numbers, 2.0), numbers**2 // 2)
    assert_close(features.scale(numbers.float(), 0.5), 2.0 * numbers**2)
    with pytest.raises(RuntimeError, match="gain must be a whole number"):
        features.scale(numbers, 0.5)
    with pytest.raises(RuntimeError, match="vec::scale: ZeroDivisionError"):
        features.scale(numbers, 0.0)


def test_a_name_that_aten_has_too():
    x = torch.randn(50, dtype=torch.float64)
    assert_close(features.relu(x, 0.5), x.clamp(min=0.5))
    assert_close(torch.relu(x), x.clamp(min=0))


def test_in_place_and_out_forms():
    x = torch.randn(40)
    out = torch.empty(0, dtype=torch.float64)
    assert features.relu(x, out=out) is out
    assert_close(out, x.relu().double())
    assert features.relu_(x) is x
    assert_close(x, out.float())
    for device in ("cpu", "meta"):
        small, large = torch.zeros(1, device=device), torch.zeros(3, device=device)
        with pytest.raises(RuntimeError, match=r"shape|size"):
            features.blend_(small, large, large)
        with pytest.raises(RuntimeError, match="can't be cast"):
            features.relu(large, out=large.long())


def random_operand(rng, shape):
    shape = [size if rng.random() < 0.8 else 1 for size in shape[rng.choice([0, 0, 0, 1, len(shape)]) :]]
    order = rng.sample(range(len(shape)), len(shape)) if rng.random() < 0.7 else list(range(len(shape)))
    dtype = rng.choice([torch.float32, torch.float32, torch.float64, torch.int64])
    tensor = torch.empty_permuted([2 * size for size in shape], order, dtype=dtype).fill_(1)
    gapped = tensor[tuple(slice(None, None, 2) for _ in shape)]
    if rng.random() < 0.15 and shape:
        return gapped[..., :1].expand(shape)
    return gapped if rng.random() < 0.3 else gapped.clone()


def on_meta(tensor):
    return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")


def layout(tensor):
    return tensor.dtype, tensor.shape, [s for s, size in zip(tensor.stride(), tensor.shape, strict=True) if size > 1]


def test_meta_kernel_predicts_dtype_shape_and_strides():
    rng = random.Random(0)
    for _ in range(2000):
        shape = [rng.randint(1, 3) for _ in range(rng.randint(1, 4))]
        inputs = [random_operand(rng, shape) for _ in range(3)]
        described = [(t.shape, t.stride(), t.dtype) for t in inputs]
        assert layout(features.blend(*map(on_meta, inputs))) == layout(features.blend(*inputs)), described


def test_opcheck_with_three_inputs():
    inputs = [t.requires_grad_() for t in (torch.randn(4, 3).t(), torch.randn(4), torch.rand(3, 1).double())]
    torch.library.opcheck(torch.ops.vec.blend.default, (*inputs, 2.0, 1, True))


def test_vmap_broadcasts_and_promotes_as_a_loop_does():
    rng = random.Random(0)
    for _ in range(300):
        shapes = [rng.choice([(), (), (3,), (2, 3)]) for _ in range(3)]
        dims = [rng.choice([0, len(shape), None] if i else [0, len(shape)]) for i, shape in enumerate(shapes)]
        sizes = [
            shape if dim is None else (*shape[:dim], 4, *shape[dim:]) for shape, dim in zip(shapes, dims, strict=True)
        ]
        inputs = [torch.randn(size, dtype=rng.choice([torch.float32, torch.float64])) for size in sizes]
        rows = [[t if dim is None else t.select(dim, i) for t, dim in zip(inputs, dims, strict=True)] for i in range(4)]
        expected = torch.stack([features.blend(*row) for row in rows])
        assert_close(torch.vmap(features.blend, tuple(dims))(*inputs), expected, atol=1e-5, rtol=1e-5)


def test_vmap_of_an_in_place_form():
    x = torch.randn(3, 4)
    expected = blend(x, x[0], 0.5)
    torch.vmap(features.blend_, (1, 0, None))(x, x[0].clone(), torch.tensor(0.5))
    assert_close(x, expected)
    with pytest.raises(RuntimeError, match="not batched"):
        torch.vmap(features.blend_, (None, 0, None))(x[0].clone(), x, torch.tensor(0.5))


def test_element_wise_tangents_from_a_formula_of_two_inputs():
    inputs = [torch.randn(size, dtype=torch.float64, requires_grad=True) for size in ((2, 3), (3,), ())]
    for function in (features.blend, lambda a, *rest: features.blend_(a.clone(), *rest)):
        assert torch.autograd.gradcheck(function, (*inputs, 0.5, 1, True), check_forward_ad=True)


def test_python_function_has_the_schemas_parameters_and_the_doc():
    assert str(inspect.signature(features.relu)) == "(self, floor=0, *, out=None)"
    assert inspect.getdoc(features.relu).startswith('Not """ATen\'s""" \\relu.\n\nvec::relu(Tensor self')

"""A compiled call gives what an eager one gives, or raises."""

import itertools
import random

import features
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint


@pytest.fixture(autouse=True)
def fresh_state():
    torch.manual_seed(0)
    torch.compiler.reset()


def compiled(function, **options):
    """With the partitioner, and so its merging of equal calls, but with no C++ to compile."""
    return torch.compile(function, backend="aot_eager_decomp_partition", fullgraph=True, **options)


def faked(function, *tensors):
    with FakeTensorMode() as mode:
        return function(*map(mode.from_tensor, tensors))


@pytest.mark.parametrize("how", ["bool", "double unless empty", "contiguous", "negative only", "divides"])
def test_a_pointwise_kernel_decides_its_dtype_and_strides(how):
    x = -torch.arange(1.0, 121.0).view(2, 3, 20)
    for layout in (x, x[..., ::2], x[:, :1].expand(2, 3, 20), x[:1], x[:0], x.permute(2, 0, 1)):
        real = features.unusual(layout, how)
        for traced in (faked(lambda x: features.unusual(x, how), layout), features.unusual(layout.to("meta"), how)):
            assert (traced.shape, traced.dtype) == (real.shape, real.dtype)
            assert traced.stride() == real.stride() or real.numel() == 0


def test_the_sample_of_many_symbolic_dimensions_is_small():
    x = torch.ones([2] * 12)
    assert compiled(lambda x: features.square(x), dynamic=True)(x).sum() == x.numel()


def test_inductor_reads_a_result_in_its_own_dtype():
    function = torch.compile(lambda x: features.unusual(x, "bool") + 1, dynamic=True)
    assert function(torch.tensor([1.0, -1, 2, -2])).tolist() == [2, 1, 2, 1]


@pytest.mark.parametrize(("how", "reason"), [("sum", "broadcast shape"), ("picky", "needs 1000 elements")])
def test_a_pointwise_kernel_that_cannot_be_asked_needs_a_meta_kernel(how, reason):
    x = torch.ones(1000)
    assert features.unusual(x, how).sum() == 1000
    with pytest.raises(RuntimeError, match=f"(?s)vec::unusual.*{reason}.*Meta: KERNEL"):
        faked(lambda x: features.unusual(x, how), x)


def test_meta_tensors_promote_where_there_is_no_kernel_to_ask():
    result = features.device_only(torch.ones(3, device="meta"), torch.ones(2, 1, dtype=torch.float64, device="meta"))
    assert (result.shape, result.dtype) == ((2, 3), torch.float64)


def test_asking_a_random_kernel_draws_no_numbers():
    generator = torch.Generator()
    states = torch.get_rng_state(), generator.get_state()
    features.noise(torch.ones(5, device="meta"))
    features.noise(torch.ones(5, device="meta"), generator=generator)
    assert_close((torch.get_rng_state(), generator.get_state()), states)


@pytest.mark.parametrize(
    "draw",
    [
        features.noise,
        lambda x: features.drop_(x.clone()),
        pytest.param(
            lambda x: features.fill_noise(x, out=torch.zeros_like(x)),
            marks=pytest.mark.skipif(not hasattr(torch.Tag, "inplace"), reason="torch 2.13 functionalizes a lone out="),
        ),
    ],
)
def test_two_random_calls_stay_two(draw):
    difference = compiled(lambda x, weight: (draw(x) - draw(x)) * weight)
    assert difference(torch.ones(1000), torch.ones(1, requires_grad=True)).count_nonzero() > 400


def test_a_checkpoint_repeats_the_random_numbers_of_a_write():
    x = torch.ones(1000, requires_grad=True)
    result = compiled(lambda x: checkpoint(lambda x: features.drop_(x.clone()).sin(), x, use_reentrant=False))(x)
    assert_close(torch.autograd.grad(result.sum(), x)[0] != 0, result != 0)


def test_an_input_that_is_also_written_keeps_its_value_before_the_call():
    def function(x):
        x = x.clone()
        features.add_twice_(x[1:], x[:-1])
        return features.add_twice_(x, x)

    x = torch.tensor([1.0, 2.0, 3.0])
    assert function(x).tolist() == compiled(function)(x).tolist() == [3, 12, 21]


def test_writing_one_tensor_twice_is_refused_wherever_it_could_be_misread():
    def swap(x):
        x = x.clone()
        features.swap_exp(x[1:], x[:-1])
        return x

    def tally(x):
        return features.tally(x, total := x.clone(), total)

    x = torch.zeros(3)
    assert swap(x).tolist() == [1, 1, 1]
    for name, call in (
        ("swap_exp", lambda: compiled(swap)(x)),
        ("swap_exp", lambda: compiled(swap, dynamic=True)(x)),
        ("swap_exp", lambda: swap(x.clone().requires_grad_())),
        ("swap_exp", lambda: torch.func.jvp(swap, (x,), (x,))),
        ("tally", lambda: torch.inference_mode()(torch.func.functionalize(tally))(x)),
        ("double_all_", lambda: compiled(lambda x: features.double_all_([x, x]))(x)),
    ):
        with pytest.raises(RuntimeError, match=f"vec::{name} writes two tensors that may share elements"):
            call()


def test_written_slices_are_refused_only_if_they_share_elements():
    generator = random.Random(0)
    base = torch.zeros(4, 5, 6, requires_grad=True)
    numbers = torch.arange(base.numel()).view_as(base)

    def random_slices():
        starts = [generator.randrange(size) for size in base.shape]
        return tuple(slice(start, generator.randint(start + 1, 6), generator.choice([1, 1, 2])) for start in starts)

    def is_refused(first, second):
        written = base.clone()
        try:
            features.double_all_([written[first], written[second]])
        except RuntimeError as error:
            assert "may share elements" in str(error)
            return True
        return False

    refusals = 0
    for first, second in itertools.combinations([random_slices() for _ in range(40)], 2):
        shares = set(numbers[first].flatten().tolist()) & set(numbers[second].flatten().tolist())
        refusals += is_refused(first, second)
        assert is_refused(first, second) == bool(shares)
    assert refusals > 50


@pytest.mark.parametrize(
    "parts",
    [
        lambda x: (x[:2], x[2:4]),
        lambda x: (x[:, 0], x[:, 2]),
        lambda x: (x[..., ::2], x[..., 1::2]),
        lambda x: x.chunk(2, -1),
    ],
)
def test_disjoint_slices_of_symbolic_size_can_be_written(parts):
    def function(x):
        x = x.clone()
        features.swap_exp(*parts(x))
        return x

    x = torch.randn(5, 3, 4)
    torch._dynamo.mark_dynamic(x, 0)
    assert_close(compiled(function)(x), function(x))


def test_a_kernel_can_conjugate_in_a_graphs_first_run():
    z = torch.tensor([3 + 4j])
    assert_close(compiled(lambda z: features.stretch(z))(z), 5 * z)


def test_autocast_does_not_reach_into_kernels_and_formulas():
    x = torch.randn(4, 4, requires_grad=True)
    expected = x @ x
    expected = expected, torch.autograd.grad(expected.sum(), x)
    for function in (features.matrix_square, compiled(lambda x: features.matrix_square(x))):
        with torch.autocast("cpu"):
            result = function(x)
            assert_close((result, torch.autograd.grad(result.sum(), x)), expected)
            assert (x @ x).dtype == torch.bfloat16
    with torch.autocast("cpu"), torch.inference_mode():
        assert_close(features.matrix_square(x), expected[0])


@pytest.mark.parametrize("compile", [compiled, torch.compile])
@pytest.mark.parametrize("requires_grad", [False, True])
def test_calls_that_return_nothing_run_once_and_in_order(compile, requires_grad):
    def function(x):
        features.record(x)
        features.record(x, 10)
        features.record(x)

    features.records()
    function = compile(function)
    for value in (1.0, 2.0):
        function(torch.tensor([value], requires_grad=requires_grad))
    assert features.records() == ["1", "10", "1", "2", "20", "2"]


def test_a_composite_that_returns_nothing_takes_nested_tensors():
    with pytest.raises(NotImplementedError, match="aten::sum"):
        features.record(torch.nested.nested_tensor([torch.ones(1), torch.ones(2)]))


def test_an_exported_program_keeps_a_call_that_returns_nothing():
    class Model(torch.nn.Module):
        def forward(self, x):
            features.record(x)
            return x + 1

    module = torch.export.export(Model(), (torch.ones(1),)).run_decompositions().module()
    features.records()
    module(torch.tensor([4.0]))
    assert features.records() == ["4"]


@pytest.mark.parametrize("operators", [features, torch.ops.vec])
def test_numbers_and_lists_come_from_the_real_call(operators):
    def function(x):
        operators.record(x)
        scaled, scale, place = operators.normalize(x)
        return (scaled * scale).tolist(), place, operators.records()

    features.records()
    function = torch.compile(function, backend="aot_eager")
    for value in (2, 4):
        assert function(torch.tensor([1.0, value])) == ([1, value], 1, [str(1 + value)])


def test_a_string_result_owns_its_text():
    assert features.describe(torch.ones(3)) == "a text too long to be stored in the string itself: 3"

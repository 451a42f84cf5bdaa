"""Gradients of operators that write, return lists or lack formulas."""

import gc
import weakref

import features
import pytest
import torch
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.testing import assert_close


def leaf(*size, dtype=torch.float64):
    return torch.randn(size, dtype=dtype, generator=torch.Generator().manual_seed(sum(size)), requires_grad=True)


def check_all(function, *inputs):
    assert gradcheck(function, inputs, check_forward_ad=True)
    assert gradgradcheck(function, inputs, check_fwd_over_rev=True)


def test_a_derived_in_place_form_uses_the_value_before_the_call():
    check_all(lambda x: features.square_(x.clone()), leaf(3))
    check_all(features.square, leaf(3, dtype=torch.complex128))


def test_a_derived_functional_form_shares_the_formulas():
    check_all(features.exp, leaf(2, 3), leaf(3))


def test_writing_a_view_and_saving_its_new_value():
    def function(x, scale):
        base = x.clone()
        features.exp_(base[1], scale)
        return base

    check_all(function, leaf(2, 3), leaf(3))


def test_writing_a_view_of_a_constant():
    def function(scale):
        base = torch.ones(2, 3, dtype=torch.float64)
        features.exp_(base[1], scale)
        return base

    check_all(function, leaf(3))


def test_writing_two_tensors():
    def function(a, b):
        a, b = a.clone(), b.clone()
        features.swap_exp(a, b)
        return a, b

    check_all(function, leaf(3), leaf(1, 3)[0].detach().requires_grad_())
    assert gradcheck(lambda a: function(a, torch.ones(3, dtype=torch.float64))[1], leaf(3), check_forward_ad=True)


def test_writing_two_views_of_one_tensor():
    def function(x):
        base = x.clone()
        features.swap_exp(base[0], base[2])
        return base

    check_all(function, leaf(3, 2))


def test_writing_a_list():
    def function(a, b):
        tensors = [a.clone(), b.clone()[1:]]
        features.double_all_(tensors)
        return tuple(tensors)

    assert gradcheck(function, (leaf(2), leaf(3)))


def test_a_list_of_results():
    check_all(lambda x: tuple(features.halves(x)), leaf(3))
    check_all(lambda x: features.halves(x)[1], leaf(3))


def test_saved_lists_optionals_and_results_that_are_no_tensors():
    assert gradcheck(lambda x: features.largest(x, [0, -1], 3.0)[0], leaf(2, 3, 4))
    assert gradcheck(lambda x: features.largest(x, [1])[0], leaf(2, 3, 4))


def test_auto_linear_on_a_structured_operator():
    check_all(lambda x: features.flip(x, -1), leaf(2, 3))
    check_all(lambda x: features.flip_(x.clone(), 0), leaf(2, 3))


def test_auto_linear_leaves_an_index_as_it_is():
    check_all(lambda x: features.take_rows(x, torch.tensor([2, 1, 2])), leaf(3))


@pytest.mark.parametrize(("dtype", "factor"), [(torch.complex128, 2.0), (torch.float64, 3 + 4j)])
def test_element_wise_tangents_between_real_and_complex(dtype, factor):
    factor = torch.tensor([factor], dtype=torch.complex128 if isinstance(factor, complex) else torch.float64)
    assert gradcheck(lambda x: features.scaled_size(x, factor), leaf(3, dtype=dtype), check_forward_ad=True)


def test_formulas_by_dispatch_key():
    x = leaf(2)
    assert_close(torch.autograd.grad(features.keyed(x).sum(), x)[0], torch.full_like(x, 5))
    assert torch._C._dispatch_has_kernel_for_dispatch_key("vec::keyed", "Autograd")


def test_no_entry_fails_on_backward_and_in_forward_mode():
    result = features.mystery(leaf(2), leaf(2).detach())
    with pytest.raises(NotImplementedError, match="derivative of vec::mystery for 'self'"):
        result.sum().backward()
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="forward AD with vec::mystery"):
        features.mystery(forward_ad.make_dual(torch.ones(2), torch.ones(2)), torch.ones(2))


def test_a_missing_formula_fails_only_where_it_is_needed():
    x, other = leaf(2), leaf(1, 1)
    result = features.product(x, other).sum()
    assert_close(torch.autograd.grad(result, x, retain_graph=True)[0], other[0].expand(2))
    with pytest.raises(NotImplementedError, match="for 'other'"):
        result.backward()
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="other_t"):
        features.product(x, forward_ad.make_dual(x.detach(), torch.ones_like(x)))


def test_an_absent_optional_and_a_non_differentiable_input():
    other = leaf(3).detach()
    check_all(lambda x: features.product(x, other), leaf(3))
    assert not features.product(other, other, leaf(3)).requires_grad


def test_what_cannot_be_recorded_is_refused():
    x = leaf(2)
    with pytest.raises(RuntimeError, match=r"out=... arguments don't support automatic differentiation"):
        features.square(x, out=torch.empty(2, dtype=x.dtype))
    with pytest.raises(RuntimeError, match="leaf Variable"):
        features.square_(x)
    with pytest.raises(RuntimeError, match="writes total and seen in a way that is not differentiable"):
        features.tally(x, leaf(1).clone())
    assert x.is_leaf


def test_a_result_never_shares_memory_with_an_input_or_another_result():
    constant = torch.ones(2, dtype=torch.float64)
    first, second = features.cast_twice(constant, leaf(2))
    assert first.requires_grad and not constant.requires_grad
    assert len({tensor.data_ptr() for tensor in (constant, first, second)}) == 3
    with torch.inference_mode():
        features.leak(constant).zero_()
        first, second = features.cast_twice(constant, torch.ones(2))
        first.zero_()
    assert constant.tolist() == second.tolist() == [1, 1]
    assert gradcheck(features.leak, leaf(3))
    assert gradcheck(features.cast_twice, (leaf(3), leaf(2)))


def compiled(function):
    return torch.compile(function, backend="aot_eager", fullgraph=True)


@pytest.mark.parametrize("wrap", [lambda function: function, compiled])
@pytest.mark.parametrize("name", ["sin_cos", "first_of_two"])
def test_a_gradient_that_no_formula_reads_is_an_error(name, wrap):
    x = leaf(3)
    function = wrap(lambda x: tuple(getattr(features, name)(x)))
    first, _ = function(x)
    expected = x.cos() if name == "sin_cos" else x.exp() / 2
    assert_close(torch.autograd.grad(first.sum(), x)[0], expected)
    for loss in (sum, lambda results: results[1]):
        with pytest.raises(NotImplementedError, match=f"a gradient reached an output of vec::{name}"):
            loss(function(x)).sum().backward()


def test_a_second_derivative_through_an_unread_output_is_an_error():
    x = leaf(3)
    (slope,) = torch.autograd.grad(features.sin_cos(x)[0].sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="vec::sin_cos"):
        slope.sum().backward()


def test_the_tangent_of_an_unread_output_raises_only_when_it_is_used():
    x = leaf(2, 3).detach()

    def tangent(x, output):
        return torch.func.jvp(lambda x: features.sin_cos(x)[output] + 1, (x,), (torch.ones_like(x),))[1]

    for wrap in (lambda function: function, torch.vmap, compiled):
        assert_close(wrap(lambda x: tangent(x, 0))(x), x.cos())
        with pytest.raises(RuntimeError, match="forward AD with vec::sin_cos"):
            wrap(lambda x: tangent(x, 1))(x)


def test_the_element_wise_tangent_of_a_function_that_is_not_holomorphic():
    check_all(features.stretch, leaf(3, dtype=torch.complex128))


def test_auto_linear_on_a_product_with_a_bias_and_an_offset():
    check_all(lambda x, weight, bias: features.affine(x, weight, bias, 5.0), leaf(2, 3), leaf(3), leaf(1))
    check_all(features.affine, leaf(2, 3), leaf(3))
    x = leaf(3).detach()
    assert_close(torch.func.jvp(lambda x: features.affine(x, x, None, -torch.inf), (x,), (x,))[1], 0 * x)


@pytest.mark.parametrize(
    ("dtype", "bias", "step"), [(torch.float32, 1e4, 1e-4), (torch.bfloat16, 8, 0.02), (torch.half, 900, 1e-4)]
)
def test_auto_linear_keeps_a_small_tangent_beside_a_large_bias(dtype, bias, step):
    x, bias, step = (torch.full((2,), value, dtype=dtype) for value in (1, bias, step))
    tangent = torch.func.jvp(lambda x: features.affine(x, torch.ones_like(x), bias), (x,), (step,))[1]
    assert_close(tangent, step, rtol=4 * torch.finfo(dtype).eps, atol=0)


def test_auto_linear_does_not_overflow_where_the_tangent_does_not():
    x, weight = torch.tensor([[1000, 1], [1, 1000]], dtype=torch.half)
    assert_close(torch.func.jvp(lambda x: features.affine(x, weight), (x,), (torch.ones_like(x),))[1], weight)


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.bfloat16])
@pytest.mark.parametrize("step", [1, 1e-3])
@pytest.mark.parametrize(
    ("values", "smooth"), [([-1, 2], False), ([1, 2], True), ([1, 2, 5], True), ([1, 2, 20], True)]
)
def test_auto_linear_on_what_is_not_linear_is_an_error(values, smooth, step, dtype):
    x = torch.tensor(values, dtype=dtype)
    with pytest.raises(NotImplementedError, match="auto_linear cannot give the tangent of vec::rectify"):
        torch.func.jvp(lambda x: features.rectify(x, smooth), (x,), (torch.full_like(x, step),))


def test_a_tensor_that_the_kernel_keeps_gets_no_history():
    assert features.cached_zeros(leaf(2)).requires_grad
    assert features.cached_zeros(leaf(2)).requires_grad
    assert not features.cached_zeros(torch.ones(2)).requires_grad


def test_a_composite_that_returns_nothing_can_use_autograd():
    x = leaf(2)
    features.backpropagate(x)
    assert x.grad.tolist() == [1, 1]


def test_a_zero_gradient_that_became_nan_does_not_count_as_reaching_an_output():
    def function(x):
        sine, cosine = features.sin_cos(x)
        return sine, (cosine - 1).sqrt()

    x = torch.zeros(1, requires_grad=True)
    assert torch.autograd.grad(compiled(function)(x)[0], x)[0] == 1


@pytest.mark.parametrize("times", [features.times, torch.ops.vec.times])
def test_a_tensor_with_one_element_picks_the_overload_for_tensors(times):
    factor = torch.tensor(3.0, requires_grad=True)
    times(torch.tensor([1.0, 2.0]), factor).sum().backward()
    assert factor.grad == 3
    assert times(torch.ones(1), 2.5) == 2.5


@pytest.mark.parametrize(
    "write",
    [
        features.square_,
        lambda t: features.square(t.clone(), out=t),
        lambda t: features.double_all_([t]),
        lambda t: features.swap_exp(t.clone(), t),
        lambda t: features.tally(t.clone(), t.clone(), t),
    ],
)
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_each_write_bumps_the_version_once(write, mode):
    saved = torch.ones(2, dtype=torch.float64)
    result = (leaf(2) * saved).sum()
    with mode():
        write(saved)
    assert saved._version == 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        result.backward()


def saved_during(call):
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t.shape) or t.detach(), lambda t: t):
        call()
    return sorted(saved)


def test_only_what_a_needed_formula_reads_is_saved():
    a, b, weight = torch.ones(2, 3), torch.ones(3), torch.ones(1, 1)
    assert saved_during(lambda: features.blend(a.clone().requires_grad_(), b, weight)) == [(1, 1)]
    assert saved_during(lambda: features.blend(a, b, weight.requires_grad_())) == [(2, 3), (3,)]
    assert saved_during(lambda: features.leak(leaf(2, 3).t())) == []


def test_saved_tensors_are_freed_by_backward_and_with_the_graph():
    result = features.square(leaf(2)).sum()
    result.backward()
    with pytest.raises(RuntimeError, match="second time"):
        result.backward()

    x = leaf(2, 3)
    base = x.clone()
    features.exp_(base[0], leaf(3))
    alive = weakref.ref(x)
    del x, base
    gc.collect()
    assert alive() is None


def test_inference_mode():
    with torch.inference_mode():
        assert_close(features.square_(torch.full((2,), 3.0)), torch.full((2,), 9.0))

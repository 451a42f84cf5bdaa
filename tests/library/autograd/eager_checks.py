"""Gradients, tangents, version counters and views of operators with unusual schemas."""

import myops
import pytest
import torch
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

ops = torch.ops.myops


def leaf(*size, seed=0):
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(size, dtype=torch.float64, generator=generator, requires_grad=True)


def constant(*size):
    return torch.ones(size, dtype=torch.float64)


def check_all(function, *inputs):
    assert gradcheck(function, inputs, check_forward_ad=True)
    assert gradgradcheck(function, inputs, check_fwd_over_rev=True)


def test_arguments_may_have_the_names_that_formulas_use():
    check_all(lambda *tensors: ops.scale_backward(*tensors, 1.5), *[leaf(2, seed=seed) for seed in range(4)])


def test_checkpointing_lets_several_formulas_read_one_tensor():
    def checkpointed(*tensors):
        return checkpoint(ops.scale_backward, *tensors, 1.5, use_reentrant=False)

    assert gradcheck(checkpointed, [leaf(2, seed=seed) for seed in range(4)])


@pytest.mark.parametrize("count", [0, 2])
def test_an_optional_list_has_gradients_and_tangents(count):
    inputs = [leaf(2, seed=seed) for seed in range(count + 1)]
    check_all(lambda x, *factors: ops.blend(x, list(factors), {}), *inputs)


def test_autograd_sees_a_call_whose_tensors_are_all_in_containers():
    x, y = leaf(2), leaf(2, seed=1)
    check_all(lambda *factors: ops.multiply_all(list(factors)), x, y)
    assert_close(torch.func.grad(lambda x: ops.multiply_all([x, y]).sum())(x), y)
    compiled = torch.compile(lambda x: ops.multiply_all([x, y]).sum(), backend="aot_eager", fullgraph=True)
    assert_close(torch.autograd.grad(compiled(x), x)[0], y)


def test_an_absent_list_is_not_an_empty_one():
    check_all(lambda x: ops.blend(x, None, {}), leaf(2))


def test_a_tensor_in_a_container_needs_a_formula_only_for_its_own_gradient():
    x, offset = leaf(2), leaf(2)
    result = ops.blend(x, None, {"a": offset}).sum()
    assert_close(torch.autograd.grad(result, x, retain_graph=True)[0], constant(2) * 5)
    with pytest.raises(NotImplementedError, match="myops::blend for 'offsets'"):
        result.backward()
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="for 'offsets'"):
        ops.blend(x, None, {"a": forward_ad.make_dual(constant(2), constant(2))})


def test_without_formulas_every_floating_tensor_of_the_results_raises_in_backward():
    sums, count, integers, absent = ops.regroup(constant(2), [[leaf(2)]])
    assert (count, integers.requires_grad, absent) == (1, False, None)
    assert sums["sum"].grad_fn.name() == "RegroupBackward"
    with pytest.raises(NotImplementedError, match="myops::regroup for 'groups'"):
        sums["sum"].sum().backward()
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="no formula for 'result0'"):
        ops.regroup(constant(2), [[forward_ad.make_dual(constant(2), constant(2))]])


@pytest.mark.parametrize(("learn", "mode"), [(True, 1), (True, 2), (False, 1), (False, 2)])
def test_each_output_has_its_own_condition(learn, mode):
    x = leaf(3)
    expected = [learn, mode == 1]
    assert [y.requires_grad for y in myops.waves(x, learn, mode)] == expected
    with forward_ad.dual_level():
        duals = myops.waves(forward_ad.make_dual(x, constant(3)), learn, mode)
        assert [forward_ad.unpack_dual(y).tangent is not None for y in duals] == expected
    if any(expected):
        assert gradcheck(lambda x: [y for y in myops.waves(x, learn, mode) if y.requires_grad], x)


def test_a_write_under_a_false_condition_may_not_change_a_tensor_with_history():
    x, target = leaf(2), constant(2)
    myops.raise_to(x, target, False)
    assert not target.requires_grad
    myops.raise_to(x, target, True)
    assert_close(torch.autograd.grad(target.sum(), x)[0], x.exp())
    with pytest.raises(RuntimeError, match="writes target in a way that is not differentiable"):
        myops.raise_to(x, target, False)


def test_a_result_is_the_optional_argument_if_that_is_given():
    def into_a_view(q):
        base = constant(2, 3)
        result, other = myops.attend(q, base[1])
        return base, result, other

    check_all(myops.attend, leaf(3))
    check_all(into_a_view, leaf(3))
    out = constant(3)
    assert myops.attend(leaf(3), out)[0] is out
    assert out._version == 1


def step(x):
    written = [constant(2) for _ in range(4)]
    results = ops.step(x, written[:2], written[2], count=written[3])
    assert results[1] is written[3]
    return written


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch._C._AutoDispatchBelowAutograd])
@pytest.mark.parametrize("x", [leaf(2), constant(2)])
def test_each_written_tensor_gets_one_new_version(mode, x):
    with mode():
        assert [tensor._version for tensor in step(x)] == [1, 1, 1, 1]


def test_each_written_tensor_without_a_formula_raises_in_backward():
    for tensor in step(leaf(2)):
        with pytest.raises(NotImplementedError, match="myops::step for 'x'"):
            tensor.sum().backward()


def test_versions_are_bumped_under_an_autograd_kernel_in_python():
    def below_autograd(keys, *arguments):
        return ops.raise_to.default.redispatch(keys & torch._C._after_autograd_keyset, *arguments)

    target = constant(2)
    with torch.library._scoped_library("myops", "IMPL") as library:
        library.impl("raise_to", below_autograd, "AutogradCPU", with_keyset=True)
        myops.raise_to(leaf(2), target, True)
    assert (target._version, target.requires_grad) == (1, False)


@pytest.mark.parametrize("start", [0, 1])
def test_a_view_has_its_formula_and_its_bases_version(start):
    x = leaf(3)
    view = myops.reverse_gradient(x, start)
    assert view._base is x
    assert torch.autograd.grad(view.sum(), x)[0].tolist() == [0] * start + [-1] * (3 - start)
    assert torch.func.grad(lambda x: myops.reverse_gradient(x, start).sum())(x)[-1] == -1

    base = constant(3)
    saved = (base * x).sum()
    myops.reverse_gradient(base, start).zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        saved.backward()


def test_a_write_that_would_lose_a_views_formula_raises():
    base = leaf(3).clone()
    view = myops.reverse_gradient(base, 1)
    with pytest.raises(RuntimeError, match="is a view and is being modified inplace"):
        view.mul_(2)
    base.mul_(2)
    with pytest.raises(RuntimeError, match="its base or another view of its base has been modified"):
        view.sum()


def test_a_view_without_a_formula_raises_in_backward():
    x = leaf(4)
    views = myops.pieces(2, x)
    assert [view._base is x for view in views] == [True, True]
    with pytest.raises(NotImplementedError, match="myops::pieces for 'x'"):
        views[1].sum().backward()


def test_a_view_shares_its_bases_tangent():
    with forward_ad.dual_level():
        base = forward_ad.make_dual(constant(4), torch.arange(4.0).double())
        myops.pieces(2, base)[1].mul_(10)
        assert forward_ad.unpack_dual(base).tangent.tolist() == [0, 1, 20, 30]
        assert forward_ad.unpack_dual(myops.reverse_gradient(base, 3)).tangent.tolist() == [30]
    _, tangent = torch.func.jvp(lambda x: myops.pieces(2, x)[1], (constant(4),), (torch.arange(4.0).double(),))
    assert tangent.tolist() == [2, 3]


def test_a_view_that_is_not_differentiable_still_shares_the_version():
    base = leaf(3).clone()
    view = myops.frozen_tail(base, 1)
    assert not view.requires_grad
    view.zero_()
    assert base._version == 1


def test_views_of_integers_and_in_inference_mode():
    integers = torch.arange(4)
    myops.pieces(2, integers)[0].zero_()
    assert integers._version == 1
    with torch.inference_mode():
        assert myops.pieces(2, integers)[1].tolist() == [2, 3]
        assert myops.pieces(2, torch.ones(2))[0].is_inference()


@pytest.mark.parametrize("function", [myops.own_inside, myops.own_on_key])
def test_an_operator_may_differentiate_itself(function):
    x = leaf(2)
    assert torch.autograd.grad(function(x), x)[0].tolist() == [7, 7]


@pytest.mark.parametrize(("dtype", "operators"), [(torch.bfloat16, 5), (torch.int32, 9)])
def test_the_operators_of_plain_formulas_are_atens(dtype, operators):
    x, y = torch.tensor([[-5, 1, 3, 7], [2, 4, 3, -6]], dtype=dtype)
    results = torch.ops.plain_formulas.both_operators(x, y, 3)
    assert len(results) == 6 * operators + 2
    assert_close(results[::2], results[1::2], rtol=0, atol=0)

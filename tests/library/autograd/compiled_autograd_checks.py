"""Compiled autograd gives the gradients of the eager engine, and reuses a graph exactly when it may."""

import myops
import pytest
import torch
from torch._dynamo import compiled_autograd
from torch._dynamo.utils import counters
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

ops = torch.ops.myops
MINUS = "a minus sign, too long for a small string"
WEIGHTS = {
    "gain": None,
    "factor": 1.5,
    "shift": 2,
    "terms": [1, 2],
    "signs": [MINUS],
    "copies": 3,
    "keep": [True],
    "pair": (1, 0.1),
    "dtype": None,
}


@pytest.fixture(autouse=True)
def empty_cache():
    compiled_autograd.reset()
    counters.clear()


def graph_count():
    return counters["compiled_autograd"]["captures"]


def as_it_is(graph):
    return graph


def traced(graph):
    return torch.compile(graph, backend="aot_eager", fullgraph=True)


def leaf(size):
    return torch.randn(size, dtype=torch.float64, requires_grad=True)


def check(function, *inputs, compiler=as_it_is):
    expected = torch.autograd.grad(function(*inputs).sum(), inputs)
    loss = function(*inputs).sum()
    with compiled_autograd._enable(compiler):
        assert_close(torch.autograd.grad(loss, inputs), expected)


def weigh(x, **changes):
    return ops.weigh(x, **WEIGHTS | changes)


def test_a_changed_constant_gets_a_graph_of_its_own():
    changes = [
        {},
        {"gain": torch.randn(3)},
        {"factor": 2.5},
        {"shift": 3},
        {"shift": 2.5},
        {"shift": True},
        {"terms": [1, 3]},
        {"signs": ["plus"]},
        {"keep": [False]},
        {"pair": (1, 0.2)},
        {"dtype": torch.bfloat16},
        # These differ only past the 64 KiB of a key that PyTorch compares.
        {"terms": [0] * 9000 + [1]},
        {"terms": [0] * 9000 + [2]},
    ]
    for change in changes * 2:
        check(lambda x, change=change: weigh(x, **change), leaf(3))
    assert graph_count() == len(changes)


def test_tensors_and_sizes_are_inputs_of_the_graph():
    def function(x):
        sine, _ = myops.waves(weigh(x, gain=x.detach().exp(), copies=len(x) + 1), True, 1)
        return myops.reverse_gradient(ops.blend(sine, [x, x * 2], {}), 1)

    for size in (3, 4, 5):
        check(function, leaf(size), compiler=traced)
    assert graph_count() == 1


def test_a_formula_that_needs_plain_sizes_is_right_for_each():
    for size in (3, 4):
        check(myops.total, leaf(size), compiler=traced)


def test_an_absent_list_and_an_empty_one_have_different_graphs():
    for factors in (None, []):
        check(lambda x, factors=factors: ops.blend(x, factors, {}), leaf(2))


def test_written_views_and_saved_outputs():
    def function(x):
        base = torch.ones(2, 3, dtype=x.dtype) * x
        other = base.clone()
        myops.raise_to(x, base[0], True)
        myops.attend(x * 2, other[1])
        return base * other

    check(function, leaf(3))


def test_tensors_that_a_hook_saved():
    check(lambda x: checkpoint(lambda x: myops.attend(x)[0], x, use_reentrant=False), leaf(3))


def test_a_missing_formula_raises_only_where_it_is_needed():
    x, offset = leaf(2), leaf(2)
    check(lambda x: ops.blend(x, None, {"a": offset}), x)
    for result, name in [(ops.blend(x, None, {"a": offset}), "offsets"), (myops.pieces(2, x)[0], "x")]:
        loss = result.sum()
        with compiled_autograd._enable(as_it_is), pytest.raises(NotImplementedError, match=f"for '{name}'"):
            loss.backward()


def test_a_saved_generator_is_refused_by_name():
    check(lambda x: myops.jitter(x, None), leaf(2))
    with pytest.raises(NotImplementedError, match="compiled autograd cannot trace JitterBackward"):
        check(lambda x: myops.jitter(x, torch.Generator()), leaf(2))

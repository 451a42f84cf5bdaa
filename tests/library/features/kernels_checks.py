"""Derived forms, structured operators, factories and functionalization."""

import features
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

torch._C._functorch._set_vmap_fallback_enabled(False)


def has_kernel(name, key):
    return torch._C._dispatch_has_kernel_for_dispatch_key(f"vec::{name}", key)


def test_derived_forms():
    x, out = torch.tensor([1.0, 2.0]), torch.empty(0)
    assert features.square(x, out=out) is out
    assert features.square_(x) is x
    assert x.tolist() == out.tolist() == [1, 4]
    assert features.twice(x, out=out).tolist() == [2, 8]
    assert_close(features.exp(x, x), (x * x).exp())
    assert x.tolist() == [1, 4]
    with pytest.raises(RuntimeError, match="Expected out tensor to have dtype"):
        features.square(x, out=out.long())


def test_overloads_and_defaults():
    assert features.twice(3) == 2306
    assert features.twice(3, "", [2, 3]) == 5006


def test_a_decomposing_operator_needs_no_rule_and_no_formula():
    assert torch.vmap(torch.func.grad(features.twice))(torch.ones(3)).tolist() == [2, 2, 2]


def test_a_pointwise_tag_brings_shapes_and_a_batch_rule():
    x = torch.randn(3, 4).t()
    assert_close(torch.vmap(features.square, 1, 1)(x), x * x)
    torch.library.opcheck(torch.ops.vec.square.default, (x.requires_grad_(),))


def test_vmap_of_a_random_operator_keeps_to_the_randomness():
    x = torch.zeros(3, 2)
    batched, unbatched = features.noise, lambda row: row + features.noise(torch.zeros(2))
    assert torch.vmap(batched, randomness="different")(x).unique().numel() == 6
    assert torch.vmap(unbatched, randomness="same")(x).unique().numel() == 2
    for function, randomness in ((batched, "error"), (batched, "same"), (unbatched, "error"), (unbatched, "different")):
        with pytest.raises(RuntimeError, match="vec::noise is a random operation"):
            torch.vmap(function, randomness=randomness)(x)


def test_a_factory_goes_to_the_device_that_it_is_given():
    assert_close(features.ramp(3, dtype=torch.float64), torch.arange(3.0).double())
    assert features.ramp(3, device="meta").is_meta


def test_structured_forms():
    x = torch.arange(6.0).view(2, 3)
    expected = x.flip(-1)
    strided = torch.empty(3, 2).t()
    assert_close(features.flip(x, -1), expected)
    assert_close(features.flip(x, -1, out=strided), expected)
    assert strided.stride() == (1, 2)
    assert_close(features.flip_(x, -1), expected)
    assert features.flip(x.to("meta"), 0).shape == x.shape
    assert all(has_kernel(name, "PrivateUse1") for name in ("flip", "flip_", "flip.out", "square"))


def test_a_meta_function_alone_says_what_symbolic_sizes_need():
    with pytest.raises(RuntimeError, match=r"vec::flip got symbolic sizes.*Meta: KERNEL"):
        make_fx(lambda x: features.flip(x, 0), tracing_mode="symbolic")(torch.ones(2, 3))


def test_functionalize_kernels_exist_only_where_needed_or_asked_for():
    names = ["exp_", "tally", "square.out", "swap_exp", "double_all_", "square_", "relu_", "flip_"]
    expected = names[:3] + ([] if hasattr(torch.Tag, "inplace") else names[5:])
    assert [name for name in names if has_kernel(name, "Functionalize")] == expected


def test_functionalize_replaces_each_write():
    def function(x, scale):
        base, total = x.clone(), torch.zeros(())
        features.exp_(base[0], scale)
        (doubled,) = features.tally(base, total)
        return base, total, doubled

    inputs = torch.randn(2, 3), torch.randn(3)
    graph = make_fx(torch.func.functionalize(function))(*inputs)
    called = [str(node.target) for node in graph.graph.nodes if str(node.target).startswith("vec.")]
    assert called == ["vec.exp.default", "vec.tally_functional.default"]
    assert_close(graph(*inputs), function(*inputs))


@pytest.mark.parametrize(
    ("operator", "arguments"),
    [
        ("exp_", lambda: (torch.randn(2, 3), torch.randn(3))),
        ("square_", lambda: (torch.randn(2, 3),)),
        ("tally", lambda: (torch.randn(3), torch.zeros(()), torch.zeros(2))),
        ("swap_exp", lambda: (torch.randn(3), torch.randn(3))),
        ("double_all_", lambda: ([torch.randn(3), torch.randn(2)],)),
    ],
)
def test_opcheck_of_operators_that_write(operator, arguments):
    torch.library.opcheck(getattr(torch.ops.vec, operator).default, arguments())


def test_compiled_writes_and_their_gradients():
    def function(x, scale):
        first, second = x.clone(), x.clone()
        features.exp_(first[0], scale)
        features.square_(second[3])
        features.swap_exp(second[1], second[2])
        return first + second

    inputs = [torch.randn(size, requires_grad=True) for size in ((4, 3), (3,))]
    results = [f(*inputs) for f in (function, torch.compile(function, backend="aot_eager", fullgraph=True))]
    assert_close(*results)
    assert_close(*(torch.autograd.grad(result.sum(), inputs) for result in results))

"""A library's own registrations take the place of the generated kernels."""

import functools
import gc
import types
import warnings

import pytest
import torch
import torch._inductor.config
from package import _ops as myops
from torch.autograd import forward_ad
from torch.library import Library, register_autocast, register_autograd, register_fake, register_vmap

ops = torch.ops._C


@pytest.fixture
def lib(capfd):
    """Yields a `Library` that ends with the test. The test fails if PyTorch warns of an overridden kernel."""
    library = Library("_C", "FRAGMENT")
    torch.set_warn_always(True)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield library
        library._destroy()
    torch.set_warn_always(False)
    assert "Overriding" not in capfd.readouterr().err + str([w.message for w in caught])


def gradient(function):
    x = torch.ones(2, requires_grad=True)
    return torch.autograd.grad(function(x).sum(), x)[0][0].item()


def fivefold(ctx, grad):
    return 5 * grad


def meta_length(function):
    return len(function(torch.empty(2, device="meta")))


class Calls(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


@pytest.mark.parametrize("name", ["plain", "smooth", "per_device"])
def test_register_autograd_runs_eagerly_and_compiled(lib, name):
    function = getattr(myops, name)
    register_fake(f"_C::{name}", lambda x: torch.empty_like(x), lib=lib)
    register_autograd(f"_C::{name}", fivefold, lib=lib)
    assert gradient(function) == 5
    assert gradient(torch.compile(function, backend="aot_eager", fullgraph=True)) == 5
    assert gradient(torch.export.export(Calls(function), (torch.ones(2),)).module()) == 5
    torch.library.opcheck(getattr(ops, name).default, (torch.ones(2, requires_grad=True),))


def test_register_autograd_refuses_tangents_and_does_not_drop_them(lib):
    register_autograd("_C::smooth", fivefold, lib=lib)
    x = torch.ones(2)
    with pytest.raises(NotImplementedError, match="_C::smooth has no forward mode"):
        torch.func.jvp(myops.smooth, (x,), (x,))
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="_C::smooth has no forward mode"):
        myops.smooth(forward_ad.make_dual(x, x))
    assert torch.func.jvp(lambda y: y * myops.smooth(x), (x,), (x,))[1].tolist() == [2, 2]


@pytest.mark.parametrize("name", ["smooth", "per_device"])
def test_code_that_was_compiled_before_follows_each_change(lib, name):
    function = getattr(myops, name)
    compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
    assert gradient(function) == gradient(compiled) == 2
    register_autograd(f"_C::{name}", fivefold, lib=lib)
    assert gradient(function) == gradient(compiled) == 5
    lib._destroy()
    assert gradient(function) == gradient(compiled) == 2


def test_another_librarys_registration_keeps_compiled_code(lib):
    graphs = []
    compiled = torch.compile(lambda x: x + 1, backend=lambda graph, inputs: graphs.append(graph) or graph)
    compiled(torch.ones(1))
    with torch.library._scoped_library("other", "FRAGMENT") as other:
        other.define("f(Tensor x) -> Tensor")
        other.impl("f", torch.clone, "CPU")
    compiled(torch.ones(1))
    assert len(graphs) == 1


def three_long(x):
    return x.new_empty(3)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("name", ["smooth", "described"])
@pytest.mark.parametrize(
    "register",
    [
        lambda lib, name: register_fake(f"_C::{name}", three_long, lib=lib),
        lambda lib, name: register_fake(getattr(ops, name).default, three_long, lib=lib, allow_override=False),
        lambda lib, name: torch.library.impl_abstract(f"_C::{name}", three_long, lib=lib),
        lambda lib, name: torch.library.impl(f"_C::{name}", "Meta", three_long, lib=lib),
        lambda lib, name: lib.impl(getattr(ops, name).default, three_long, dispatch_key="Meta"),
        lambda lib, name: lib._register_fake(name, three_long),
    ],
)
def test_each_way_to_give_shapes(lib, register, name):
    def lengths():
        function = getattr(myops, name)
        program = torch.export.export(Calls(function), (torch.ones(2),))
        return meta_length(function), len(program.graph.output_node().args[0][0].meta["val"])

    assert lengths() == (2, 2)
    register(lib, name)
    assert lengths() == (3, 3)
    lib._destroy()
    assert lengths() == (2, 2)


def test_register_fake_for_an_operator_that_writes(lib):
    calls = []
    register_fake("_C::bump", lambda total, step: calls.append(1), lib=lib, allow_override=False)
    torch.library.opcheck(ops.bump.default, (torch.ones(2), torch.ones(2)))
    assert calls


def test_register_vmap(lib):
    register_vmap("_C::smooth", lambda info, dims, x: (x * 9, dims[0]), lib=lib)
    assert torch.vmap(myops.smooth)(torch.ones(2)).tolist() == [9, 9]
    lib._destroy()
    assert torch.vmap(myops.smooth)(torch.ones(2)).tolist() == [2, 2]


@pytest.mark.parametrize("name", ["noise", "pointwise_noise"])
def test_a_random_operators_own_rule_decides_about_randomness(lib, name):
    def draw(randomness, in_dims=0):
        function = torch.vmap(lambda x, _: getattr(myops, name)(x), (in_dims, 0), randomness=randomness)
        return function(torch.ones(2), torch.ones(2))

    def rule(info, dims, x):
        assert info.randomness == "same"
        return getattr(myops, name)(x[0]), None

    with pytest.raises(RuntimeError, match="only randomness='different'"):
        draw("same")
    register_vmap(f"_C::{name}", rule, lib=lib)
    first, second = draw("same")
    assert first == second
    # No rule sees a call without a batched input.
    with pytest.raises(RuntimeError, match="only randomness='same'"):
        draw("different", in_dims=None)


def test_kernels_for_writes_give_way_too(lib):
    calls = []

    def noting(key):
        return lambda x, by=1.0: calls.append(key) or x.add_(by)

    lib.impl("shift_", torch.library.fallthrough_kernel, "Autograd")
    lib.impl("shift_", noting("version"), "ADInplaceOrView")
    lib.impl("shift.out", lambda x, by=1.0, *, out: calls.append("functionalize") or out, "Functionalize")
    myops.shift_(torch.ones(1))
    torch.func.functionalize(lambda x: myops.shift(x, out=x.clone()))(torch.ones(1))
    assert calls == ["version", "functionalize"]


@pytest.mark.parametrize(("name", "own_dtype"), [("smooth", torch.float32), ("described", torch.bfloat16)])
def test_register_autocast(lib, name, own_dtype):
    function = getattr(myops, name)
    compiled = torch.compile(function, backend="aot_eager", fullgraph=True)
    with torch.autocast("cpu"):
        assert function(torch.ones(2)).dtype == compiled(torch.ones(2)).dtype == own_dtype
        register_autocast(f"_C::{name}", "cuda", torch.float64, lib=lib)
        assert function(torch.ones(2)).dtype == compiled(torch.ones(2)).dtype == own_dtype
        register_autocast(f"_C::{name}", "cpu", torch.float16, lib=lib)
        assert function(torch.ones(2)).dtype == compiled(torch.ones(2)).dtype == torch.float16
        lib._destroy()
        assert function(torch.ones(2)).dtype == compiled(torch.ones(2)).dtype == own_dtype


def test_a_library_with_a_key_of_its_own_gives_the_kernel_back_when_it_is_collected(lib):
    keyed = Library("_C", "IMPL", "Autograd")
    keyed.impl("smooth", lambda x: x * 4)
    assert gradient(myops.smooth) == 4
    del keyed
    gc.collect()
    assert gradient(myops.smooth) == 2


def test_a_failed_registration_leaves_the_generated_kernel(lib):
    with pytest.raises(TypeError, match="callable"):
        lib.impl("smooth", None, "Autograd")
    assert gradient(myops.smooth) == 2


def test_a_second_kernel_of_the_users_still_gets_pytorchs_warning(lib):
    register_autograd("_C::smooth", fivefold, lib=lib)
    with torch.library._scoped_library("_C", "FRAGMENT") as second, pytest.warns(UserWarning, match="Overriding"):
        second.impl("smooth", lambda x: x * 6, "Autograd", allow_override=True)
    assert gradient(myops.smooth) == 5


def test_the_librarys_own_cpp_blocks_win():
    assert meta_length(myops.by_hand) == 7
    assert myops.by_hand(torch.ones(2, requires_grad=True)).grad_fn.name().endswith("NotImplemented")


def scaled(ctx, grad, *, factor):
    return factor * grad


def cache_key():
    return repr(torch._inductor.config.save_config_portable())


def test_cache_keys_follow_what_python_registers():
    def key(register):
        with torch.library._scoped_library("_C", "FRAGMENT") as lib:
            register(lib)
            return cache_key()

    ways = [
        lambda lib: None,
        lambda lib: register_autograd("_C::plain", fivefold, lib=lib),
        lambda lib: register_autograd("_C::smooth", fivefold, lib=lib),
        lambda lib: register_autograd("_C::smooth", eval("lambda ctx, grad: 6 * grad"), lib=lib),
        lambda lib: register_autograd("_C::smooth", eval("lambda ctx, grad: 7 * grad"), lib=lib),
        lambda lib: register_autograd("_C::smooth", functools.partial(scaled, factor=8), lib=lib),
        lambda lib: register_autograd("_C::smooth", functools.partial(scaled, factor=9), lib=lib),
        lambda lib: register_fake("_C::smooth", three_long, lib=lib),
        lambda lib: register_fake("_C::smooth", lambda x: x.new_empty(4), lib=lib),
        lambda lib: register_vmap("_C::smooth", lambda info, dims, x: (x, 0), lib=lib),
        lambda lib: register_vmap("_C::smooth", lambda info, dims, x: (-x, 0), lib=lib),
        lambda lib: register_autocast("_C::smooth", "cpu", torch.float16, lib=lib),
        lambda lib: register_autocast("_C::smooth", "cpu", torch.float32, lib=lib),
    ]
    keys = [key(way) for way in ways]
    assert len(set(keys)) == len(ways)
    assert keys == [key(way) for way in ways]


@pytest.mark.parametrize(
    "helper",
    [
        "def scale(grad): return {} * grad",
        "def scale(grad, factor={}): return factor * grad",
        "def scale(grad): return FACTORS[0] * grad\nFACTORS = ({},)",
        "class Scale:\n  def __call__(self, grad): return {} * grad\nscale = Scale()",
    ],
)
def test_cache_keys_follow_the_helpers_in_another_module(lib, helper):
    helpers = types.ModuleType("helpers")
    register_autograd("_C::smooth", eval("lambda ctx, grad: helpers.scale(grad)", {"helpers": helpers}), lib=lib)
    keys = []
    for factor in (5, 6, 5):
        exec(helper.format(factor), vars(helpers))
        assert gradient(myops.smooth) == factor
        keys.append(cache_key())
    assert keys[0] == keys[2] != keys[1]


def test_a_call_does_not_change_the_cache_keys(lib):
    register_fake("_C::plain", three_long, lib=lib)
    before = cache_key()
    assert meta_length(myops.plain) == 3
    assert cache_key() == before

"""Checks of the stable library. `test_stable_abi.py` runs them with GLUE=1, and with GLUE=0 on a copy with no glue."""

import os
import weakref

import myops
import pytest
import torch
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.testing import assert_close

OPS = torch.ops.myops
HAS_GLUE = os.environ["GLUE"] == "1"
BACKEND = os.environ.get("COMPILE_BACKEND", "aot_eager")
NO_GLUE = rf"cannot be differentiated, since myops has no glue for torch {torch.__version__[:4]}\. Build it again"
with_glue = pytest.mark.skipif(not HAS_GLUE, reason="needs the glue")
without_glue = pytest.mark.skipif(HAS_GLUE, reason="is about a torch with no glue")


def doubles(*values, requires_grad=False):
    return torch.tensor(values, dtype=torch.float64, requires_grad=requires_grad)


def random(*shape, requires_grad=False):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, dtype=torch.float64, generator=generator, requires_grad=requires_grad)


def compiled(function, **options):
    torch._dynamo.reset()
    return torch.compile(function, backend=BACKEND, fullgraph=True, **options)


# Boxing.


def test_every_type_arrives_and_returns():
    kinds = torch.bfloat16, torch.sparse_csr, torch.channels_last, "cuda:2"
    found = OPS.echo(-(2**40), 1.5, True, "a\0é", *kinds, [3, -1], [True, False], None)
    assert found[:4] == (1 - 2**40, 3.0, False, "a\0é!")
    # PyTorch gives Python a returned enum as its number: these are int64, sparse_coo and preserve_format.
    assert found[4:] == (4, 1, 1, torch.device("cuda:3"), [3, -1], [False, True], None)
    assert OPS.echo(0, 2, False, "", *kinds, None, [True, True], "name")[8:] == (None, [True, True], "name")


def test_existing_functions_get_their_own_types():
    x, total, count = doubles(1, -2), doubles(10, 10), doubles(0)
    myops.accumulate(x, total, count, 3)
    myops.accumulate(x, total, how="difference")
    assert (total.tolist(), count.tolist()) == ([12, 6], [3])
    assert_close(myops.split_sign(x, 0.5, [1, 2]), (doubles(1, 0.5), doubles(1, -4)))
    assert myops.split_sign(x, 0.5, [])[1] is None
    with pytest.raises(RuntimeError, match=r"'times' has the value 4294967296, which does not fit the C.. type int"):
        myops.accumulate(x, total, None, 2**32)


def test_the_callers_list_is_left_as_it_is():
    x, weight = doubles(1, 2, requires_grad=True), doubles(3)
    graph = torch._C.parse_ir("""
        graph(%x : Tensor, %weights : Tensor?[]):
          %y : Tensor = myops::weighted(%x, %weights)
          return (%weights)
    """)
    with torch.inference_mode():
        assert torch._C._jit_interpret_graph(graph, (x, [None, weight]))[1] is weight
    if HAS_GLUE:
        assert torch.autograd.grad(myops.weighted(x, [None, weight]).sum(), x)[0].tolist() == [3, 3]


def test_no_argument_is_kept_after_a_call_or_an_error():
    x, weight, count = doubles(1), doubles(2), doubles(0)
    myops.weighted(x, [weight, None])
    myops.accumulate(weight, x, count)
    with pytest.raises(RuntimeError, match="the dtypes differ"):
        myops.weighted(x, [weight, torch.ones(1)])
    references = [weakref.ref(tensor) for tensor in (x, weight, count)]
    del x, weight, count
    assert [reference() for reference in references] == [None] * 3


def test_schemas_have_their_tags():
    assert {torch.Tag.pointwise, torch.Tag.needs_contiguous_strides} <= set(OPS.cube.default.tags)
    assert torch.Tag.nondeterministic_seeded in OPS.noise.default.tags


# Errors.


def test_a_kernels_own_error_is_passed_on():
    with pytest.raises(RuntimeError, match="the kernel's own message"):
        myops.fail(doubles(1), "check")


@pytest.mark.parametrize(
    "how, cause",
    [
        ("reshape", "shape '[7]' is invalid for input of size 1"),
        ("parallel_for", "a message from the loop"),
        ("scalar", "Not yet supported conversion from StableIValue to IValue for schema type: Scalar"),
    ],
)
def test_an_error_from_across_the_abi_has_its_cause(how, cause, capfd):
    with pytest.raises(RuntimeError, match=r"^myops::fail: ") as error:
        myops.fail(doubles(1), how)
    if torch.__version__ >= "2.13":
        assert cause in str(error.value)
    else:
        assert "prints the cause on the standard error stream" in str(error.value)
        assert cause in capfd.readouterr().err


def test_checks_and_results_hold():
    with pytest.raises(RuntimeError, match=r"expected a.size\(1\) == b.size\(0\); a is Double\[2, 3\], b is Double\[2"):
        myops.product(random(2, 3), random(2, 3))
    with pytest.raises(RuntimeError, match=r"is Double\[2, 2\] on cpu, but `results` says Double\[2, 3\] on cpu"):
        myops.misdescribed(random(2, 3))
    with pytest.raises(RuntimeError, match="myops::transposes changed the sizes or strides of the argument 'x'"):
        myops.transposes(random(2, 3))
    x = random(2, 3)
    assert myops.gram(x).is_contiguous()
    assert_close(myops.gram(x), x @ x.T)
    assert myops.cube(x.T).stride() == (2, 1)


def test_a_kernel_without_results_may_not_reshape_what_it_writes():
    with pytest.raises(RuntimeError, match="transposes_silently changed the sizes or strides of the argument 'x'"):
        myops.transposes_silently(random(2, 3))


def test_a_result_has_its_values_in_memory():
    x = random(4)
    assert not myops.negated(x).is_neg()
    conjugated = myops.negated(x * 1j)
    assert not conjugated.is_conj()
    assert_close(conjugated, x * -1j)
    assert_close(compiled(lambda x: myops.negated(x) + 1)(x), 1 - x)


def test_results_are_laid_out_as_described():
    x = random(2, 3, 4, 5)
    copies, reversed_order, size = myops.laid_out(x, 2, torch.channels_last)
    assert_close([*copies, reversed_order], [x] * 3)
    assert [copy.stride() for copy in copies] == [(60, 1, 15, 3)] * 2
    assert (reversed_order.stride(), size) == ((1, 2, 6, 24), 5)
    assert myops.laid_out(x.mT, 1, torch.preserve_format)[0][0].stride() == x.mT.stride()
    with pytest.raises(RuntimeError, match="result 2 of myops::laid_out is 5, but `results` says 6"):
        myops.laid_out(x, 6, torch.contiguous_format)
    with pytest.raises(RuntimeError, match="expected -7 // 2 == -4 and"):
        myops.laid_out(x, 5, torch.contiguous_format)
    with pytest.raises(RuntimeError, match=r"expected torch\.promote_types"):
        myops.laid_out(x.float(), 1, torch.contiguous_format)


# Aliasing and writes.


def test_a_result_that_is_an_alias_is_copied():
    x = random(3, 2)
    same, part, (left, right, whole) = OPS.aliases(x)
    assert_close((same, part, left, right, whole), (x, x[1:2], x[:, 0], x[:, 1], x))
    storages = [tensor.untyped_storage().data_ptr() for tensor in (x, same, part, whole, left)]
    assert len(set(storages)) == 5
    # Columns do not overlap, so they are left as they are.
    assert right.untyped_storage().data_ptr() == storages[-1]


def test_an_input_that_is_overwritten_is_read_as_it_was():
    x = doubles(1, 2, 4)
    assert myops.add_reversed_(x, x) is x
    assert x.tolist() == [5, 4, 5]
    x = doubles(1, 2, 4, 8)
    myops.accumulate(x[:3], x[1:])
    assert x.tolist() == [1, 3, 6, 12]


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_a_write_bumps_the_version_counter(mode):
    x, total, count, out = doubles(1), doubles(1), doubles(0), doubles(0)
    with mode():
        myops.accumulate(x, total, count)
        myops.add_reversed_(total, x)
        myops.cube(x, out=out)
        myops.negate_all_([count, total])
    assert [tensor._version for tensor in (x, total, count, out)] == [0, 3, 2, 1]


def test_a_write_to_a_saved_tensor_gives_no_wrong_gradient():
    weight, saved = doubles(2, requires_grad=True), doubles(3)
    loss = (weight * saved).sum()
    myops.accumulate(doubles(1), saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_graph_may_write_two_views_only_if_they_are_apart():
    def bump(x, start):
        myops.bump_both(x[:2], x[start:])

    x = doubles(0, 0, 0, 0)
    compiled(bump)(x, 2)
    assert x.tolist() == [1, 0, 1, 0]
    with pytest.raises(RuntimeError, match="writes two tensors that may share elements"):
        compiled(bump)(x, 1)


def test_derived_forms():
    x, out = doubles(1, 2), doubles()
    assert myops.cube(x, 2, out=out) is out
    assert myops.cube_(x) is x
    assert (out.tolist(), x.tolist()) == ([2, 16], [1, 8])
    assert OPS.add_reversed(x, out).tolist() == [17, 10]
    assert x.tolist() == [1, 8]
    with pytest.raises(RuntimeError, match="Expected out tensor to have dtype"):
        myops.cube(x, out=torch.empty(2))


# Autocast.


def test_autocast_casts_what_is_declared_and_is_off_inside_a_kernel():
    x = random(3, 3).float()
    with torch.autocast("cpu", torch.bfloat16):
        found = [myops.product(x, x), myops.cube(x.bfloat16()), myops.gram(x), myops.composite_gram(x)]
        assert myops.product(x.double(), x.double()).dtype == torch.float64
        # As in PyTorch, an in-place form is not cast.
        assert_close(myops.cube_(x.bfloat16()), myops.cube(x.bfloat16()).bfloat16())
        # The kernel gets both in float32, and the result has the dtype of the first.
        assert_close(myops.weighted(x.bfloat16(), [torch.full((1,), 2.0)]), x.bfloat16() * 2)
    assert [result.dtype for result in found] == [torch.bfloat16, torch.float32, torch.float32, torch.bfloat16]
    assert_close(found[2], x @ x.T)


# Tracing.


@pytest.mark.parametrize(
    "op, args, kwargs",
    [
        (OPS.cube.default, [random(2, 3).T, 2.0], {}),
        (OPS.cube_.default, [random(3)], {}),
        (OPS.cube.out, [random(3)], {"out": random(3) + 1}),
        (OPS.product.default, [random(2, 3), random(3, 4)], {}),
        (OPS.add_reversed_.default, [random(3), random(3) + 1], {}),
        (OPS.accumulate.default, [random(3), random(3) + 1, doubles(0, 0)], {}),
        (OPS.negate_all_.default, [[random(3), random(2)]], {}),
        (OPS.split_sign.default, [random(3), 0.5, [2]], {}),
        (OPS.positives.default, [random(5)], {}),
        (OPS.as_double.default, [random(2, 3).T.float()], {}),
    ],
)
def test_opcheck(op, args, kwargs):
    torch.library.opcheck(op, tuple(args), kwargs)


def test_compiled_inference():
    weight = torch.nn.Parameter(random(3, 3))

    def model(x, total):
        y = myops.cube(myops.product(x, weight), 0.5)
        row = y[0].detach().clone()
        myops.add_reversed_(row, total)
        myops.accumulate(row, total)
        return y + myops.as_double(x.float())

    x, total, expected_total = random(2, 3), doubles(1, 2, 3), doubles(1, 2, 3)
    assert_close(compiled(model)(x, total), model(x, expected_total))
    assert_close(total, expected_total)


def test_described_shapes_stay_symbolic():
    function = compiled(lambda x: myops.first(myops.cube(x), x.size(0) - 1) * 2, dynamic=True)
    assert_close(function(random(4)), random(4)[:3] ** 3 * 2)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_close(function(random(7)), random(7)[:6] ** 3 * 2)


def test_a_composite_kernel_is_traced_again_for_each_size_that_it_reads():
    function = compiled(myops.composite_gram, dynamic=True)
    for x in (random(2, 3), random(6, 4)):
        assert_close(function(x), x @ x.T)


def test_a_call_between_two_graphs_is_not_compiled_itself():
    torch._dynamo.reset()
    torch._dynamo.utils.counters.clear()
    function = torch.compile(lambda x: myops.positives(x + 1) * 2, backend=BACKEND)
    assert function(doubles(-3, 1, requires_grad=True)).tolist() == [4]
    assert len(torch._dynamo.utils.counters["graph_break"]) == 1


def test_a_side_effect_happens_once_for_each_compiled_call(capfd):
    compiled(lambda x: (myops.announce(7), x + 1))(doubles(1))
    assert capfd.readouterr().out == "7\n"


def test_meta_tensors():
    result = myops.product(torch.empty(2, 3, device="meta"), torch.empty(3, 4, device="meta"))
    assert (result.shape, result.device.type) == ((2, 4), "meta")
    assert myops.noise(3, device="meta").is_meta
    with pytest.raises(RuntimeError, match="myops::positives has a size that depends on the data"):
        myops.positives(torch.empty(3, device="meta"))


def test_random_calls_are_not_merged():
    assert myops.noise(2).shape == (2,)
    first, second = compiled(lambda: (myops.noise(4), myops.noise(4)))()
    assert not torch.equal(first, second)
    with pytest.raises(RuntimeError, match="random"):
        torch.vmap(lambda x: x + myops.noise(1))(random(2))


def test_vmap():
    x = random(2, 3, requires_grad=True)
    assert_close(torch.vmap(myops.cube)(x), x**3)
    assert_close(torch.vmap(myops.composite_gram)(x), x[:, :, None] * x[:, None])
    a, b = random(4, 2, 3), random(3, 2)
    assert_close(torch.vmap(myops.product, in_dims=(0, None))(a, b), a @ b)


@with_glue
def test_the_batch_rule_is_the_authors():
    with pytest.raises(RuntimeError, match="a batch of only the first matrix"):
        torch.vmap(myops.product)(random(2, 2, 2), random(2, 2, 2))


# Derivatives.


def test_a_composite_kernel_has_derivatives():
    assert gradcheck(myops.composite_gram, random(2, 3, requires_grad=True), check_forward_ad=True)


def test_an_input_that_is_not_differentiable_needs_no_glue():
    assert not myops.weighted(doubles(1), [doubles(2, requires_grad=True)]).requires_grad


def test_a_programs_own_formula_takes_the_generated_kernels_place():
    x = doubles(1, 2, requires_grad=True)
    with torch.library._scoped_library("myops", "FRAGMENT") as library:
        torch.library.register_autograd("myops::as_double", lambda ctx, grad: 5 * grad, lib=library)
        assert torch.autograd.grad(myops.as_double(x).sum(), x)[0].tolist() == [5, 5]
    with pytest.raises(NotImplementedError, match="myops::as_double"):
        myops.as_double(x).sum().backward()


@with_glue
def test_gradcheck_with_forward_mode():
    for function, inputs in [
        (myops.cube, [random(3, requires_grad=True), 2.0]),
        (lambda x: myops.cube_(x.clone()), [random(3, requires_grad=True)]),
        (myops.product, [random(2, 3, requires_grad=True), random(3, 4, requires_grad=True)]),
    ]:
        assert gradcheck(function, inputs, check_forward_ad=True)
        assert gradgradcheck(function, inputs)


@with_glue
def test_torch_func_and_compiled_training():
    x = doubles(1, 2, requires_grad=True)
    assert torch.func.grad(lambda x: myops.cube(x).sum())(x).tolist() == [3, 12]
    assert torch.func.jvp(myops.cube, (x,), (doubles(1, 2),))[1].tolist() == [3, 24]
    compiled(myops.cube)(x).sum().backward()
    assert x.grad.tolist() == [3, 12]


def through_a_write(x):
    total = doubles(0, 0)
    myops.accumulate(x, total)
    return total


def forward_mode(function, x):
    with forward_ad.dual_level():
        return function(forward_ad.make_dual(x, x))


DERIVATIVES = {
    "backward": lambda function, x: (function(x.requires_grad_()).relu_() + x).sum().backward(),
    "compiled": lambda function, x: (compiled(function)(x.requires_grad_()) + x).sum().backward(),
    "forward": forward_mode,
    "grad": lambda function, x: torch.func.grad(lambda x: (function(x) + x).sum())(x),
    "jvp": lambda function, x: torch.func.jvp(function, (x,), (x,)),
    "jacrev": lambda function, x: torch.func.jacrev(function)(x),
}


@without_glue
@pytest.mark.parametrize("function", [myops.cube, lambda x: myops.cube_(x.clone()), through_a_write])
@pytest.mark.parametrize("derivative", DERIVATIVES)
def test_a_derivative_says_that_it_needs_the_glue(derivative, function):
    with pytest.raises(NotImplementedError, match=NO_GLUE):
        DERIVATIVES[derivative](function, doubles(1, 2))

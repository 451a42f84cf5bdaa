"""Runs the operators of `ops.yaml` that have `results` or `checks`."""

import contextlib
import itertools
import math
import random
from pathlib import Path

import myops
import pytest
import torch
import yaml
from torch._subclasses import fake_impls
from torch._subclasses.fake_tensor import DynamicOutputShapeException, FakeTensorMode
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv, StatelessSymbolicContext
from torch.utils._pytree import tree_map_only

ops = torch.ops.myops
X = torch.tensor([1.0, -2.0, 3.0, 0.0, 5.0])
WITHOUT_AUTOGRAD = ("test_schema", "test_faketensor", "test_aot_dispatch_dynamic")


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def layout(value):
    return tree_map_only(torch.Tensor, lambda t: (tuple(t.shape), t.stride(), t.dtype), value)


def on_meta(value):
    return tree_map_only(
        torch.Tensor, lambda t: torch.empty_strided(t.shape, t.stride(), dtype=t.dtype, device="meta"), value
    )


def symbolic(mode, value):
    def fake(tensor):
        context = StatelessSymbolicContext([DimDynamic.DYNAMIC] * tensor.dim())
        return mode.from_tensor(tensor, symbolic_context=context)

    return tree_map_only(torch.Tensor, fake, value)


@contextlib.contextmanager
def traced_by(language, op):
    """Gives a fake mode with symbolic sizes, in which the operator runs its fake kernel or its Meta kernel."""
    with pytest.MonkeyPatch.context() as patch:
        if language == "C++":
            patch.delitem(fake_impls.op_implementations_dict, op)
        yield FakeTensorMode(shape_env=ShapeEnv())


CALLS = [
    (ops.tile_rows.default, (torch.randn(3), torch.randn(4))),
    (ops.halve.default, (torch.randn(2, 3, 7),)),
    (ops.halve.default, (torch.randn(4), torch.float64)),
    (ops.row_sum.default, (torch.randn(3, 4),)),
    (ops.twice.default, (torch.randn(3, 4).t(), "as it comes")),
    (ops.twice.default, (torch.randn(0, 4), "transposed")),
    (ops.twice.format, (torch.randn(2, 3, 4, 5), "contiguous", torch.channels_last)),
    (ops.twice.format, (torch.randn(2, 3, 4).permute(2, 0, 1), "contiguous", torch.preserve_format)),
    (ops.twice.format, (torch.randn(4).expand(3, 4), "transposed", torch.preserve_format)),
    (ops.twice.strides, (torch.randn(3, 4), "contiguous", 2)),
    (ops.pieces.default, ([torch.randn(2), torch.randn(3, 4), torch.randn(5)], torch.randn(6), False)),
    (ops.pieces.default, ([torch.randn(2)], None, True)),
    (ops.attend.default, (torch.randn(3, 4),)),
    (ops.attend.default, (torch.randn(3, 4), torch.randn(4, 3).t())),
    (ops.spread.default, (torch.randn(1, 3).t(),)),
]


@pytest.mark.parametrize(("op", "arguments"), CALLS, ids=lambda value: getattr(value, "__name__", ""))
def test_real_meta_and_fake_results_agree_and_no_size_is_fixed(op, arguments):
    real = layout(op(*arguments))
    assert layout(op(*on_meta(arguments))) == real
    for language in ("Python", "C++"):
        with traced_by(language, op) as mode:
            fakes = symbolic(mode, arguments)
            with mode:
                results = op(*fakes)
            sizes = [size for tensor in torch.utils._pytree.tree_leaves(fakes) for size in getattr(tensor, "shape", ())]
            assert all(size.node.expr.free_symbols for size in sizes if isinstance(size, torch.SymInt)), language
            assert layout(results) == real, language


@pytest.mark.parametrize(
    ("op", "arguments"),
    [
        CALLS[0],
        CALLS[7],
        CALLS[10],
        (ops.steps.default, (4,)),
        (ops.positives.default, (X,)),
        (ops.take_some.default, (X[:4],)),
        (ops.count.default, (X,)),
        (ops.drain.default, (X.clone(),)),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_opcheck(op, arguments):
    torch.library.opcheck(op, arguments, test_utils=WITHOUT_AUTOGRAD)


def test_expressions_mean_what_they_mean_in_python():
    entries = yaml.safe_load(Path(__file__).with_name("ops.yaml").read_text())
    [[descriptions]] = [entry["results"] for entry in entries if entry["func"].startswith("evaluate")]
    choose = random.Random(1).choice
    for a, b in itertools.product((-7, 0, 6), (-3, -1, 2, 3)):
        x = torch.zeros(choose([(3, 4), (2, 1), (5, 3)]), dtype=choose([torch.half, torch.float, torch.int8]))
        given = {"x": x, "xs": choose([[x], [x, x.t().double()]]), "w": choose([None, X, X[0]]), "a": a, "b": b}
        defaults = {"pair": [3, 3], "scale": 1.5, "flag": None, "mode": "sum", "kind": torch.bfloat16, "lambda": 4}
        others = {"pair": [5, 2], "scale": -0.3, "flag": True, "mode": "max", "kind": torch.float, "lambda": 0}
        defaults |= {"sizes": None}
        others |= {"sizes": [4, 2]}
        given["ws"] = choose([[], [X, None]])
        given |= {name: value for name, value in others.items() if choose([True, False])}
        names = {"math": math, "torch": torch, **defaults, **given}
        names["lambda_"] = names["lambda"]
        expected = [(tuple(eval(d["shape"], names)), eval(d.get("dtype", "x.dtype"), names)) for d in descriptions]

        assert [(t.shape, t.dtype) for t in ops.evaluate(**on_meta(given))] == expected
        for language in ("Python", "C++"):
            with traced_by(language, ops.evaluate.default) as mode:
                fakes = symbolic(mode, given)
                with mode:
                    fakes["a"] = fakes["x"].size(0) + (a - x.size(0))
                    assert [(t.shape, t.dtype) for t in ops.evaluate(**fakes)] == expected, (language, given)


def test_an_expression_that_has_no_value_raises():
    x = torch.empty(3, 4, device="meta")
    with pytest.raises(RuntimeError, match="divides by zero"):
        ops.evaluate(x, [x], None, [], 1, 0)
    with pytest.raises(IndexError, match="item -1 of a list of length 0"):
        ops.evaluate(x, [], None, [], 1, 2)
    with pytest.raises(RuntimeError, match="result 0 of myops::steps the negative size -1"):
        ops.steps(-1, "meta")
    with pytest.raises(RuntimeError, match="does not fit 64 bits"):
        ops.tile_rows(x[0], x[0], 2**62)
    with pytest.raises(RuntimeError, match="does not fit 64 bits"):
        ops.evaluate(x, [x], None, [], 2**63 - 1, 1)


def test_one_graph_serves_all_sizes():
    compiled = torch.compile(
        lambda a, b: myops.halve(myops.tile_rows(a, b, b.size(0))[0]), backend="aot_eager", dynamic=True, fullgraph=True
    )
    compiled(torch.randn(3), torch.randn(4))
    with torch.compiler.set_stance("fail_on_recompile"):
        assert compiled(torch.randn(5), torch.randn(9)).shape == (45, 4)


@pytest.mark.parametrize("how", ["real", "meta", "fake"])
def test_checks_of_the_inputs(how):
    with FakeTensorMode() if how == "fake" else torch.device("meta" if how == "meta" else "cpu"):
        with pytest.raises(RuntimeError, match=r"myops::tile_rows: expected a.dim\(\) == 1; a is \S+\[2, 3\]"):
            myops.tile_rows(torch.ones(2, 3), torch.ones(2))
        with pytest.raises(RuntimeError, match=r"b is a vector, and copies is not negative; b is .*, copies is -1"):
            myops.tile_rows(torch.ones(2), torch.ones(2), -1)


def test_the_forms_of_a_structured_operator_share_their_checks():
    with pytest.raises(RuntimeError, match=r"row_sum.out: expected self.dim\(\) < 3"):
        myops.row_sum(torch.ones(1, 1, 1), out=torch.empty(0))
    with pytest.raises(RuntimeError, match=r"row_sum: expected lie or self.numel\(\) > 0"):
        myops.row_sum(torch.ones(0))
    with pytest.raises(RuntimeError, match=r"expected out.dim\(\) < 4"):
        myops.row_sum(X, out=torch.empty(0, 0, 0, 0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda x: myops.twice(x, "shorter"),
            r"result 0 of myops::twice is Float\[2, 4\] on cpu, but `results` says Float\[3, 4\]",
        ),
        (lambda x: myops.twice(x, "flat"), r"is Float\[12\]"),
        (lambda x: myops.twice(x, "double"), r"is Double\[3, 4\]"),
        (lambda x: myops.twice(x, "meta"), "on meta, but"),
        (lambda x: myops.twice(x, "sparse"), "of the layout Sparse"),
        (lambda x: myops.twice(x, "none"), "is None, but `results` says a tensor"),
        (lambda x: ops.twice.strides(x, "contiguous", -2), "may overlap"),
        (lambda x: myops.row_sum(x, True), r"row_sum is Float\[4\]"),
        (lambda x: myops.take_some(-x[0]), "dynamic size 0, but `results` says at least 2 and at most 8"),
        (lambda x: myops.take_some(x.flatten()), "dynamic size 12"),
        (lambda x: myops.take_some(x[0, :3]), "dynamic size 3, .* in steps of 2"),
        (lambda x: myops.take_some(x[0], 3), r"says Float\[3\]"),
        (lambda x: myops.count(x, 1), "dynamic size 13"),
        (lambda x: myops.count(x - torch.eye(3, 4), 1), r"result 2 of myops::count is Float\[9\]"),
        (lambda x: myops.count(x, -1), "result 1 of myops::count is 11, but `results` says 12"),
        (lambda x: myops.rank(x, 1), "is 3, but `results` says 2"),
        (lambda x: myops.rank(x, -1), "result 1 of myops::rank"),
        (lambda x: myops.pieces([x], None, False, 1), "is a list of length 2, but `results` says 1"),
        (lambda x: myops.pieces([x], None, True, -1), "is a list of length 1, but `results` says that it is longer"),
        (lambda x: myops.pieces([x, x], None, False, 2), "item 1 of result 2 of myops::pieces is a tensor"),
        (lambda x: myops.pieces([x], x, False, 3), "result 1 of myops::pieces is None"),
        (lambda x: myops.fill_pairs(x, out=torch.empty(0)), r"is Float\[3, 3\]"),
        (lambda x: myops.reshape_to(x, [2, 4], [4, 1]), "reshape_to changed the sizes or strides of the argument 'x'"),
        (lambda x: myops.reshape_to(x, [3, 4], [1, 3]), "changed the sizes or strides"),
        (lambda x: myops.fit(x, out=torch.empty(0)), "fit.out changed the sizes or strides of the argument 'out'"),
    ],
)
def test_a_contradiction_raises(call, message):
    with pytest.raises(RuntimeError, match=message):
        call(torch.ones(3, 4))


def test_a_contradiction_raises_in_a_graph_too():
    compiled = torch.compile(lambda x: myops.twice(x, "shorter") + 1, backend="aot_eager", fullgraph=True)
    with pytest.raises(RuntimeError, match="but `results` says"):
        compiled(torch.ones(3, 4))


class Program(torch.nn.Module):
    """Reads results that the kernel lays out in other ways than described, and has sizes that depend on the data."""

    def forward(self, x):
        copied = [myops.twice(x, how).view(-1) + 1 for how in ("transposed", "offset", "negated")]
        places, products, odd = myops.positives(x[0])
        number, _, ones = myops.count(x)
        return *copied, ops.twice.strides(x, "contiguous", 2) + 1, products.sum(1) + places, odd * 2, ones * number


def expected_of_program(x):
    values = x[0][x[0] > 0]
    longer = torch.cat([values, torch.ones(1)])
    number = int((x > 0).sum())
    sums = values * longer.sum() + (x[0] > 0).nonzero()[:, 0]
    return (
        *[(x * 2 + 1).view(-1)] * 3,
        x * 2 + 1,
        sums,
        torch.cat([values, longer]) * 2,
        torch.full((number,), 1.0 * number),
    )


@pytest.mark.parametrize("how", ["eager", "aot_eager", "inductor", "export"])
def test_a_program_gives_the_right_numbers(how):
    program = Program()
    if how == "export":
        sizes = {"x": {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}}
        program = torch.export.export(program, (torch.ones(3, 4),), dynamic_shapes=sizes).run_decompositions().module()
    elif how != "eager":
        program = torch.compile(program, backend=how, fullgraph=True, dynamic=True)
    for x in (torch.arange(12.0).view(3, 4) - 1, -torch.ones(2, 5), torch.eye(4, 6)):
        same(tuple(program(x)), expected_of_program(x))


def test_a_dynamic_size_is_shared_and_has_its_bounds():
    mode = FakeTensorMode(shape_env=ShapeEnv())
    with mode:
        places, products, odd = myops.positives(torch.empty(5))
        assert myops.positives(torch.empty(0))[0].shape == (0,)
        assert myops.take_some(torch.empty(9), 4).shape == (4,)
    n = places.size(0).node.expr
    assert [size.node.expr for size in products.shape] == [n, n + 1]
    assert odd.size(0).node.expr.free_symbols.isdisjoint({n})
    bounds = mode.shape_env.var_to_range[n]
    assert (bounds.lower, bounds.upper) == (0, 5)


def test_a_dynamic_size_where_none_can_be_made():
    with pytest.raises(RuntimeError, match="result 0 of myops::positives has a size that depends on the data"):
        myops.positives(X.to("meta"))
    with FakeTensorMode(), pytest.raises(DynamicOutputShapeException):
        myops.positives(torch.empty(5))
    # Without `fullgraph`, the call is left out of the graph.
    same(torch.compile(lambda x: myops.positives(x + 1)[0] * 2, backend="aot_eager")(X), torch.tensor([0, 4, 6, 8]))

    def into(x, outs):
        return myops.positives(x, out0=outs[0], out1=outs[1], out2=outs[2])[0] + 1

    outs = [torch.empty(0, dtype=torch.int64), torch.empty(0), torch.empty(0)]
    same(torch.compile(into, backend="aot_eager")(X, outs), torch.tensor([1, 3, 5]))


def test_a_result_in_the_described_layout_is_not_copied():
    x = torch.randn(2, 3, 4, 5).contiguous(memory_format=torch.channels_last)
    for format, copies in ((torch.channels_last, 0), (torch.preserve_format, 0), (torch.contiguous_format, 1)):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
            myops.twice(x, "as it comes", format)
        assert [event.name for event in profile.events()].count("aten::new_empty_strided") == copies


def test_sparse_and_quantized_inputs_are_not_described():
    assert myops.twice(torch.eye(2).to_sparse(), "as it comes").is_sparse
    same(myops.twice(torch.quantize_per_tensor(torch.eye(2), 1.0, 0, torch.quint8), ""), 2 * torch.eye(2))


def test_other_forms_and_written_arguments():
    assert myops.fill_pairs(X, out=torch.empty(0)).shape == (5, 2)
    assert myops.reshape_to(torch.ones(1, 3), [1, 3], [9, 1]).shape == (1, 3)
    with torch.device("meta"):
        assert myops.halve(torch.empty(3, 8), out=torch.empty(0)).shape == (3, 4)
        assert myops.row_sum(torch.empty(3, 8), out=torch.empty(0)).shape == (3,)
        with pytest.raises(RuntimeError, match="doesn't match"):
            myops.halve_(torch.empty(3, 8))
    for mode in (torch.device("meta"), FakeTensorMode()):
        with mode:
            out = torch.empty(0)
            assert myops.fill_pairs(torch.empty(3), out=out) is out
            assert out.shape == (3, 2)
            assert myops.attend(torch.empty(3, 2), out)[0] is out
            with pytest.raises(RuntimeError, match=r"\[3, 2\]"):
                myops.attend(torch.empty(3, 5), out)


def test_fake_results_have_the_described_devices():
    with FakeTensorMode():
        doubled, shifted, _, flag = myops.pieces([torch.empty(2, device="meta")], torch.empty(2), False)
        assert [t.device.type for t in (doubled[0], shifted, flag)] == ["meta", "cpu", "cpu"]
        assert myops.steps(3, "meta").device.type == "meta"


@pytest.mark.parametrize("as_meta_kernel", [False, True])
def test_a_librarys_own_kernel_takes_the_place_of_the_description(as_meta_kernel):
    def own(x):
        return x.new_empty(7), x.new_empty(0), x.new_empty(0)

    with torch.library._scoped_library("myops", "FRAGMENT") as library, FakeTensorMode(shape_env=ShapeEnv()):
        if as_meta_kernel:
            library.impl("positives", own, "Meta")
        else:
            torch.library.register_fake("myops::positives", own, lib=library)
        assert myops.positives(torch.empty(5))[0].shape == (7,)
    with FakeTensorMode(shape_env=ShapeEnv()):
        assert isinstance(myops.positives(torch.empty(5))[0].size(0), torch.SymInt)

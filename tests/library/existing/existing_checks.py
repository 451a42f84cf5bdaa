"""Calls the existing functions of legacy.h through their operators. test_existing_functions.py builds the library."""

import math
import re

import pytest
import torch
from package import _ops as ops

NUMBERS = {"small": -1, "count": 2, "ratio": 0.5, "size": 3, "mode": 1, "flag": True, "exact": 7}
LISTS = {"sizes": [1, 2], "weights": [0.5], "shape": [3, 4], "pair": [5, 6], "names": ["a", "b"], "parts": []}
OPTIONALS = {"bias": None, "limit": None, "label": None, "axes": None, "extras": [None]}
ONES = torch.ones(2)


def test_tensors_by_value_and_by_reference():
    total, x = torch.zeros(2), torch.ones(2)
    ops.accumulate(total, x, [3], "-", 0.5)
    assert (total.tolist(), total._version, x.tolist()) == ([-1.5, -1.5], 1, [1, 1])
    torch.library.opcheck(torch.ops.myops.accumulate.default, (total, x, [3], "-", 0.5))


def test_numbers_and_a_default_argument():
    assert ops.numbers(**NUMBERS) == "-1 2 0.5 3 1 1 7!"


@pytest.mark.parametrize(
    "ratio, text", [(1e-6, "1e-06"), (math.inf, "inf"), (math.nan, "nan"), (3.4028235e38, "3.40282e+38"), (0.0, "0")]
)
def test_a_float_is_rounded(ratio, text):
    assert ops.numbers(**NUMBERS | {"ratio": ratio}).split()[2] == text


def test_lists():
    assert ops.lists(**LISTS | {"parts": [ONES] * 3}) == "1;2; 0.5; 3;4; 5;6; a;b; 3"


def test_optionals():
    assert ops.optionals(**OPTIONALS) == "0 -1 none none 0"
    assert ops.optionals(ONES, 4, "text", [1, 2], [ONES]) == "1 4 text 1;2; 1"


@pytest.mark.parametrize(
    "name, argument, value",
    [
        ("numbers", "small", 2**31),
        ("numbers", "small", -(2**31) - 1),
        ("numbers", "count", -1),
        ("numbers", "ratio", 1e39),
        ("numbers", "ratio", -3.4028236e38),
        ("numbers", "ratio", 1e-50),
        ("numbers", "size", 2**15),
        ("numbers", "mode", 256),
        ("numbers", "exact", 2**53 + 1),
        ("lists", "sizes", [1, 2**40]),
        ("lists", "weights", [1e300]),
        ("lists", "pair", [1, 2, 3]),
        ("optionals", "limit", 2**31),
        ("optionals", "label", "a\0b"),
        ("optionals", "axes", [2**31]),
        ("scalars", "real", 1j),
        ("scalars", "whole", 1.5),
        ("scalars", "whole", math.nan),
        ("scalars", "whole", 2**31),
    ],
)
def test_a_lost_value_raises(name, argument, value):
    valid = {"numbers": NUMBERS, "lists": LISTS, "optionals": OPTIONALS, "scalars": {"real": 1, "whole": 1}}[name]
    with pytest.raises(RuntimeError, match=f"myops::{name}: the argument '{argument}' "):
        getattr(ops, name)(**valid | {argument: value})


def test_results_are_converted():
    assert ops.scalars(2, 3.0) == (2.0, 3)
    assert ops.largest(True) == 2**63 - 1
    with pytest.raises(RuntimeError, match="myops::largest: the kernel's result has the value 18446744073709551615"):
        ops.largest(False)


def test_a_list_gives_several_results():
    assert [part.tolist() for part in ops.halves(torch.arange(2), 2)] == [[0], [1]]
    with pytest.raises(RuntimeError, match="myops::halves: the kernel's result has 3 elements, but must have 2"):
        ops.halves(torch.arange(3), 3)


def test_a_written_result_is_the_argument():
    x, low, high = torch.zeros(2), torch.empty(2), torch.empty(2)
    assert ops.fill_(x, 4) is x and x.tolist() == [4, 4]
    results = torch.ops.myops.split.out(torch.tensor([-1.0, 2.0]), low=low, high=high)
    assert results[0] is low and results[1] is high
    assert (low.tolist(), high.tolist()) == ([-1, 0], [0, 2])
    with pytest.raises(RuntimeError, match="myops::fill_: the kernel's result is not the written argument"):
        ops.fill_(x, -1)


def test_a_kernel_that_assigns_to_a_written_argument():
    out = torch.zeros(2, 2)
    ops.count_up(out)
    assert out.tolist() == [[1, 2], [3, 4]]
    assert torch.ops.myops.count_up.start(out, 1) is out and out.tolist() == [[2, 3], [4, 5]]
    for start in ((), (1,)):
        with pytest.raises(RuntimeError, match="the argument 'out' is written, but the kernel assigned another tensor"):
            ops.count_up(out.t(), *start)
    with pytest.raises(RuntimeError, match="the start is negative"):
        ops.count_up(out.t(), -1)


def test_a_kernel_may_resize_an_argument_until_a_graph_relies_on_its_shape():
    def total(out):
        ops.grow(out, 3)
        return out.sum()

    total(torch.empty(0, device="meta"))
    assert total(torch.empty(0)) == 3
    compiled = torch.compile(total, backend="aot_eager", fullgraph=True, dynamic=False)
    assert compiled(torch.empty(3)) == 3
    with pytest.raises(RuntimeError, match="myops::grow changed the sizes or strides of the argument 'out'"):
        compiled(torch.empty(2))


def test_nested_types():
    result = ops.nested([[1], [2, 3]], [False, True], (ONES, 4), {"key": 5}, [ONES] * 6)
    assert result == {"row": [2, 3], "rest": [1, 4, 5, 6]}
    with pytest.raises(RuntimeError, match="myops::nested: the argument 'table' has the value 4294967296"):
        ops.nested([[1], [2]], [False, True], (ONES, 4), {"key": 2**32}, None)


def test_a_custom_class_that_the_librarys_own_source_registers():
    assert ops.count(ops.count(None, 2), 3).value == 5


def test_none_from_a_void_function():
    x = torch.ones(2)
    assert ops.clear(x) is None and x.tolist() == [0, 0]


def test_each_operator_finds_its_overload():
    x, shift = torch.zeros(()), torch.ops.myops.shift
    assert [shift.number(x, 1), shift.real(x, 2.5), shift.tensor(x, x + 3)] == [101, 202.5, 303]
    with pytest.raises(RuntimeError, match=re.escape("myops::shift.number: the argument 'amount' has the value 128")):
        shift.number(x, 128)


def test_a_template_a_meta_kernel_and_an_autograd_function():
    x = torch.ones(2, requires_grad=True)
    result = ops.tile(x, 2)
    assert result.tolist() == [-3] * 4 and "Tile" in result.grad_fn.name()
    assert torch.autograd.grad(result.sum(), x)[0].tolist() == [-6, -6]
    torch.library.opcheck(torch.ops.myops.tile.default, (x, 2))


def test_a_kernel_that_is_named_like_its_operator():
    x = torch.ones((), requires_grad=True)
    [gradient] = torch.autograd.grad(ops.same_name(x) ** 2, x, create_graph=True)
    assert gradient == 8
    # The formula has called the operator. The kernel would have recorded no history.
    assert torch.autograd.grad(gradient, x)[0] == 8


@pytest.mark.parametrize("key", ["HPU", "XLA", "Lazy", "MPS", "XPU", "MTIA", "PrivateUse2", "PrivateUse3"])
def test_another_backends_wrapper_checks_devices_and_copies_an_alias(key):
    keys = torch._C.DispatchKeySet(torch._C._dispatch_key_parse(key))
    result = torch.ops.myops.elsewhere.default.redispatch(keys, ONES, None)
    assert result.tolist() == [1, 1] and result.data_ptr() != ONES.data_ptr()
    with pytest.raises(RuntimeError, match=r"same device.*other.*myops::elsewhere"):
        torch.ops.myops.elsewhere.default.redispatch(keys, ONES, ONES.to("meta"))

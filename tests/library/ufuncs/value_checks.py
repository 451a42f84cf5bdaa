"""The values of ufuncs under one instruction set. ../test_ufunc_values.py builds the library and runs these."""

import ctypes
import json
import math
import os
from pathlib import Path

import myops
import pytest
import torch

BUILD = Path(myops.__file__).parent
RANDOM = json.loads((BUILD / "random.json").read_text())
DTYPES = {
    **{name: getattr(torch, name.lower()) for name in ("Bool", "Short", "Int", "Long", "Half", "BFloat16")},
    **{"Byte": torch.uint8, "Char": torch.int8, "Float": torch.float32, "Double": torch.float64},
    **{"ComplexFloat": torch.complex64, "ComplexDouble": torch.complex128},
}
# Whole vectors of any width, and some elements after them.
LENGTH = 131
# Enough for two threads.
LARGE = 70_001


@pytest.fixture(autouse=True)
def seed_and_threads():
    torch.manual_seed(0)
    torch.set_num_threads(2)


def full(value, dtype=torch.float32, length=LENGTH):
    return torch.full((length,), value, dtype=dtype)


def assert_identical(actual, expected, context=""):
    """One NaN is as good as another, but zeros must have the same sign."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if actual.is_complex():
        actual, expected = torch.view_as_real(actual), torch.view_as_real(expected)
    same = (actual == expected) & (actual.signbit() == expected.signbit()) | actual.isnan() & expected.isnan()
    assert same.all(), f"{context}: {actual[~same][:3]} for {expected[~same][:3]} at {(~same).nonzero()[:3].tolist()}"


def test_the_instruction_set_is_the_one_asked_for():
    assert torch.backends.cpu.get_cpu_capability() == os.environ["ATEN_CPU_CAPABILITY"].upper()


def awkward_values(dtype, count):
    """Half of them are limits and special values."""
    if dtype.is_complex:
        return torch.view_as_complex(awkward_values(dtype.to_real(), 2 * count).view(count, 2))
    if dtype == torch.bool:
        return torch.rand(count) < 0.5
    if dtype.is_floating_point:
        limits = torch.finfo(dtype)
        special = [0.0, -0.0, 0.1, 1, -1, 2, 2.5, math.inf, -math.inf, math.nan, limits.max, limits.tiny / 4, 2**24]
        plain = (torch.randn(count, dtype=torch.float64) * 3).to(dtype)
    else:
        limits = torch.iinfo(dtype)
        special = [0, 1, 2, 3, 100, limits.min, limits.max, limits.min + 1, max(limits.min, -1)]
        plain = torch.randint(limits.min, limits.max, (count,), dtype=dtype)
    special = torch.tensor(special, dtype=dtype)[torch.randint(len(special), (count,))]
    return torch.where(torch.rand(count) < 0.5, special, plain)


def one_at_a_time(name, a, b, s, d, n, flag):
    """What the function gives when it is compiled with no optimisation, for the oldest processor."""
    dtype, device = a.dtype, a.device
    computed = torch.float32 if dtype in (torch.half, torch.bfloat16) else dtype
    a, b = (t.to(computed).contiguous() for t in torch.broadcast_tensors(a.cpu(), b.cpu()))
    tensors = [torch.empty_like(a), a, b, torch.tensor(s, dtype=computed, device="cpu")]
    function = ctypes.CDLL(BUILD / "reference.so")[name]
    numbers = [ctypes.c_double(d), ctypes.c_int64(n), ctypes.c_bool(flag), ctypes.c_int64(a.numel())]
    function(*(ctypes.c_void_p(t.data_ptr()) for t in tensors), *numbers)
    return tensors[0].to(device, dtype)


def layouts(a, b):
    yield "threads", a, b
    for length in (1, 3, 7, 8, 15, 31, 33, 67, LENGTH, 257, 600):
        yield f"{length} elements", a[length : 2 * length], b[:length]
    yield "gaps", a[:15000:3], b[:10000:2]
    yield "one value first", a[7].expand(5000), b[:5000]
    yield "one value second", a[:600], b[5]
    for rows, columns in ((1500, 3), (205, 21), (3, 700), (2, 4500)):
        matrix, other = (t[: rows * columns].view(rows, columns) for t in (a, b))
        yield f"a row of {columns}", matrix, other[0]
        yield f"a column beside {columns}", matrix[:, :1], other
        yield f"all but one of {columns}", matrix[:, 1:], other[0, :1]
        yield f"transposed {columns}", matrix, other.view(columns, rows).t()


@pytest.mark.parametrize(("name", "dtype_name"), [(name, dtype) for name, types, _ in RANDOM for dtype in types])
def test_a_random_expression_is_the_plain_function_everywhere(name, dtype_name):
    dtype = DTYPES[dtype_name]
    body = next(body for each, _, body in RANDOM if each == name)
    values = awkward_values(dtype, LARGE), awkward_values(dtype, LARGE)
    scalar = 0.1 if dtype.is_floating_point else 1 + 0.1j if dtype.is_complex else 1
    for parameters in ((scalar, 0.1, 3, True), (0, -2.5, -(2**40) - 1, False)):
        for layout, a, b in layouts(*values):
            expected = one_at_a_time(f"{name}_{dtype_name}", a, b, *parameters)
            context = f"{body} with {parameters}, {layout}"
            assert_identical(getattr(myops, name)(a, b, *parameters), expected, context)
            gapped = torch.empty(*expected.shape, 2, dtype=dtype)[..., 0]
            assert_identical(getattr(myops, name)(a, b, *parameters, out=gapped), expected, f"{context}, out=")
            in_place = a.expand_as(expected).clone()
            assert_identical(getattr(myops, f"{name}_")(in_place, b, *parameters), expected, f"{context}, in place")


def test_small_integers_are_promoted():
    assert_identical(myops.capped_sum(full(200, torch.uint8), full(100, torch.uint8)), full(255, torch.uint8))


def test_a_double_parameter_stays_a_double():
    assert_identical(myops.above(full(0.1), 0.1), full(0.1))
    assert_identical(myops.above(full(-2, torch.long), -2.5), full(-2, torch.long))


def test_a_sum_of_comparisons_is_an_integer():
    assert_identical(myops.half_step(full(0.0)), full(0.0))


def test_a_product_is_rounded_before_it_is_added():
    a, b = torch.randn(2, LENGTH)
    assert_identical(myops.multiply_add(a, b, -(a * b)), full(0.0))
    # The square of a + bi is a * a - b * b, and a * b + b * a times i.
    z, square = torch.complex(a, b), torch.complex(a * a - b * b, a * b + b * a)
    assert_identical(myops.multiply_add(z, z, -square), full(0, torch.cfloat))


@pytest.mark.filterwarnings("ignore:ComplexHalf")
@pytest.mark.parametrize("dtype", [torch.half, torch.chalf, torch.float8_e5m2])
def test_narrow_dtypes_are_rounded_once(dtype):
    wide = torch.cfloat if dtype.is_complex else torch.float
    a, b, c = torch.randint(-60, 60, (3, LENGTH)).float().to(dtype)
    expected = (a.to(wide) * b.to(wide) + c.to(wide)).to(dtype)
    assert_identical(myops.multiply_add(a, b, c).to(wide), expected.to(wide))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_the_power_of_a_half_is_not_quite_a_square_root(dtype):
    for x, root in ((-0.0, 0.0), (-math.inf, math.inf), (4, 2), (-4, math.nan)):
        assert_identical(myops.root(full(x, dtype)), full(root, dtype))


CURVES = "acos asin atan cos cosh erf erfc exp exp2 expm1 lgamma log log10 log1p log2 sin sinh tan tanh atan2 hypot pow"


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(("which", "name"), list(enumerate(CURVES.split())))
def test_a_transcendental_function_is_within_a_few_ulp(which, name, dtype):
    limits = torch.finfo(dtype)
    exponents = torch.empty(2000, dtype=torch.float64).uniform_(math.log(limits.tiny), math.log(limits.max))
    near_overflow = math.log(limits.max) + torch.linspace(-1, 1, 200)
    sizes = torch.cat([exponents.exp(), near_overflow, torch.rand(2000) * 30, torch.rand(2000) * 4]).to(dtype)
    x = torch.cat([sizes, -sizes, awkward_values(dtype, 2000)])
    y = awkward_values(dtype, len(x))
    # With gaps in its inputs, PyTorch calls the C library for most functions.
    inputs = [t.double().repeat_interleave(2)[::2] for t in (x, y)]
    expected = getattr(torch, name)(*inputs[: 2 if name in ("atan2", "hypot", "pow") else 1]).to(dtype)
    # Near its zeros, lgamma is accurate only in absolute terms.
    floor = 4 * limits.eps if name == "lgamma" else limits.tiny
    torch.testing.assert_close(myops.curve(x, y, which), expected, rtol=4 * limits.eps, atol=floor, equal_nan=True)


def test_exp_of_floats_is_within_about_one_ulp_down_to_zero_and_up_to_infinity():
    x = torch.cat([torch.linspace(-110, 110, 20_001), torch.linspace(88.722, 88.724, 301)])
    x = torch.cat([x, torch.tensor([0, -0.0, 1e30, -1e30, math.inf, -math.inf, math.nan])])
    actual, exact = myops.curve(x, x, CURVES.split().index("exp")), x.double().exp()
    rounded = exact.float()
    is_finite = rounded.isfinite()
    assert_identical(actual[~is_finite], rounded[~is_finite])
    assert_identical(actual[-7:], rounded[-7:])
    ulp = rounded.nextafter(torch.tensor(math.inf)).double() - rounded
    # CUDA's is within two.
    assert ((actual - exact).abs() / ulp)[is_finite].max() <= (2 if x.is_cuda else 1.1)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_fmod_is_exact_for_any_quotient(dtype):
    limits = torch.finfo(dtype)
    exponents = torch.empty(2, 20_000, dtype=torch.float64).uniform_(math.log(limits.tiny) - 15, math.log(limits.max))
    exponents[1, ::2] = exponents[0, ::2] - 20 * torch.rand(10_000)
    x, y = (exponents.exp() * torch.randn(2, 20_000).sign()).to(dtype)
    x, y = x[y != 0], y[y != 0]
    x = torch.where(torch.rand(len(x)) < 0.2, (x / y).round() * y, x).nan_to_num()
    expected = torch.tensor(list(map(math.fmod, x.tolist(), y.tolist())), dtype=dtype)
    assert_identical(myops.curve(x, y, len(CURVES.split())), expected)


def division_by_zero(name):
    return pytest.raises(RuntimeError, match=f"myops::{name}: ZeroDivisionError")


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        *(("quotient", dtype) for dtype in (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)),
        ("vector_quotient", torch.int32),
    ],
)
def test_division_by_zero_raises_at_any_position_and_in_any_thread(name, dtype):
    for length, position in ((1, 0), (LENGTH, 5), (LENGTH, -1), (LARGE, 0), (LARGE, -1)):
        a, b = full(7, dtype, length), full(2, dtype, length)
        b[position] = 0
        with division_by_zero(name):
            getattr(myops, name)(a, b)
        b[position] = 2
        # The function for Short is the remainder.
        assert_identical(getattr(myops, name)(a, b), full(1 if dtype == torch.int16 else 3, dtype, length))


def test_a_zero_that_is_not_in_the_tensor_is_not_divided_by():
    b = torch.tensor([2, 0]).repeat(LENGTH)
    assert_identical(myops.quotient(full(7, torch.long), b[::2]), full(3, torch.long))
    assert myops.quotient(b[:0], b[1]).shape == (0,)


def test_division_by_a_parameter_that_is_zero():
    assert_identical(myops.by_parameters(full(7, torch.long), 2, 5), full(5, torch.long))
    assert_identical(myops.by_parameters(full(7.0), 0), full(math.inf))
    for x, divisor, parts in ((full(7, torch.long), 0, 1), (full(7, torch.long), 1, 0), (full(7.0), 1, 0)):
        with division_by_zero("by_parameters"):
            myops.by_parameters(x, divisor, parts)


def test_the_lowest_integer_by_minus_one():
    for dtype in (torch.int32, torch.int64):
        with pytest.raises(RuntimeError, match=r"myops::quotient: .* divided by -1"):
            myops.quotient(full(torch.iinfo(dtype).min, dtype), full(-1, dtype))
    assert_identical(myops.quotient(full(-128, torch.int8), full(-1, torch.int8)), full(-128, torch.int8))


def test_a_branch_guards_a_division_and_where_does_not():
    a, b = full(7, torch.long), torch.arange(LENGTH) % 3
    assert_identical(myops.guarded(a, b, by_where=False), torch.tensor([0, 7, 3])[b])
    with division_by_zero("guarded"):
        myops.guarded(a, b, by_where=True)


@pytest.mark.parametrize("dtype", [torch.uint8, torch.int32, torch.int64])
def test_integer_powers_are_pytorchs(dtype):
    base, exponent = torch.cartesian_prod(torch.arange(-5, 12), torch.arange(-3, 70)).to(dtype).unbind(1)
    assert_identical(myops.power(base, exponent), base**exponent)


def test_a_floating_loop_refuses_an_integer_power_that_is_not_exact():
    assert_identical(myops.shift_decimals(full(1.5), 2), full(150.0))
    assert_identical(myops.shift_decimals(full(1.0), 18), full(1e18))
    for places in (-2, 19):
        with pytest.raises(RuntimeError, match=r"myops::shift_decimals: pow of two integers"):
            myops.shift_decimals(full(1.5), places)


INTEGER_MATHS = [
    lambda x, y: x.abs(),
    *[lambda x, y: x] * 3,
    torch.fmod,
    lambda x, y: x * x,
    lambda x, y: 3**y,
    torch.minimum,
    lambda x, y: x.maximum(-y).clamp(max=2**60),
    lambda x, y: y.double().sqrt(),
    lambda x, y: 100 * x.fmod(10).double().sigmoid(),
    lambda x, y: 100 * y.double().rsqrt(),
    lambda x, y: x.fmod(10).double().exp(),
    lambda x, y: x.fmod(10).double().hypot(y.double()),
]


@pytest.mark.parametrize("which", range(len(INTEGER_MATHS)))
def test_maths_of_integers_that_a_double_cannot_hold(which):
    x, y = torch.randint(-(2**62), 2**62, (LENGTH,)), torch.randint(1, 40, (LENGTH,))
    assert_identical(myops.integer_maths(x, y, which), INTEGER_MATHS[which](x, y).long())


@pytest.mark.parametrize(
    ("dtype", "arguments", "message"),
    [
        (torch.uint8, {"floor": -1}, "floor must be from 0 to 255, but got -1"),
        (torch.uint8, {"floor": 256}, "floor must be from 0 to 255, but got 256"),
        (torch.bool, {"floor": 2}, "floor must be from 0 to 1, but got 2"),
        (torch.int8, {"floor": 128}, "without overflow"),
        (torch.int64, {"floor": 2**63}, "without overflow"),
        (torch.int64, {"floor": 0.5}, "floor must not be a floating point number"),
        (torch.float32, {"floor": 1e300}, "without overflow"),
        (torch.float32, {"floor": 1j}, "without overflow"),
        (torch.int64, {"gain": 0.5}, "gain must be a whole number"),
        (torch.int64, {"gain": math.nan}, "gain must be a whole number"),
        (torch.int64, {"gain": 2.0**63}, "gain must be a whole number"),
        (torch.int8, {"gain": 128.0}, "gain must be a whole number from -128 to 127, but got 128"),
    ],
)
def test_a_number_that_the_loops_type_cannot_hold_is_refused(dtype, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        myops.at_least(full(1, dtype), **arguments)


def test_the_limits_of_the_loops_type_are_taken():
    assert_identical(myops.at_least(full(1, torch.uint8), 255), full(255, torch.uint8))
    assert_identical(myops.at_least(full(1, torch.int8), -128, -128.0), full(-128, torch.int8))
    assert_identical(myops.at_least(full(1.0), 3, 0.5), full(1.5))


def test_any_byte_but_zero_is_true():
    result = myops.at_least(full(2, torch.uint8).view(torch.bool))
    assert_identical(result.view(torch.uint8), full(1, torch.uint8))

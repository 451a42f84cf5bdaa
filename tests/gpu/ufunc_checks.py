"""The values of the ufuncs in `ufuncs/`. Only the operator runs on the device, so `host/` can use these too."""

import myops
import pytest
import torch
from devices import Transfer

DTYPES = [
    *(torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.float8_e5m2, torch.float8_e4m3fn),
    *(torch.complex32, torch.complex64, torch.complex128),
]
# Some whole blocks of threads, and a part of one.
LENGTH = 5003


@pytest.fixture
def transfer(device):
    return Transfer(device)


def values(dtype, *shape):
    """Small whole numbers, of which every sum and product is exact before it is rounded to the dtype."""
    parts = torch.randint(0, 2 if dtype == torch.bool else 9, (*shape, 2)).float()
    return (torch.view_as_complex(parts) if dtype.is_complex else parts[..., 0].clone()).to(dtype)


def widened(tensor):
    return tensor.to(torch.complex64 if tensor.is_complex() else torch.float32)


def assert_equal(actual, expected):
    assert actual.dtype == expected.dtype
    torch.testing.assert_close(widened(actual), widened(expected), rtol=0, atol=0)


def alpha_for(dtype):
    return True if dtype == torch.bool else 3


def mix(a, b, dtype):
    if dtype == torch.bool:
        return a & ~b
    return (widened(a) * 3 - widened(b) + 9).to(dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_layout(dtype, transfer):
    a, b = values(dtype, LENGTH), values(dtype, LENGTH)
    matrix, other = a[:5000].view(50, 100), b[:5000].view(100, 50)
    layouts = [
        (a, b),
        # The width of a load depends on the alignment.
        *((a[offset:], b[:-offset]) for offset in (1, 2, 4)),
        (a[:5000:2], b[:2500]),
        (matrix, other.t()),
        (matrix[:, :1], b[:100]),
        (a[0], b[1]),
        (a[:0], b[:0]),
    ]
    for first, second in layouts:
        result = myops.mix(transfer.there(first), alpha_for(dtype), transfer.there(second), 9)
        assert_equal(transfer.back(result), mix(first, second, dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_cpu_scalar_on_either_side(dtype, transfer):
    dense = values(dtype, LENGTH)
    for scalar in torch.tensor([0, 1, 2]).float().to(dtype):
        for tensor in (dense, dense[::3], dense[0], dense[:0]):
            first = myops.mix(scalar, alpha_for(dtype), transfer.there(tensor), 9)
            assert_equal(transfer.back(first), mix(scalar, tensor, dtype))
            second = myops.mix(transfer.there(tensor), alpha_for(dtype), scalar, 9)
            assert_equal(transfer.back(second), mix(tensor, scalar, dtype))


def test_inputs_and_outputs_of_other_dtypes(transfer):
    a, b = values(torch.int32, LENGTH), values(torch.float16, LENGTH)
    result = myops.mix(transfer.there(a), 3, transfer.there(b), 9)
    assert_equal(transfer.back(result), mix(a, b, torch.float16))
    scalar = torch.tensor(2, dtype=torch.float64)
    out = transfer.there(torch.zeros(LENGTH, 2, dtype=torch.float64)[:, 1])
    myops.mix(scalar, 3, transfer.there(b), 9, out=out)
    assert_equal(transfer.back(out), mix(scalar, b, torch.float64))


def test_in_place(transfer):
    a = values(torch.bfloat16, LENGTH)
    for b in (values(torch.bfloat16, LENGTH), torch.tensor(2.0)):
        written = transfer.there(a)
        myops.mix_(written, 3, transfer.there(b) if b.dim() else b, 9)
        assert_equal(transfer.back(written), mix(a, b, torch.bfloat16))


def test_one_input_and_three(transfer):
    a, b, c = values(torch.float16, 3, LENGTH)
    assert_equal(transfer.back(myops.subtract_from(transfer.there(a), 0.5)), 0.5 - a)
    assert_equal(transfer.back(myops.digits(*map(transfer.there, (a, b, c)))), a + 10 * b + 100 * c)
    with pytest.raises(RuntimeError, match="start must be a whole number"):
        myops.subtract_from(transfer.there(a.int()), 0.5)


@pytest.mark.parametrize("on_device", [(0,), (1,), (2,), (0, 1), (0, 2), (1, 2)])
def test_cpu_scalars_among_three_inputs(on_device, transfer):
    inputs = [values(torch.float16, 7) if index in on_device else torch.tensor(index + 1.0) for index in range(3)]
    result = myops.digits(*(transfer.there(tensor) if tensor.dim() else tensor for tensor in inputs))
    assert_equal(transfer.back(result), inputs[0] + 10 * inputs[1] + 100 * inputs[2])


def test_a_cpu_tensor_that_is_no_scalar_is_refused(transfer):
    if transfer.device == "cpu":
        pytest.skip("needs a second device")
    with pytest.raises(RuntimeError, match="same device"):
        myops.mix(transfer.there(torch.ones(3)), 1, torch.ones(3))

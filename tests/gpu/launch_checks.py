"""How the ufuncs in `ufuncs/` are launched: on which stream and device, in a graph, under autocast, and in parts."""

import myops
import pytest
import torch
from devices import assert_can_be_replayed, assert_every_row_is, assert_uses_current_stream, rows_beyond_32_bits
from torch.testing import assert_close

SCALAR = torch.tensor(2.0)
CALLS = {
    "two tensors": lambda a, b: myops.mix(a, 3, b),
    "in place": lambda a, b: myops.mix_(a, 3, b),
    "a CPU scalar first": lambda a, b: myops.mix(SCALAR, 3, b),
    "a CPU scalar second": lambda a, b: myops.mix(a, 3, SCALAR),
    "a CPU scalar among three": lambda a, b: myops.digits(a, SCALAR, b),
}


@pytest.mark.parametrize("check", [assert_uses_current_stream, assert_can_be_replayed])
@pytest.mark.parametrize("call", CALLS)
def test_streams_and_graphs(call, check, device):
    check(CALLS[call], torch.randn(2, 5000, device=device).half().unbind())


@pytest.mark.parametrize("narrow", [torch.float16, torch.bfloat16])
def test_autocast(narrow, device):
    wide = torch.randn(100, device=device)
    x = wide.to(narrow)
    with torch.autocast(device, dtype=narrow):
        results = myops.mix(x, 3, x), myops.subtract_from(wide, 1), myops.digits(x, wide, x)
    assert_close(results, (2 * x.float(), 1 - x, 101 * x.float() + 10 * wide), rtol=1e-4, atol=1e-4)


def test_more_elements_than_32_bits_can_count(device):
    # A prime width, so that a part with a wrong offset gives other values.
    row = (torch.arange(251, device=device) % 31).to(torch.int8)
    matrix = row.repeat(rows_beyond_32_bits(len(row), device), 1)
    assert_every_row_is(myops.mix(matrix, 3, matrix, 1), 2 * row + 1)
    assert_every_row_is(myops.mix(torch.tensor(2), 3, matrix), 6 - row)
    assert_every_row_is(myops.mix(matrix, 3, row.flip(0)), 3 * row - row.flip(0))
    ends = matrix[:: len(matrix) - 1]
    assert_every_row_is(myops.mix(ends, 3, torch.tensor(2)), 3 * row - 2)


def test_a_gpu_that_is_not_the_current_one():
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    a, b = torch.randn(2, 5000, device="cuda:1")
    assert_close(myops.mix(SCALAR, 3, b), 6 - b)
    assert_close(myops.mix(a, 3, b), 3 * a - b)
    assert torch.cuda.current_device() == 0

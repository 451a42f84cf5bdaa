import math
from types import SimpleNamespace

import myops
import pytest
import torch
from operator_checks import OperatorChecks, OutChecks


def logmeanexp(x, dim, keepdim=False):
    return x.double().exp().mean(dim, keepdim).log().to(x.dtype)


class TestLogMeanExp(OperatorChecks):
    operator = torch.ops.myops.logmeanexp.default
    samples = SimpleNamespace(
        plain=lambda new, n: (new(2, n, 5), -2),
        keepdim=lambda new, n: (new(n, 5), 0, True),
        to_scalar=lambda new, n: (new(n), 0),
        empty=lambda new, n: (new(0, n), 1),
        non_contiguous=lambda new, n: (new(5, 2, n).permute(2, 1, 0), 1),
        float16=lambda new, n: (new(n, 5, dtype=torch.float16), 1),
    )

    def call(self, *arguments):
        return myops.logmeanexp(*arguments)

    def reference(self, *arguments):
        return logmeanexp(*arguments)


class TestLogMeanExpOut(OutChecks):
    operator = torch.ops.myops.logmeanexp.out
    samples = SimpleNamespace(
        plain=lambda new, n: (new(n, 5), 1, new(n)),
        empty=lambda new, n: (new(0, n), 1, new(0)),
        non_contiguous=lambda new, n: (new(5, 2, n).permute(2, 1, 0), 1, new(n, 5)),
    )

    def call(self, x, dim, out):
        return myops.logmeanexp(x, dim, out=out)

    def reference(self, x, dim, out):
        return out.copy_(logmeanexp(x, dim))


def test_extreme_values(device):
    x = torch.tensor([[1e4, 1e4], [-1e4, -1e4], [-math.inf, -math.inf], [math.inf, 0], [math.nan, 0]], device=device)
    torch.testing.assert_close(myops.logmeanexp(x, 1), x[:, 0], equal_nan=True)


def test_many_rows_broadcast_from_one(device):
    x = torch.randn(50, device=device).expand(3000, 50)
    torch.testing.assert_close(myops.logmeanexp(x, 1), logmeanexp(x, 1))


def test_mean_of_nothing_is_nan(device):
    assert myops.logmeanexp(torch.empty(2, 0, device=device), 1).isnan().tolist() == [True, True]


def test_out_is_resized_but_not_cast(device):
    x = torch.randn(3, 4, device=device)
    torch.testing.assert_close(myops.logmeanexp(x, 1, out=x.new_empty(0)), logmeanexp(x, 1))
    with pytest.raises(RuntimeError, match="dtype"):
        myops.logmeanexp(x, 1, out=x.new_empty(3, dtype=torch.float64))


def test_wrong_dimension(device):
    with pytest.raises(IndexError, match="out of range"):
        myops.logmeanexp(torch.ones(3, device=device), 1)

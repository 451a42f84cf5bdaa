from types import SimpleNamespace

import myops
import pytest
import torch
from operator_checks import OperatorChecks


def pad_stack(tensors, size, side="right"):
    def padded(tensor):
        gaps = [wanted - actual for wanted, actual in zip(size, tensor.shape, strict=True)]
        pairs = [(gap, 0) if side == "left" else (0, gap) for gap in reversed(gaps)]
        return torch.nn.functional.pad(tensor, [width for pair in pairs for width in pair])

    return torch.stack([padded(tensor) for tensor in tensors])


class TestPadStack(OperatorChecks):
    operator = torch.ops.myops.pad_stack.default
    samples = SimpleNamespace(
        left=lambda new, n: ([new(n, 2), new(n + 1, 4), new(2, 5)], [n + 2, 5], "left"),
        right=lambda new, n: ([new(n), new(2)], [2 * n]),
        empty=lambda new, n: ([new(0), new(n)], [n], "left"),
        non_contiguous=lambda new, n: ([new(2, n).t(), new(n, 8)[:, ::2]], [n + 2, 5], "right"),
        mixed_dtypes=lambda new, n: ([new(n, dtype=torch.float16), new(2, dtype=torch.int64), new(4)], [n + 2]),
    )

    def call(self, *arguments):
        return myops.pad_stack(*arguments)

    def reference(self, *arguments):
        return pad_stack(*arguments)


def test_broadcast_tensor(device):
    tensors = [torch.randn(3, device=device).expand(2, 3), torch.randn(1, 1, device=device)]
    assert torch.equal(myops.pad_stack(tensors, [2, 4], side="left"), pad_stack(tensors, [2, 4], "left"))


def test_wrong_arguments(device):
    tensors = [torch.ones(3, device=device)]
    with pytest.raises(RuntimeError, match="not 'top'"):
        myops.pad_stack(tensors, [4], "top")
    for size in [2], [3, 3]:
        with pytest.raises(RuntimeError, match="does not fit"):
            myops.pad_stack(tensors, size)

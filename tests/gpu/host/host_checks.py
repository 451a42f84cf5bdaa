"""The checks of ../ufunc_checks.py, for the CUDA code that ../test_on_host.py has compiled for the host."""

import os

import pytest
import torch
from devices import Transfer
from ufunc_checks import *  # noqa: F403

torch.ops.load_library(os.environ["CUDA_ON_HOST"])


@torch.library.impl("aten::new_full", "CUDA")
def new_full(tensor, size, value, *, dtype, **options):
    """This is all that the generated code needs of PyTorch's own CUDA kernels."""
    return torch.ops.host.relabel(torch.full(size, value, dtype=dtype), True)


class Relabelling:
    device = "cuda"

    def there(self, tensor):
        return torch.ops.host.relabel(Transfer("cpu").there(tensor), True)

    def back(self, tensor):
        assert tensor.is_cuda
        return torch.ops.host.relabel(tensor, False)


@pytest.fixture
def transfer():
    torch.manual_seed(0)
    return Relabelling()

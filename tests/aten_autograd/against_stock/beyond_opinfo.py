"""Functions of two dense 4 x 4 tensors that pass through nodes which OpInfo does not reach on a CPU."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Function = Callable[[Tensor, Tensor], Any]

aten = torch.ops.aten


def _on_nested(function: Callable[[Tensor], Any]) -> Function:
    def dense(x: Tensor, y: Tensor) -> Any:
        result = function(torch.nested.as_nested_tensor([x[None, :2], y[None, :3]]))
        parts = result if isinstance(result, list | tuple) else [result]
        return [part.contiguous().to_padded_tensor(0) if part.is_nested else part for part in parts]

    return dense


# Most of these have formulas of their own under the key AutogradNestedTensor.
_NESTED: dict[str, Callable[[Tensor], Any]] = {
    "linear": lambda n: functional.linear(n.squeeze(1), torch.ones(3, 4, dtype=n.dtype)),
    "matmul": lambda n: n @ n.transpose(-1, -2),
    "select": lambda n: n.select(0, 1),
    "split_with_sizes": lambda n: n.squeeze(1).split_with_sizes([1, 3], -1),
    "squeeze.dim": lambda n: n.squeeze(1),
    "squeeze.dims": lambda n: n.squeeze([1]),
    "sum": lambda n: n.sum(-1, keepdim=True),
    "unbind": lambda n: n.unbind(),
    "values": lambda n: n.values(),
    "view": lambda n: n.view(2, 1, -1, 2, 2),
    "fullcoverage": lambda n: aten._test_autograd_multiple_dispatch.fullcoverage(n),
    "ntonly": lambda n: aten._test_autograd_multiple_dispatch.ntonly(n, True),
}

FUNCTIONS: dict[str, Function] = {
    **{f"nested {name}": _on_nested(function) for name, function in _NESTED.items()},
    "dense fullcoverage": lambda x, y: aten._test_autograd_multiple_dispatch.fullcoverage(x * y),
    "dense view for each key": lambda x, y: aten._test_autograd_multiple_dispatch_view(x),
    "sparse values": lambda x, y: x.to_sparse().values(),
    "sparse coalesce": lambda x, y: torch.sparse_coo_tensor([[0, 1, 1, 3]], x[0], (4,)).coalesce().to_dense(),
    "sparse addmm": lambda x, y: torch.sparse.addmm(y, x.to_sparse(), y),
    "sparse matmul": lambda x, y: torch.sparse.mm(x.to_sparse(), y.to_sparse()).to_dense(),
    "sparse mask": lambda x, y: x.sparse_mask(y.detach().triu().to_sparse()).to_dense(),
    "sparse softmax": lambda x, y: torch.sparse.softmax(x.to_sparse(), 1).to_dense(),
    "sparse log_softmax": lambda x, y: torch.sparse.log_softmax(x.to_sparse(), 1).to_dense(),
    "sparse sum": lambda x, y: torch.sparse.sum(x.to_sparse(), [0]).to_dense(),
    "sparse csr": lambda x, y: (x.to_sparse_csr().to_dense(), y.to_sparse_csc().to_dense()),
    "sparse bsr": lambda x, y: (x.to_sparse_bsr((2, 2)).to_dense(), y.to_sparse_bsc((2, 2)).to_dense()),
    "mkldnn reshape": lambda x, y: x.float().to_mkldnn().reshape(2, 8).to_dense(),
    "mkldnn pool": lambda x, y: functional.max_pool2d(x[None, None].float().to_mkldnn(), 2, 2).to_dense(),
    "affine_grid": lambda x, y: functional.affine_grid(x[None, :2, :3], [1, 1, 2, 2], align_corners=False),
    "conv_tbc": lambda x, y: torch.conv_tbc(x[:, None], y[None], y[0]),
    "fake_quantize": lambda x, y: torch.fake_quantize_per_tensor_affine(x.float(), 0.1, 0, -4, 4),
    "fold": lambda x, y: functional.fold(x[None], (3, 3), 2),
    "native_dropout": lambda x, y: torch.native_dropout(x, 0.5, True),
    "pack_padded": lambda x, y: aten._pack_padded_sequence(x, torch.tensor([4, 3, 2, 1]), False),
    "random in place": lambda x, y: (x.uniform_(), y.exponential_()),
    "view copies": lambda x, y: (aten.select_copy(x, 0, 1), aten.slice_copy(y, 1, 1, 3), *aten.split_copy(x, 2)),
    "weight_norm": lambda x, y: aten._weight_norm(x, y[:, :1], 0),
    "antialiased": lambda x, y: functional.interpolate(x[None, None], (2, 3), mode="bicubic", antialias=True),
}

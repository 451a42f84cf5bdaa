# Accumulates in the dtype of `out`.
- func: cumsum(Tensor self, *, ScalarType? dtype=None) -> Tensor
- func: cumsum.out(Tensor self, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: cumsum_out

# `out` keeps its strides.
- func: _grouped_mm(Tensor self, Tensor other) -> Tensor
- func: _grouped_mm.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
  dispatch:
    CPU: grouped_mm_out

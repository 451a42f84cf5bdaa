- func: twist(Tensor self) -> Tensor
  variants: function, method
  structured_delegate: twist.out
- func: twist.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    CPU: twist_cpu

- func: tally(Tensor self, SymInt bins=10) -> Tensor
  dispatch:
    CPU: tally_cpu

- func: double_tally(Tensor self) -> Tensor

- func: sparse_tally(Tensor self) -> Tensor
  dispatch:
    CPU: sparse_tally_cpu
    SparseCPU: sparse_tally_sparse

- func: cuda_tally(Tensor self) -> Tensor
  dispatch:
    CUDA: cuda_tally

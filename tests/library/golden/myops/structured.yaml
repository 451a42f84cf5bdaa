# A meta function and one kernel for each device give all three forms.
- func: mirror(Tensor self, int dim) -> Tensor
  structured_delegate: mirror.out
- func: mirror_(Tensor(a!) self, int dim) -> Tensor(a!)
  structured_delegate: mirror.out
- func: mirror.out(Tensor self, int dim, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  precomputed:
    - dim -> int wrapped_dim
  dispatch:
    CPU: mirror_cpu
    CUDA: mirror_cuda

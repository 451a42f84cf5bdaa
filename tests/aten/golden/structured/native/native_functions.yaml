# A binary ufunc. On CUDA, either tensor may be a CPU scalar.
- func: mix(Tensor self, Tensor other, *, Scalar weight=1) -> Tensor
  variants: function, method
  structured_delegate: mix.out
  tags: pointwise
- func: mix_(Tensor(a!) self, Tensor other, *, Scalar weight=1) -> Tensor(a!)
  variants: method
  structured_delegate: mix.out
- func: mix.out(Tensor self, Tensor other, *, Scalar weight=1, Tensor(a!) out) -> Tensor(a!)
  structured: True
  structured_inherits: TensorIteratorBase
  device_check: NoCheck
  ufunc_inner_loop:
    Generic: mix (Float, Double)
    ScalarOnly: mix (Bool)

# Two results, and a value that the meta function computes for the kernel.
- func: peak(Tensor self, int dim) -> (Tensor values, Tensor indices)
  structured_delegate: peak.out
- func: peak.out(Tensor self, int dim, *, Tensor(a!) values, Tensor(b!) indices) -> (Tensor(a!) values, Tensor(b!) indices)
  structured: True
  precomputed:
    - dim -> int wrapped_dim
  dispatch:
    CPU: peak_cpu
    CUDA: peak_cuda

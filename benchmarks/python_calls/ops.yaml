- func: mul(Tensor self, Tensor other) -> Tensor
  ufunc_inner_loop: mul (Float)

- func: clamp_min(Tensor self, Scalar min) -> Tensor
  ufunc_inner_loop: clamp_min (Float)

- func: sum(Tensor self, int[] dim, bool keepdim=False) -> Tensor
  dispatch:
    CPU: sum_cpu

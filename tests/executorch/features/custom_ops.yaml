- func: mine::blend.out(Tensor self, Tensor? other, Scalar weight=1, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: mine::blend_out

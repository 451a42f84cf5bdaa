- func: mine::softclip.out(Tensor self, Scalar limit=1, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: mine::softclip_out

- op: add.out
  kernels:
    - arg_meta: null
      kernel_name: mine::add_out

- op: index.Tensor_out
  kernels:
    - arg_meta: null
      kernel_name: mine::index_out

- op: split_copy.Tensor_out
  kernels:
    - arg_meta: null
      kernel_name: mine::split_out

- func: mine::pool.out(Tensor self, int[2] size, float? scale=None, str mode="max", *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: mine::pool_out

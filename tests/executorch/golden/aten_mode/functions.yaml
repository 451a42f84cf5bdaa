- op: mix.out

- func: mine::pick.out(Tensor[] tensors, Tensor?[] indices, SymInt[]? size, str mode, bool[2] sides, Generator? generator, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: mine::pick_out

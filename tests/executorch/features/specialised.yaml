- op: add.out
  type_alias:
    T0: [Float, Double]
  dim_order_alias:
    D0: [0, 1]
  kernels:
    - arg_meta: null
      kernel_name: mine::add_out
    - arg_meta: {self: [T0, D0], other: [T0, D0], out: [T0, D0]}
      kernel_name: mine::add_real_out

# ExecuTorch's generator sorts `arg_meta` by name, so these names are in that order.
- func: mine::max.out(Tensor a, *, Tensor(a!) b, Tensor(b!) c) -> (Tensor(a!), Tensor(b!))
  type_alias:
    T0: [Float, Int]
    T1: [Long]
  dim_order_alias:
    D0: [0, 2, 3, 1]
  kernels:
    - arg_meta: {a: [T0, D0], b: [T0, D0], c: [T1, D0]}
      kernel_name: mine::max_out

- op: add.out
  type_alias:
    T0: [Float]
  dim_order_alias:
    D0: [0, 1]
  kernels:
    - arg_meta: null
      kernel_name: example::add_out
    - arg_meta: {self: [T0, D0], other: [T0, D0], out: [T0, D0]}
      kernel_name: example::add_float_out

- op: mm.out
  kernels:
    - arg_meta: null
      kernel_name: example::mm_out

- op: relu.out
  kernels:
    - arg_meta: null
      kernel_name: example::relu_out

# No model here calls it, so no runner has it.
- op: tanh.out
  kernels:
    - arg_meta: null
      kernel_name: example::tanh_out

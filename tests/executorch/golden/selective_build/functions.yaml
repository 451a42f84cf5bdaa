# A kernel for any dtype, and one for each of two groups of dtypes.
- op: twist.out
  type_alias:
    Real: [Float, Double]
    Whole: [Long]
  dim_order_alias:
    Matrix: [0, 1]
  kernels:
    - arg_meta: null
      kernel_name: mine::twist_out
    - arg_meta: {self: [Real, Matrix], out: [Real, Matrix]}
      kernel_name: mine::twist_real_out
    - arg_meta: {self: [Whole, Matrix], out: [Whole, Matrix]}
      kernel_name: mine::twist_whole_out

- op: mix.out
  kernels:
    - arg_meta: null
      kernel_name: mine::mix_out

# The model does not call this one.
- op: tally.out
  kernels:
    - arg_meta: null
      kernel_name: mine::tally_out

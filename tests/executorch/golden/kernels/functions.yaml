- op: mix.out
  kernels:
    - arg_meta: null
      kernel_name: mine::mix_out

# Lists, optional values and enums.
- func: mine::pick.out(Tensor[] tensors, Tensor?[] indices, int[2] size, float? scale=None, str mode="max", ScalarType? dtype=None, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: mine::pick_out

- func: mine::pad.out(Tensor? self, int[]? sizes, float[] values, bool[2] sides, MemoryFormat format, *, Tensor(a!) out) -> Tensor(a!)
  kernels:
    - arg_meta: null
      kernel_name: mine::pad_out

# Two out= tensors, and a list of them.
- func: mine::peak.out(Tensor self, *, Tensor(a!) values, Tensor(b!) indices) -> (Tensor(a!), Tensor(b!))
  kernels:
    - arg_meta: null
      kernel_name: mine::peak_out

- func: mine::rows.out(Tensor self, *, Tensor(a!)[] out) -> ()
  kernels:
    - arg_meta: null
      kernel_name: mine::rows_out

# Results that are no tensors.
- func: mine::measure(Tensor self) -> (int, float)
  kernels:
    - arg_meta: null
      kernel_name: mine::measure

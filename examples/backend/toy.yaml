backend: PrivateUse1
cpp_namespace: toy
class_name: Kernels
device_guard: True
extra_headers: runtime.h

supported:
  # memory.cpp
  - empty.memory_format
  - empty_strided
  - resize_
  - as_strided
  - view
  - _reshape_alias
  - _copy_from
  - _copy_from_and_resize
  - _local_scalar_dense
  # These also serve relu_, relu.out and mm.out, by a copy.
  - relu
  - mm
  # ATen decomposes this one, and still does where a gradient is needed.
  - negative

symint:
  - empty.memory_format

# One function each, for the functional, in-place and out= forms.
structured:
  - add.out
  - addmm.out
  - sum.IntList_out
  - threshold_backward.grad_input

autograd:
  - mse_loss

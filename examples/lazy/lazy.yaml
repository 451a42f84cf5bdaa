backend: Lazy
cpp_namespace: my_lazy
extra_headers: my_lazy.h

# A node, and the kernel that records it.
full_codegen:
  - _softmax
  - add.Tensor
  - addmm
  - arange.start_out
  - avg_pool2d
  - cat
  - clamp
  - clamp.Tensor
  - constant_pad_nd
  - convolution
  - cumsum
  - div.Tensor_mode
  - expand_copy
  - flip
  - gelu
  - max.dim
  - native_layer_norm
  - permute_copy
  - roll
  - selu
  - slice_copy.Tensor
  - smooth_l1_loss
  - sort
  - stack
  - sum.dim_IntList
  - topk
  - upsample_nearest2d
symint:
  - expand_copy
  - slice_copy.Tensor

# Kernels in kernels.cpp, and the nodes that they record.
supported:
  - dot
  - neg
ir_gen:
  - dot
non_native:
  - func: scale(Tensor self, Scalar other) -> Tensor
    opkind: at::aten::mul
    properties: [Lower, CreateFn, TreatScalarsAsConstants]

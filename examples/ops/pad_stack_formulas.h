// Helpers of derivatives.yaml. The kernel uses the first too.
#pragma once

#include <ATen/core/Tensor.h>

namespace myops {

// The part of `padded` that holds a tensor of these sizes.
inline at::Tensor unpadded(at::Tensor padded, c10::SymIntArrayRef sizes, std::string_view side) {
  for (int64_t dim = 0; dim < padded.dim(); ++dim) {
    const c10::SymInt start = side == "left" ? padded.sym_size(dim) - sizes[dim] : 0;
    padded = padded.narrow_symint(dim, start, sizes[dim]);
  }
  return padded;
}

inline std::vector<at::Tensor> pad_stack_backward(const at::Tensor& grad, at::TensorList tensors,
                                                  std::string_view side) {
  std::vector<at::Tensor> grads;
  for (size_t i = 0; i < tensors.size(); ++i) grads.push_back(unpadded(grad[i], tensors[i].sym_sizes(), side));
  return grads;
}

}  // namespace myops

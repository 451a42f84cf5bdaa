// What the CPU and CUDA kernels share.
#pragma once

#include <ATen/core/Tensor.h>

namespace myops {

// A dense copy in `dtype`, or the tensor itself if it is that already.
inline at::Tensor dense(const at::Tensor& tensor, at::ScalarType dtype) {
  return tensor.to(dtype).contiguous();
}

// The dense weight in the dtype of `rstd`, or ones.
inline at::Tensor dense_weight(const std::optional<at::Tensor>& weight, const at::Tensor& rstd, int64_t width) {
  return weight ? dense(*weight, rstd.scalar_type()) : rstd.new_ones({width});
}

}  // namespace myops

// What the CPU and CUDA kernels share.
#pragma once

#include <ATen/MemoryOverlap.h>
#include <ATen/OpMathType.h>
#include <ATen/TensorIterator.h>
#include <ATen/core/Tensor.h>

namespace myops {

// Visits the pairs of `x`. TensorIterator brings broadcasting, any strides, and the checks of shapes and overlap.
inline at::TensorIterator pair_iterator(const at::Tensor& x, const at::Tensor& cos, const at::Tensor& sin) {
  TORCH_CHECK(x.dim() > 0 && x.size(-1) % 2 == 0, "apply_rotary: the last dimension must have an even size");
  TORCH_CHECK(x.is_floating_point(), "apply_rotary: q and k must be floating-point");
  const int64_t half = x.size(-1) / 2;
  const auto first = x.narrow(-1, 0, half), second = x.narrow(-1, half, half);
  const auto opmath = at::toOpMathType(x.scalar_type());
  return at::TensorIteratorConfig()
      .check_all_same_dtype(false)
      .resize_outputs(false)
      .add_owned_output(first)
      .add_owned_output(second)
      .add_owned_const_input(first)
      .add_owned_const_input(second)
      .add_owned_const_input(cos.to(opmath))
      .add_owned_const_input(sin.to(opmath))
      .build();
}

// Both are made before either runs, so that a fault in k leaves q as it was.
inline auto pair_iterators(const at::Tensor& q, const at::Tensor& k, const at::Tensor& cos, const at::Tensor& sin) {
  at::assert_no_overlap(q, k);
  return std::array{pair_iterator(q, cos, sin), pair_iterator(k, cos, sin)};
}

}  // namespace myops

// A helper of derivatives.yaml.
#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>

namespace myops {

inline at::Tensor rotated(const at::Tensor& x, const at::Tensor& cos, const at::Tensor& sin) {
  const auto half = x.sym_size(-1) / 2;
  const auto a = x.narrow_symint(-1, 0, half), b = x.narrow_symint(-1, half, half);
  return at::cat({a * cos - b * sin, b * cos + a * sin}, -1);
}

}  // namespace myops

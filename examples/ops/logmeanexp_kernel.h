// What the CPU and CUDA kernels share.
#pragma once

#include <ATen/OpMathType.h>

#include <cmath>

namespace myops {

template <class scalar_t>
C10_HOST_DEVICE scalar_t reduce_row(const scalar_t* row, int64_t width) {
  using T = at::opmath_type<scalar_t>;
  T largest = -INFINITY;
  for (int64_t i = 0; i < width; ++i) largest = T(row[i]) > largest ? T(row[i]) : largest;
  const T shift = std::isinf(largest) ? 0 : largest;
  T sum = 0;
  for (int64_t i = 0; i < width; ++i) sum += std::exp(T(row[i]) - shift);
  return shift + std::log(sum / width);
}

}  // namespace myops

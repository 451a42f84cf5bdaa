#pragma once
// The order in which a tensor's dimensions lie in memory, for sizes that may be symbolic.

#include <ATen/core/DimVector.h>
#include <ATen/core/Tensor.h>
#include <c10/core/SymIntArrayRef.h>

namespace torchgen_lib {

// Dimensions by their strides, the smallest first.
[[gnu::cold]] inline at::DimVector innermost_first(c10::SymIntArrayRef strides) {
  // Of a stride that depends on data, it may be known that it is at least 1, but not that it is more.
  const auto is_less = [](const c10::SymInt& a, const c10::SymInt& b) {
    return TORCH_GUARD_OR_FALSE(a.sym_le(b)) && !TORCH_GUARD_OR_FALSE(a.sym_eq(b));
  };
  at::DimVector order;
  for (auto dim = static_cast<int64_t>(strides.size()) - 1; dim >= 0; --dim) {
    auto place = order.end();
    while (place != order.begin() && is_less(strides[dim], strides[place[-1]])) {
      --place;
    }
    order.insert(place, dim);
  }
  return order;
}

// The strides of a tensor without gaps, whose dimensions lie in memory in the order `innermost_first`.
inline c10::SymDimVector dense_strides(c10::SymIntArrayRef sizes, at::IntArrayRef innermost_first) {
  c10::SymDimVector strides(sizes.size());
  c10::SymInt stride = 1;
  for (const auto dim : innermost_first) {
    strides[dim] = stride;
    stride = stride * sizes[dim].max(1);
  }
  return strides;
}

} // namespace torchgen_lib

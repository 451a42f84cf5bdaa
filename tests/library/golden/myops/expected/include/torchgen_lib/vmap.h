#pragma once
// For batch rules. All of these are about the vmap on whose behalf the rule runs.

#include <ATen/functorch/PlumbingHelper.h>

namespace torchgen_lib {

inline c10::SymInt batch_size() {
  return at::functorch::maybeCurrentDynamicLayer().value().batchSize();
}

// A view with the batch dimension first. A tensor that has none is expanded.
inline at::Tensor batch_first(const at::Tensor& tensor, std::optional<int64_t> bdim) {
  if (bdim.has_value()) {
    return *bdim == 0 ? tensor : tensor.movedim(*bdim, 0);
  }
  c10::SymDimVector sizes{batch_size()};
  sizes.append(tensor.sym_sizes().begin(), tensor.sym_sizes().end());
  return tensor.expand_symint(sizes);
}

// The value and the batch dimension of one tensor of a list.
inline std::tuple<at::Tensor, std::optional<int64_t>> unbatch(const at::Tensor& tensor) {
  return at::functorch::unwrapTensorAtLevel(tensor, at::functorch::maybeCurrentDynamicLayer().value().layerId());
}

} // namespace torchgen_lib

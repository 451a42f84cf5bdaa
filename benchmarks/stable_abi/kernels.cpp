// Two small kernels. Both the generated code and the blocks at the end register them.

#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>

#include "ops_native.h"

using torch::stable::Tensor;

Tensor generated::native::scale_cpu(const Tensor& x, double factor) {
  const auto result = torch::stable::new_empty(x, x.sizes());
  const auto* from = x.const_data_ptr<float>();
  auto* to = result.mutable_data_ptr<float>();
  for (int64_t i = 0, count = x.numel(); i < count; ++i) {
    to[i] = from[i] * factor;
  }
  return result;
}

void generated::native::add_to_cpu(const Tensor& x, Tensor& total) {
  const auto* from = x.const_data_ptr<float>();
  auto* to = total.mutable_data_ptr<float>();
  for (int64_t i = 0, count = x.numel(); i < count; ++i) {
    to[i] += from[i];
  }
}

// `scale_with_formula` gets its formula from `register_autograd`.
STABLE_TORCH_LIBRARY(by_hand, m) {
  m.def("scale(Tensor x, float factor) -> Tensor");
  m.def("scale_with_formula(Tensor x, float factor) -> Tensor");
  m.def("add_to(Tensor x, Tensor! total) -> ()");
}

STABLE_TORCH_LIBRARY_IMPL(by_hand, CPU, m) {
  m.impl("scale", TORCH_BOX(&generated::native::scale_cpu));
  m.impl("scale_with_formula", TORCH_BOX(&generated::native::scale_cpu));
  m.impl("add_to", TORCH_BOX(&generated::native::add_to_cpu));
}

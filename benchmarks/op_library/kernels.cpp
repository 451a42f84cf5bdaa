// The bodies, for both registrations. They do next to nothing, so that the cost around them shows.
#include <ATen/EmptyTensor.h>

#include "calls_native.h"
#include "existing.h"

at::Tensor myops::native::twice_cpu(const at::Tensor& self) {
  TORCH_CHECK(self.is_contiguous());
  at::Tensor result = at::detail::empty_cpu(self.sizes(), at::kFloat);
  const float* from = self.const_data_ptr<float>();
  std::transform(from, from + self.numel(), result.mutable_data_ptr<float>(), [](float x) { return 2 * x; });
  return result;
}

void myops::native::negate_cpu(at::Tensor& x) {
  TORCH_CHECK(x.is_contiguous());
  float* values = x.mutable_data_ptr<float>();
  std::transform(values, values + x.numel(), values, std::negate());
}

at::Tensor existing::scale(const at::Tensor& self, float factor, int count) {
  TORCH_CHECK(self.is_contiguous() && count <= self.numel());
  at::Tensor result = at::detail::empty_cpu({count}, at::kFloat);
  const float* from = self.const_data_ptr<float>();
  std::transform(from, from + count, result.mutable_data_ptr<float>(), [=](float x) { return factor * x; });
  return result;
}

void existing::accumulate(at::Tensor& total, at::Tensor& x) {
  TORCH_CHECK(total.is_contiguous() && x.is_contiguous() && total.numel() == x.numel());
  float* values = total.mutable_data_ptr<float>();
  std::transform(values, values + total.numel(), x.const_data_ptr<float>(), values, std::plus());
}

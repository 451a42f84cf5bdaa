#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include "kernels_native.h"

using at::Tensor;

namespace vec::meta {

TORCH_PRECOMPUTE_META_FUNC(flip)(const Tensor& self, int64_t dim) {
  set_output_contiguous(0, self.sizes(), self.options());
  return TORCH_PRECOMPUTE_STRUCT(flip)().set_wrapped(c10::maybe_wrap_dim(dim, self.dim()));
}

} // namespace vec::meta

namespace vec::native {

TORCH_IMPL_FUNC(flip_cpu)(const Tensor& self, int64_t wrapped, const Tensor& out) {
  TORCH_CHECK(wrapped >= 0 && out.is_contiguous());
  out.copy_(self.flip(wrapped));
}

TORCH_IMPL_FUNC(flip_device)(const Tensor&, int64_t, const Tensor&) {
  TORCH_CHECK(false, "no such device");
}

Tensor square_kernel(const Tensor& self) {
  return self * self;
}

Tensor& exp_kernel(Tensor& self, const Tensor& scale) {
  return self.copy_((self * scale).exp());
}

Tensor mystery(const Tensor& self, const Tensor& other) {
  return self + other;
}

Tensor product(const Tensor& self, const Tensor& other, const std::optional<Tensor>& mask) {
  return mask.has_value() ? self * other * *mask : self * other;
}

Tensor leak(const Tensor& self) {
  return self.contiguous();
}

Tensor twice(const Tensor& self) {
  return self + self;
}

at::Scalar twice(const at::Scalar& value, std::string_view lambda, at::IntArrayRef pair) {
  return 2 * value.toLong() + static_cast<int64_t>(100 * lambda.size()) + 1000 * (pair[0] + pair[1]);
}

Tensor ramp_symint(
    c10::SymInt size,
    std::optional<at::ScalarType> dtype,
    std::optional<at::Layout> layout,
    std::optional<at::Device> device,
    std::optional<bool> pin_memory) {
  return at::arange(size, dtype, layout, device, pin_memory);
}

std::vector<Tensor> halves(const Tensor& self) {
  return {self.exp() / 2, self.sin() / 2};
}

std::tuple<Tensor, Tensor, int64_t> largest(const Tensor& self, at::IntArrayRef dims, std::optional<double> scale) {
  const auto top = self.amax(dims, true);
  return {self.amax(dims) * scale.value_or(1), (self == top).sum(dims), self.dim()};
}

std::vector<Tensor> tally(const Tensor& self, Tensor& total, const std::optional<Tensor>& seen) {
  total.add_(self.sum());
  if (seen.has_value()) {
    seen->add_(1);
  }
  return {self * 2};
}

void swap_exp(Tensor& a, Tensor& b) {
  const auto from_a = a.exp();
  a.copy_(b.exp());
  b.copy_(from_a);
}

void double_all_(at::TensorList self) {
  for (const auto& tensor : self) {
    tensor.mul_(2);
  }
}

Tensor keyed(const Tensor& self) {
  return self.clone();
}

Tensor take_rows(const Tensor& self, const Tensor& index) {
  return self.index_select(0, index);
}

Tensor scaled_size(const Tensor& self, const Tensor& factor) {
  return self.abs() * factor;
}

Tensor noise(const Tensor& self, std::optional<at::Generator> generator) {
  return at::empty_like(self).uniform_(0, 1, generator);
}

} // namespace vec::native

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

Tensor unusual(const Tensor& self, std::string_view how) {
  if (how == "bool") {
    return self > 0;
  }
  if (how == "double unless empty") {
    return self.numel() ? self.to(at::kDouble) : at::empty_like(self);
  }
  if (how == "contiguous") {
    return self.contiguous() * 2;
  }
  if (how == "negative only") {
    TORCH_CHECK((self < 0).all().item<bool>());
    return self.to(at::kLong);
  }
  if (how == "divides") {
    return at::full_like(self, 100 / (self.numel() ? self.max().item<int64_t>() - 1 : 1));
  }
  if (how == "sum") {
    return self.sum();
  }
  TORCH_CHECK(self.numel() == 1000, "needs 1000 elements");
  return self > 0;
}

Tensor device_only(const Tensor&, const Tensor&) {
  TORCH_CHECK(false, "no such device");
}

std::tuple<Tensor, Tensor> sin_cos(const Tensor& self) {
  return {self.sin(), self.cos()};
}

Tensor stretch(const Tensor& self) {
  return self * (self * self.conj()).sqrt();
}

Tensor affine(const Tensor& self, const Tensor& weight, const std::optional<Tensor>& bias, double offset) {
  return (bias.has_value() ? self * weight + *bias : self * weight) + offset;
}

Tensor rectify(const Tensor& self, bool smooth) {
  return smooth ? self.tanh() : self.relu();
}

Tensor& drop_(Tensor& self) {
  return self.mul_(at::rand_like(self) > 0.5);
}

Tensor& fill_noise_out(const Tensor& self, Tensor& out) {
  return out.copy_(at::rand_like(self));
}

Tensor times(const Tensor& self, double factor) {
  return self * factor;
}

Tensor times(const Tensor& self, const Tensor& factor) {
  return self * factor;
}

Tensor& add_twice_(Tensor& self, const Tensor& other) {
  return self.add_(other).add_(other);
}

std::tuple<Tensor, Tensor> cast_twice(const Tensor& self, const Tensor& other) {
  const auto cast = self.to(other.scalar_type());
  return {cast, cast};
}

Tensor matrix_square(const Tensor& self) {
  return self.mm(self);
}

static std::vector<std::string> recorded;

void record(const Tensor& self) {
  record_cpu(self, 1);
}

void record_cpu(const Tensor& self, int64_t factor) {
  recorded.push_back(std::to_string(self.sum().item<int64_t>() * factor));
}

std::vector<std::string> records() {
  return std::exchange(recorded, {});
}

std::tuple<Tensor, double, int64_t> normalize_cpu(const Tensor& self) {
  return {self / self.max(), self.max().item<double>(), self.argmax().item<int64_t>()};
}

std::tuple<Tensor, double, int64_t> normalize_meta(const Tensor& self) {
  return {at::empty_like(self), 1, 0};
}

void backpropagate(const Tensor& self) {
  self.sum().backward();
}

Tensor cached_zeros(const Tensor&) {
  static const auto zeros = at::zeros({2}, at::kDouble);
  return zeros;
}

std::string describe(const Tensor& self) {
  return "a text too long to be stored in the string itself: " + std::to_string(self.numel());
}

} // namespace vec::native

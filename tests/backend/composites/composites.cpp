// The example's device, with kernels for operators that ATen decomposes. Each notes its name, and none is differentiable.
// One translation unit, so that torch's headers are read once.
#include <ATen/Functions.h>
#include <ATen/native/CPUFallback.h>

#include "RegisterAutogradPrivateUse1.cpp"
#include "RegisterPrivateUse1.cpp"
#include "RegisterSparsePrivateUse1.cpp"
#include "arithmetic.cpp"
#include "memory.cpp"
#include "runtime.cpp"

namespace toy {

static std::vector<std::string> calls;

static Tensor host(const Tensor& tensor) {
  return on_host(tensor).detach();
}

static Tensor result_of(const char* name, const Tensor& value) {
  calls.push_back(name);
  return value.to(c10::kPrivateUse1);
}

Tensor Kernels::square(const Tensor& self) {
  return result_of("square", host(self).square());
}

Tensor Kernels::linear(const Tensor& input, const Tensor& weight, const optional<Tensor>& bias) {
  const bool has_bias = bias.has_value() && bias->defined();
  return result_of("linear", at::linear(host(input), host(weight), has_bias ? host(*bias) : Tensor()));
}

Tensor Kernels::matmul(const Tensor& self, const Tensor& other) {
  return result_of("matmul", host(self).matmul(host(other)));
}

std::tuple<Tensor, Tensor> Kernels::matmul_backward(
    const Tensor& grad, const Tensor& self, const Tensor& other, std::array<bool, 2>) {
  const auto for_self = result_of("matmul_backward", host(grad).mm(host(other).t()));
  return {for_self, host(self).t().mm(host(grad)).to(self.device())};
}

Tensor Kernels::hstack(at::TensorList tensors) {
  return result_of("hstack", at::hstack(c10::fmap(tensors, host)));
}

std::tuple<Tensor, Tensor> Kernels::var_mean(const Tensor& self, bool unbiased) {
  const auto [variance, mean] = at::var_mean(host(self), unbiased);
  return {result_of("var_mean", variance), mean.to(self.device())};
}

Tensor& Kernels::selu_(Tensor& self) {
  calls.push_back("selu_");
  auto on_cpu = host(self);
  at::selu_(on_cpu);
  return self;
}

// The views are made without the dispatcher, so nothing tells autograd of them.
Tensor Kernels::ravel(const Tensor& self) {
  calls.push_back("ravel");
  return at::native::view(self, {-1});
}

static Tensor part(const Tensor& self, int64_t dim, int64_t start, int64_t length) {
  auto sizes = self.sizes().vec();
  sizes[dim] = length;
  return at::native::as_strided_tensorimpl(self, sizes, self.strides(), self.storage_offset() + start * self.stride(dim));
}

Tensor Kernels::narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length) {
  calls.push_back("narrow");
  return part(self, dim, start, length);
}

std::vector<Tensor> Kernels::vsplit(const Tensor& self, int64_t) {
  calls.push_back("vsplit");
  const auto half = self.size(0) / 2;
  return {part(self, 0, 0, half), part(self, 0, half, half)};
}

Tensor Kernels::real(const Tensor& self) {
  calls.push_back("real");
  const at::AutoDispatchBelowADInplaceOrView untracked;
  return self.is_complex() ? at::view_as_real(self).select(-1, 0) : self;
}

Tensor Kernels::dropout(const Tensor& input, double, bool) {
  calls.push_back("dropout");
  return input;
}

// Under `autograd`. Its backward pass reads `self`.
Tensor Kernels::exp2(const Tensor& self) {
  return self.mul(self);
}

Tensor Kernels::fix(const Tensor& self) {
  return result_of("fix", host(self).fix());
}

namespace native {

Tensor outer(const Tensor& self, const Tensor& vec2) {
  return result_of("outer", at::outer(host(self), host(vec2)));
}

Tensor sparse_absolute(const Tensor& /*self*/) {
  TORCH_CHECK(false, "a dense tensor reached the sparse kernel");
}

TORCH_IMPL_FUNC(silu_backward)(const Tensor& grad_output, const Tensor& self, const Tensor& grad_input) {
  calls.push_back("silu_backward");
  host(grad_input).copy_(at::silu_backward(host(grad_output), host(self)));
}

} // namespace native

TORCH_LIBRARY(toy, m) {
  m.def("take_calls", [] { return std::exchange(calls, {}); });
}

static void on_the_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  at::native::cpu_fallback(op, stack);
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, m) {
  m.fallback(torch::CppFunction::makeFromBoxedFunction<&on_the_cpu>());
}

} // namespace toy

// The same operators registered by hand, in the fastest way: as PyTorch's own are, with compile-time function pointers,
// redispatch and a plain Node. torch::autograd::Function would be an easier peer. Only the keys that a CPU call passes
// through are here, and a path that the benchmark never takes is only its check.
#include "by_hand.h"

#include <ATen/TensorIterator.h>
#include <ATen/autocast_mode.h>
#include <ATen/native/cpu/Loops.h>
#include <torch/csrc/autograd/VariableTypeUtils.h>
#include <torch/csrc/autograd/functions/utils.h>
#include <torch/library.h>

#include "calls_native.h"
#include "examples/ops/swiglu_math.h"
#include "existing.h"

using at::Tensor;
using c10::DispatchKeySet;
namespace autograd = torch::autograd;

namespace {

template <class Signature>
auto find(const char* name) {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, "").typed<Signature>();
}

bool has_tangent(const Tensor& tensor) {
  return tensor.defined() && tensor._fw_grad(0).defined();
}

struct TwiceBackward : autograd::TraceableFunction {
  autograd::variable_list apply(autograd::variable_list&& grads) override {
    return {grads[0].defined() ? by_hand::twice(grads[0]) : Tensor()};
  }
};

Tensor twice_autograd(DispatchKeySet keys, const Tensor& self) {
  static const auto op = find<Tensor(const Tensor&)>("by_hand::twice");
  TORCH_CHECK_NOT_IMPLEMENTED(!has_tangent(self), "not timed");
  c10::intrusive_ptr<TwiceBackward> node;
  if (autograd::compute_requires_grad(self)) {
    node = c10::make_intrusive<TwiceBackward>();
    node->set_next_edges(autograd::collect_next_edges(self));
  }
  Tensor result = [&] {
    at::AutoDispatchBelowADInplaceOrView below;
    return op.redispatch(keys & c10::after_autograd_keyset, self);
  }();
  if (node) autograd::set_history(result, node);
  return result;
}

void negate_autograd(DispatchKeySet keys, Tensor& x) {
  static const auto op = find<void(Tensor&)>("by_hand::negate");
  TORCH_CHECK_NOT_IMPLEMENTED(!has_tangent(x) && !autograd::compute_requires_grad(x), "not timed");
  at::AutoDispatchBelowAutograd below;
  op.redispatch(keys & c10::after_autograd_keyset, x);
}

void negate_version(DispatchKeySet keys, Tensor& x) {
  static const auto op = find<void(Tensor&)>("by_hand::negate");
  {
    at::AutoDispatchBelowADInplaceOrView below;
    op.redispatch(keys & c10::after_ADInplaceOrView_keyset, x);
  }
  autograd::increment_version(x);
}

// PyTorch registers no function that takes a float or an int. This one narrows without a check.
Tensor scale_cpu(const Tensor& self, double factor, int64_t count) {
  return existing::scale(self, static_cast<float>(factor), static_cast<int>(count));
}

Tensor scale_autograd(DispatchKeySet keys, const Tensor& self, double factor, int64_t count) {
  static const auto op = find<Tensor(const Tensor&, double, int64_t)>("by_hand::scale");
  TORCH_CHECK_NOT_IMPLEMENTED(!has_tangent(self) && !autograd::compute_requires_grad(self), "not timed");
  at::AutoDispatchBelowADInplaceOrView below;
  return op.redispatch(keys & c10::after_autograd_keyset, self, factor, count);
}

Tensor precise_autograd(DispatchKeySet keys, const Tensor& self) {
  static const auto op = find<Tensor(const Tensor&)>("by_hand::precise");
  TORCH_CHECK_NOT_IMPLEMENTED(!has_tangent(self) && !autograd::compute_requires_grad(self), "not timed");
  at::AutoDispatchBelowADInplaceOrView below;
  return op.redispatch(keys & c10::after_autograd_keyset, self);
}

Tensor precise_autocast(const Tensor& self) {
  c10::impl::ExcludeDispatchKeyGuard without_autocast(c10::DispatchKey::AutocastCPU);
  return by_hand::precise(at::autocast::cached_cast(at::kFloat, self, at::kCPU));
}

Tensor swiglu_cpu(const Tensor& self, const Tensor& up) {
  Tensor result;
  auto iter = at::TensorIterator::borrowing_binary_op(result, self, up);
  TORCH_CHECK(iter.common_dtype() == at::kFloat);
  using Vector = at::vec::Vectorized<float>;
  at::native::cpu_kernel_vec(
      iter, [](float a, float b) { return myops::ufunc::swiglu(a, b); },
      [](Vector a, Vector b) { return a * (Vector(1) / (Vector(1) + a.neg().exp())) * b; });
  return iter.output();
}

Tensor swiglu_autograd(DispatchKeySet keys, const Tensor& self, const Tensor& up) {
  static const auto op = find<Tensor(const Tensor&, const Tensor&)>("by_hand::swiglu");
  TORCH_CHECK_NOT_IMPLEMENTED(!has_tangent(self) && !has_tangent(up) && !autograd::compute_requires_grad(self, up), "not timed");
  at::AutoDispatchBelowADInplaceOrView below;
  return op.redispatch(keys & c10::after_autograd_keyset, self, up);
}

}  // namespace

Tensor by_hand::twice(const Tensor& self) {
  static const auto op = find<Tensor(const Tensor&)>("by_hand::twice");
  return op.call(self);
}

void by_hand::negate(Tensor& x) {
  static const auto op = find<void(Tensor&)>("by_hand::negate");
  op.call(x);
}

Tensor by_hand::scale(const Tensor& self, double factor, int64_t count) {
  static const auto op = find<Tensor(const Tensor&, double, int64_t)>("by_hand::scale");
  return op.call(self, factor, count);
}

void by_hand::accumulate(Tensor& total, Tensor& x) {
  static const auto op = find<void(Tensor&, Tensor&)>("by_hand::accumulate");
  op.call(total, x);
}

Tensor by_hand::precise(const Tensor& self) {
  static const auto op = find<Tensor(const Tensor&)>("by_hand::precise");
  return op.call(self);
}

Tensor by_hand::swiglu(const Tensor& self, const Tensor& up) {
  static const auto op = find<Tensor(const Tensor&, const Tensor&)>("by_hand::swiglu");
  return op.call(self, up);
}

TORCH_LIBRARY(by_hand, m) {
  m.def("twice(Tensor self) -> Tensor");
  m.impl("twice", c10::DispatchKey::CPU, TORCH_FN(myops::native::twice_cpu));
  m.impl("twice", c10::DispatchKey::Autograd, TORCH_FN(twice_autograd));

  m.def("negate(Tensor(a!) x) -> ()");
  m.impl("negate", c10::DispatchKey::CPU, TORCH_FN(myops::native::negate_cpu));
  m.impl("negate", c10::DispatchKey::ADInplaceOrView, TORCH_FN(negate_version));
  m.impl("negate", c10::DispatchKey::Autograd, TORCH_FN(negate_autograd));

  m.def("scale(Tensor self, float factor, int count) -> Tensor");
  m.impl("scale", c10::DispatchKey::CPU, TORCH_FN(scale_cpu));
  m.impl("scale", c10::DispatchKey::Autograd, TORCH_FN(scale_autograd));

  // This one is registered as libraries for inference do it: autograd is left to PyTorch's fallback.
  m.def("accumulate(Tensor(a!) total, Tensor x) -> ()");
  m.impl("accumulate", c10::DispatchKey::CPU, TORCH_FN(existing::accumulate));

  m.def("precise(Tensor self) -> Tensor");
  m.impl("precise", c10::DispatchKey::CPU, TORCH_FN(myops::native::twice_cpu));
  m.impl("precise", c10::DispatchKey::Autograd, TORCH_FN(precise_autograd));
  m.impl("precise", c10::DispatchKey::AutocastCPU, TORCH_FN(precise_autocast));

  m.def("swiglu(Tensor self, Tensor up) -> Tensor");
  m.impl("swiglu", c10::DispatchKey::CPU, TORCH_FN(swiglu_cpu));
  m.impl("swiglu", c10::DispatchKey::Autograd, TORCH_FN(swiglu_autograd));
}

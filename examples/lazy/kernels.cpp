#include <ATen/native/CPUFallback.h>
#include <torch/csrc/lazy/core/config.h>
#include <torch/csrc/lazy/ts_backend/ts_backend_impl.h>
#include <torch/library.h>

#include "LazyNativeFunctions.h"
#include "LazyNonNativeIr.h"

namespace at {
void RegisterMineLazyNativeFunctions();
} // namespace at

namespace torch::lazy {

std::vector<Shape> compute_shape_roll(const at::Tensor& self, at::IntArrayRef, at::IntArrayRef) {
  return {Shape(self.scalar_type(), self.sizes())};
}

std::vector<Shape> compute_shape_scale(const Output& self, const at::Scalar&) {
  return {self.shape()};
}

} // namespace torch::lazy

namespace my_lazy {
namespace {

Value value_of(const at::Tensor& tensor) {
  return GetLtcTensor(tensor)->GetIrValue();
}

at::Tensor tensor_of(const NodePtr& node, const at::Tensor& like) {
  return CreateAtenFromLtcTensor(LazyTensor::Create(node, *GetBackendDevice(like)));
}

} // namespace

at::Tensor LazyNativeFunctions::dot(const at::Tensor& self, const at::Tensor& tensor) {
  TORCH_CHECK(self.dim() == 1 && self.sizes() == tensor.sizes(), "dot takes two vectors of one length");
  const Value left = value_of(self), right = value_of(tensor);
  NodePtr node = ReuseNode<Dot>(left, right);
  if (!node) {
    node = MakeNode<Dot>(left, right, std::vector{Shape(self.scalar_type(), {})});
    CacheNode(node);
  }
  return tensor_of(node, self);
}

at::Tensor LazyNativeFunctions::neg(const at::Tensor& self) {
  return tensor_of(Scale::Create(value_of(self), -1), self);
}

// What `torch._lazy.config.set_force_fallback` names runs at once, on the CPU.
bool force_eager_fallback(c10::Symbol op) {
  return getLTCForceFallback() == op.toQualString();
}

void ltc_eager_fallback(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  at::native::cpu_fallback(op, stack);
}

} // namespace my_lazy

// PyTorch's backend compiles and runs the graphs, and keeps the operators that lazy.yaml does not list.
TORCH_LIBRARY(my_lazy, m) {
  m.def("init", [] {
    torch::lazy::InitTorchScriptBackend();
    at::RegisterMineLazyNativeFunctions();
  });
}

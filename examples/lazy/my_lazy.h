// What the generated code calls, besides PyTorch.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/lazy/core/shape_inference.h>

namespace my_lazy {
bool force_eager_fallback(c10::Symbol op);
void ltc_eager_fallback(const c10::OperatorHandle& op, torch::jit::Stack* stack);
} // namespace my_lazy

namespace torch::lazy {
std::vector<Shape> compute_shape_roll(const at::Tensor& self, at::IntArrayRef shifts, at::IntArrayRef dims);
std::vector<Shape> compute_shape_scale(const Output& self, const at::Scalar& other);
} // namespace torch::lazy

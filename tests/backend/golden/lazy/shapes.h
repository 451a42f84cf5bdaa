#pragma once

#include <torch/csrc/lazy/core/shape.h>

namespace torch::lazy {

std::vector<Shape> compute_shape_peak(
    const at::Tensor& self,
    const std::optional<at::Tensor>& mask,
    at::IntArrayRef dims,
    std::optional<double> floor,
    c10::string_view mode);
std::vector<Shape> compute_shape_join_symint(at::TensorList tensors, c10::SymIntArrayRef size);
std::vector<Shape> compute_shape_ramp_out(const at::Scalar& end, at::Tensor& out);

} // namespace torch::lazy

#pragma once
// Functions as a library has them that moved to the stable ABI by hand.

#include <torch/csrc/stable/tensor.h>

#include <optional>
#include <string>
#include <tuple>

namespace legacy {

using torch::stable::Tensor;

void accumulate(Tensor const& x, Tensor& total, std::optional<Tensor> count, int times, const std::string& how);

std::tuple<Tensor, std::optional<Tensor>> split_sign(
    Tensor x, float floor, torch::headeronly::IntHeaderOnlyArrayRef repeats, bool is_unused = false);

} // namespace legacy

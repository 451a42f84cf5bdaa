#pragma once

#include <torch/csrc/stable/tensor.h>

namespace legacy {
void decay(torch::stable::Tensor& state, torch::stable::Tensor const& rates, int steps);
}

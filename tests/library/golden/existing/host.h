#pragma once

#include <ATen/core/Tensor.h>

namespace sim::cpu {
void decay(at::Tensor state, std::optional<at::Tensor> rates, int steps, float floor);
}

at::Tensor decay_hpu(at::Tensor& state, const std::optional<at::Tensor>& rates, int64_t steps, double floor);

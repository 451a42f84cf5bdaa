#pragma once

#include <ATen/core/Tensor.h>
#include <cuda_runtime.h>

namespace sim::gpu {
template <int threads>
void decay(at::Tensor state, std::optional<at::Tensor> rates, int steps, float floor, cudaStream_t stream = nullptr);
}

#include <cuda_runtime.h>
#include <torch/csrc/stable/macros.h>
#include <torch/csrc/stable/ops.h>

#include "ops_native.h"

using torch::stable::Tensor;

namespace {

__global__ void add_scaled(const float* x, const float* y, float factor, float* result, int64_t count) {
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    result[i] = x[i] + factor * y[i];
  }
}

} // namespace

Tensor myops::native::add_scaled_cuda(const Tensor& x, const Tensor& y, double factor) {
  void* stream = nullptr;
  TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(x.get_device_index(), &stream));
  const auto result = torch::stable::empty_like(x);
  add_scaled<<<64, 256, 0, static_cast<cudaStream_t>(stream)>>>(
      x.const_data_ptr<float>(), y.const_data_ptr<float>(), factor, result.mutable_data_ptr<float>(), x.numel());
  STD_CUDA_KERNEL_LAUNCH_CHECK();
  return result;
}

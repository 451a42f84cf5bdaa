#pragma once
// Launches the functor of a ufunc. Only nvcc can compile this.

#include <torchgen_lib/detail/cuda_libraries.h>

#include <ATen/cuda/CUDAContext.h>
#include <ATen/native/cuda/Loops.cuh>

namespace torchgen_lib::cuda_loops {

// Each source has its own copy of these, since each may be compiled for other GPUs.
namespace {

__global__ void probe() {}

// On GPUs of compute capability 9 and 10, `gpu_kernel` loads eight narrow elements at once. But it compiles that
// kernel's body only for those GPUs, so the PTX of an older one would fail an assertion and end the CUDA context.
[[maybe_unused]] void check_has_wide_loads(c10::DeviceIndex device) {
  thread_local c10::DeviceIndex checked = -1;
  if (device == checked) {
    return;
  }
  const cudaDeviceProp& gpu = *at::cuda::getDeviceProperties(device);
  if (gpu.major == 9 || gpu.major == 10) {
    cudaFuncAttributes attributes;
    C10_CUDA_CHECK(cudaFuncGetAttributes(&attributes, probe));
    TORCH_CHECK(
        attributes.ptxVersion >= 90,
        "This operator was compiled for older GPUs, and on this one that cannot serve dtypes of one or two bytes. ",
        "Build it again with ", gpu.major, ".", gpu.minor, " among the architectures, as in TORCH_CUDA_ARCH_LIST.");
  }
  checked = device;
}

// Applies the functor to every element, on the current stream. The wrapper has made the output's device current.
template <class Functor>
void launch(at::TensorIteratorBase& iter, const Functor& functor) {
  if constexpr (sizeof(typename function_traits<Functor>::result_type) <= 2) {
    check_has_wide_loads(iter.device().index());
  }
  at::native::gpu_kernel(iter, functor);
}

} // namespace

} // namespace torchgen_lib::cuda_loops

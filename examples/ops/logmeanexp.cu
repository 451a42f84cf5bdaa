#include <ATen/Dispatch.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include "logmeanexp_kernel.h"
#include "logmeanexp_native.h"

namespace {

constexpr int kThreads = 256;

// One thread works on one row, which suits many short rows.
template <class scalar_t>
__global__ void reduce_rows(const scalar_t* x, int64_t rows, int64_t width, scalar_t* y) {
  const int64_t row = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (row < rows) y[row] = myops::reduce_row(x + row * width, width);
}

}  // namespace

namespace myops::native {

TORCH_IMPL_FUNC(logmeanexp_cuda)(const at::Tensor& self, int64_t dim, bool, const at::Tensor& out) {
  if (out.numel() == 0) return;
  const at::Tensor rows = self.movedim(dim, -1).contiguous();
  const int blocks = (out.numel() + kThreads - 1) / kThreads;
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, self.scalar_type(), "logmeanexp", [&] {
    reduce_rows<<<blocks, kThreads, 0, c10::cuda::getCurrentCUDAStream()>>>(
        rows.const_data_ptr<scalar_t>(), out.numel(), rows.size(-1), out.mutable_data_ptr<scalar_t>());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
}

}  // namespace myops::native

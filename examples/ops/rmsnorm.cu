#include <ATen/Dispatch.h>
#include <ATen/OpMathType.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include <ATen/native/cuda/block_reduce.cuh>

#include "rmsnorm_kernel.h"
#include "rmsnorm_native.h"

using at::Tensor;
using OptionalTensor = std::optional<Tensor>;

namespace {

// One block works on one row.
constexpr int kThreads = 256;

template <class T>
__device__ T block_sum(T value) {
  __shared__ T partial[kThreads / 32];
  __shared__ T sum;
  value = at::native::cuda_utils::BlockReduceSum(value, partial);
  if (threadIdx.x == 0) sum = value;
  __syncthreads();
  return sum;
}

template <class scalar_t, class T>
__global__ void forward(const scalar_t* x, const T* w, int64_t width, T eps, scalar_t* y, T* rstd) {
  const int64_t start = blockIdx.x * width;
  T squares = 0;
  for (int64_t i = threadIdx.x; i < width; i += kThreads) squares += T(x[start + i]) * T(x[start + i]);
  const T r = rsqrt(block_sum(squares) / width + eps);
  if (threadIdx.x == 0) rstd[blockIdx.x] = r;
  for (int64_t i = threadIdx.x; i < width; i += kThreads) y[start + i] = T(x[start + i]) * r * w[i];
}

template <class scalar_t, class T>
__global__ void backward(const scalar_t* g, const T* grad_rstd, const scalar_t* x, const T* rstd, const T* w,
                         int64_t width, scalar_t* gx) {
  const int64_t start = blockIdx.x * width;
  T total = 0;
  for (int64_t i = threadIdx.x; i < width; i += kThreads) total += T(g[start + i]) * w[i] * T(x[start + i]);
  const T r = rstd[blockIdx.x];
  const T pull = (block_sum(total) + grad_rstd[blockIdx.x]) * r * r / width;
  for (int64_t i = threadIdx.x; i < width; i += kThreads) {
    gx[start + i] = r * (T(g[start + i]) * w[i] - T(x[start + i]) * pull);
  }
}

}  // namespace

// The generated wrappers have checked that the tensors are on one device, and made it current.

std::tuple<Tensor, Tensor> myops::native::rms_norm_cuda(const Tensor& self, const OptionalTensor& weight, double eps) {
  Tensor output, rstd;
  std::tie(output, rstd) = rms_norm_meta(self, weight, eps);
  if (rstd.numel() == 0) return {output, rstd};
  const int64_t width = self.size(-1);
  const int rows = c10::checked_convert<int>(rstd.numel(), "int");
  const Tensor input = self.contiguous(), scale = dense_weight(weight, rstd, width);

  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, self.scalar_type(), "rms_norm", [&] {
    using T = at::opmath_type<scalar_t>;
    forward<<<rows, kThreads, 0, c10::cuda::getCurrentCUDAStream()>>>(
        input.const_data_ptr<scalar_t>(), scale.const_data_ptr<T>(), width, T(eps), output.mutable_data_ptr<scalar_t>(),
        rstd.mutable_data_ptr<T>());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
  return {output, rstd};
}

Tensor myops::native::rms_norm_backward_cuda(const Tensor& grad_output, const Tensor& grad_rstd, const Tensor& self,
                                             const Tensor& rstd, const OptionalTensor& weight) {
  Tensor grad_self = rms_norm_backward_meta(grad_output, grad_rstd, self, rstd, weight);
  if (grad_self.numel() == 0) return grad_self;
  const int64_t width = self.size(-1);
  const int rows = c10::checked_convert<int>(rstd.numel(), "int");
  const auto opmath = at::toOpMathType(self.scalar_type());
  const Tensor input = self.contiguous(), grad = dense(grad_output, self.scalar_type());
  const Tensor factor = dense(rstd, opmath), grad_factor = dense(grad_rstd, opmath);
  const Tensor scale = dense_weight(weight, factor, width);

  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, self.scalar_type(), "rms_norm_backward", [&] {
    using T = at::opmath_type<scalar_t>;
    backward<<<rows, kThreads, 0, c10::cuda::getCurrentCUDAStream()>>>(
        grad.const_data_ptr<scalar_t>(), grad_factor.const_data_ptr<T>(), input.const_data_ptr<scalar_t>(),
        factor.const_data_ptr<T>(), scale.const_data_ptr<T>(), width, grad_self.mutable_data_ptr<scalar_t>());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
  return grad_self;
}

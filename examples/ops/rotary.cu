#include <ATen/Dispatch.h>

#include <ATen/native/cuda/Loops.cuh>

#include "rotary_kernel.h"
#include "rotary_native.h"

using at::Tensor;

void myops::native::apply_rotary_cuda(Tensor& q, Tensor& k, const Tensor& cos, const Tensor& sin) {
  for (auto& pairs : pair_iterators(q, k, cos, sin)) {
    AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, pairs.dtype(), "apply_rotary", [&] {
      using T = at::opmath_type<scalar_t>;
      at::native::gpu_kernel_multiple_outputs(
          pairs, [] GPU_LAMBDA(scalar_t a, scalar_t b, T c, T s) -> thrust::tuple<scalar_t, scalar_t> {
            return {scalar_t(T(a) * c - T(b) * s), scalar_t(T(b) * c + T(a) * s)};
          });
    });
  }
}

#include "kernels.h"

#include <ATen/Dispatch.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <vector>

namespace dsp {

at::Tensor block_mean(const at::Tensor& signal, int64_t width) {
  TORCH_CHECK(signal.dim() == 1 && width > 0, "block_mean needs a 1-D signal and a positive width");
  at::Tensor means = at::zeros({signal.size(0) / width}, signal.options());
  AT_DISPATCH_FLOATING_TYPES(signal.scalar_type(), "block_mean", [&] {
    const auto in = signal.accessor<const scalar_t, 1>();
    auto out = means.accessor<scalar_t, 1>();
    for (int64_t i = 0; i < means.size(0) * width; ++i) {
      out[i / width] += in[i] / width;
    }
  });
  return means;
}

at::Tensor block_mean_backward(at::Tensor grad, int64_t length, int64_t width) {
  TORCH_CHECK(grad.dim() == 1 && width > 0 && grad.size(0) == length / width, "the gradient does not fit the signal");
  at::Tensor spread = at::zeros({length}, grad.options());
  AT_DISPATCH_FLOATING_TYPES(grad.scalar_type(), "block_mean_backward", [&] {
    const auto in = grad.accessor<const scalar_t, 1>();
    auto out = spread.accessor<scalar_t, 1>();
    for (int64_t i = 0; i < grad.size(0) * width; ++i) {
      out[i] = in[i / width] / width;
    }
  });
  return spread;
}

at::Tensor find_peaks(const at::Tensor& signal, double height) {
  TORCH_CHECK(signal.dim() == 1, "find_peaks needs a 1-D signal");
  std::vector<int64_t> peaks;
  AT_DISPATCH_FLOATING_TYPES(signal.scalar_type(), "find_peaks", [&] {
    const auto in = signal.accessor<const scalar_t, 1>();
    for (int64_t i = 1; i + 1 < signal.size(0); ++i) {
      if (in[i] > height && in[i] > in[i - 1] && in[i] > in[i + 1]) {
        peaks.push_back(i);
      }
    }
  });
  return at::tensor(peaks, at::kLong);
}

}  // namespace dsp

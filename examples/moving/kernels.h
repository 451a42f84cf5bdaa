#pragma once

#include <ATen/core/Tensor.h>

namespace dsp {

// The mean of each block of `width` samples. A last block that is not full is left out.
at::Tensor block_mean(const at::Tensor& signal, int64_t width);
at::Tensor block_mean_backward(at::Tensor grad, int64_t length, int64_t width);

// The positions of the samples that are higher than `height` and than both their neighbours.
at::Tensor find_peaks(const at::Tensor& signal, double height);

}  // namespace dsp

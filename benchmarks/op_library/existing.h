#pragma once

#include <ATen/core/Tensor.h>

namespace existing {

// Returns the first `count` elements, each times `factor`.
at::Tensor scale(const at::Tensor& self, float factor, int count);

// Adds `x` to `total`.
void accumulate(at::Tensor& total, at::Tensor& x);

}  // namespace existing

#pragma once

#include <ATen/core/Tensor.h>

namespace existing {

// Returns the first `count` elements, each times `factor`.
at::Tensor scale(const at::Tensor& self, float factor, int count);

}  // namespace existing

#pragma once

#include <ATen/core/Tensor.h>

namespace by_hand {

at::Tensor twice(const at::Tensor& self);
void negate(at::Tensor& x);
at::Tensor swiglu(const at::Tensor& self, const at::Tensor& up);

}  // namespace by_hand

#pragma once

#include <ATen/core/Tensor.h>

namespace by_hand {

at::Tensor twice(const at::Tensor& self);
void negate(at::Tensor& x);
at::Tensor scale(const at::Tensor& self, double factor, int64_t count);
void accumulate(at::Tensor& total, at::Tensor& x);
at::Tensor precise(const at::Tensor& self);
at::Tensor swiglu(const at::Tensor& self, const at::Tensor& up);

}  // namespace by_hand

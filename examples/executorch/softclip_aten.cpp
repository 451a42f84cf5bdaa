// The custom operator in PyTorch.

#include <ATen/ops/tanh.h>

#include "CustomOpsNativeFunctions.h"

namespace example::native {

at::Tensor softclip(const at::Tensor& self, double limit) {
  return at::tanh(self.div(limit)).mul(limit);
}

at::Tensor& softclip_out(const at::Tensor& self, double limit, at::Tensor& out) {
  return out.resize_as_(self).copy_(softclip(self, limit));
}

} // namespace example::native

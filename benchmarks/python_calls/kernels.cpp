#include <ATen/ops/sum_cpu_dispatch.h>

#include "ops_native.h"

// The very kernel of `torch.sum`.
at::Tensor same_work::native::sum_cpu(const at::Tensor& self, at::IntArrayRef dim, bool keepdim) {
  return at::cpu::sum(self, dim, keepdim);
}

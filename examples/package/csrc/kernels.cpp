#include <ATen/Dispatch.h>

#include "ops_native.h"

at::Tensor mypackage::native::leaky_cpu(const at::Tensor& self, double slope) {
  const at::Tensor input = self.contiguous();
  at::Tensor result = input.new_empty(input.sizes());
  AT_DISPATCH_FLOATING_TYPES(input.scalar_type(), "leaky", [&] {
    const scalar_t* x = input.const_data_ptr<scalar_t>();
    scalar_t* y = result.mutable_data_ptr<scalar_t>();
    for (int64_t i = 0; i < input.numel(); ++i) {
      y[i] = x[i] > 0 ? x[i] : x[i] * static_cast<scalar_t>(slope);
    }
  });
  return result;
}

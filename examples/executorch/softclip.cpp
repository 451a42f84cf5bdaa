// The custom operator on the device.

#include <cmath>

#include <executorch/runtime/kernel/kernel_includes.h>

#include "NativeFunctions.h"

namespace example::native {

using executorch::aten::Tensor;
using executorch::runtime::KernelRuntimeContext;

Tensor& softclip_out(KernelRuntimeContext& context, const Tensor& self, double limit, Tensor& out) {
  ET_KERNEL_CHECK(context, executorch::runtime::tensors_have_same_shape_and_dtype(self, out), InvalidArgument, out);
  ET_SWITCH_FLOAT_TYPES(self.scalar_type(), context, "example::softclip.out", T, [&] {
    for (ssize_t i = 0; i < self.numel(); ++i) {
      out.mutable_data_ptr<T>()[i] = limit * std::tanh(self.const_data_ptr<T>()[i] / limit);
    }
  });
  return out;
}

} // namespace example::native

// Some of ATen's operators, for contiguous floating-point tensors of fixed sizes, without broadcasting.

#include <algorithm>
#include <cmath>

#include <executorch/runtime/kernel/kernel_includes.h>

#include "NativeFunctions.h"

namespace example::native {

using executorch::aten::Scalar;
using executorch::aten::Tensor;
using executorch::runtime::KernelRuntimeContext;
using executorch::runtime::tensors_have_same_dtype;
using executorch::runtime::tensors_have_same_shape_and_dtype;

namespace {

template <typename T>
void add(const Tensor& self, const Tensor& other, const Scalar& alpha, Tensor& out) {
  const T factor = alpha.isFloatingPoint() ? alpha.to<double>() : alpha.to<int64_t>();
  for (ssize_t i = 0; i < out.numel(); ++i) {
    out.mutable_data_ptr<T>()[i] = self.const_data_ptr<T>()[i] + factor * other.const_data_ptr<T>()[i];
  }
}

template <typename Function>
Tensor& map(KernelRuntimeContext& context, const char* name, const Tensor& self, Tensor& out, Function function) {
  ET_KERNEL_CHECK(context, tensors_have_same_shape_and_dtype(self, out), InvalidArgument, out);
  ET_SWITCH_FLOAT_TYPES(self.scalar_type(), context, name, T, [&] {
    const T* input = self.const_data_ptr<T>();
    std::transform(input, input + self.numel(), out.mutable_data_ptr<T>(), function);
  });
  return out;
}

} // namespace

Tensor& add_out(KernelRuntimeContext& context, const Tensor& self, const Tensor& other, const Scalar& alpha, Tensor& out) {
  ET_LOG(Info, "adding with the default kernel");
  ET_KERNEL_CHECK(context, tensors_have_same_shape_and_dtype(self, other, out), InvalidArgument, out);
  ET_SWITCH_FLOAT_TYPES(self.scalar_type(), context, "add.out", T, [&] { add<T>(self, other, alpha, out); });
  return out;
}

// The runtime chose it by the dtypes when it loaded the program, so it needs no switch.
Tensor& add_float_out(
    KernelRuntimeContext& context, const Tensor& self, const Tensor& other, const Scalar& alpha, Tensor& out) {
  ET_LOG(Info, "adding with the float kernel");
  ET_KERNEL_CHECK(context, executorch::runtime::tensors_have_same_shape(self, other, out), InvalidArgument, out);
  add<float>(self, other, alpha, out);
  return out;
}

Tensor& mm_out(KernelRuntimeContext& context, const Tensor& self, const Tensor& mat2, Tensor& out) {
  ET_KERNEL_CHECK(context, self.dim() == 2 && mat2.dim() == 2 && out.dim() == 2, InvalidArgument, out);
  const ssize_t rows = self.size(0), depth = self.size(1), columns = mat2.size(1);
  const bool fits = mat2.size(0) == depth && out.size(0) == rows && out.size(1) == columns;
  ET_KERNEL_CHECK(context, fits && tensors_have_same_dtype(self, mat2, out), InvalidArgument, out);
  ET_SWITCH_FLOAT_TYPES(self.scalar_type(), context, "mm.out", T, [&] {
    for (ssize_t i = 0; i < rows * columns; ++i) {
      T sum = 0;
      for (ssize_t k = 0; k < depth; ++k) {
        sum += self.const_data_ptr<T>()[i / columns * depth + k] * mat2.const_data_ptr<T>()[k * columns + i % columns];
      }
      out.mutable_data_ptr<T>()[i] = sum;
    }
  });
  return out;
}

Tensor& relu_out(KernelRuntimeContext& context, const Tensor& self, Tensor& out) {
  return map(context, "relu.out", self, out, [](auto x) { return x < 0 ? 0 : x; });
}

Tensor& tanh_out(KernelRuntimeContext& context, const Tensor& self, Tensor& out) {
  return map(context, "tanh.out", self, out, [](auto x) { return std::tanh(x); });
}

} // namespace example::native

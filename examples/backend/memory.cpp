// The kernels that allocate, view and copy.
#include <ATen/EmptyTensor.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/resize_native.h>
#include <ATen/ops/view_native.h>
#include <c10/core/DeviceGuard.h>

#include "PrivateUse1NativeFunctions.h"

namespace toy {

using at::IntArrayRef;
using at::Tensor;
using std::optional;

constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

// The generated wrappers of these two have already switched to the device that was asked for.
Tensor Kernels::empty_symint(
    c10::SymIntArrayRef size, optional<at::ScalarType> dtype, optional<at::Layout>, optional<at::Device>,
    optional<bool>, optional<at::MemoryFormat> format) {
  return at::detail::empty_generic_symint(size, allocator(), kKeys, c10::dtype_or_default(dtype), format);
}

Tensor Kernels::empty_strided(
    IntArrayRef size, IntArrayRef stride, optional<at::ScalarType> dtype, optional<at::Layout>, optional<at::Device>,
    optional<bool>) {
  return at::detail::empty_strided_generic(size, stride, allocator(), kKeys, c10::dtype_or_default(dtype));
}

// ATen declares resize_ without a guard. Its own kernel takes the new memory from the storage's allocator.
const Tensor& Kernels::resize_(const Tensor& self, IntArrayRef size, optional<at::MemoryFormat> format) {
  const c10::DeviceGuard guard(self.device());
  return at::native::resize_(self, size, format);
}

// Views read no data, so ATen's own kernels serve.
Tensor Kernels::as_strided(const Tensor& self, IntArrayRef size, IntArrayRef stride, optional<int64_t> offset) {
  return at::native::as_strided_tensorimpl(self, size, stride, offset);
}

Tensor Kernels::view(const Tensor& self, IntArrayRef size) {
  return at::native::view(self, size);
}

Tensor Kernels::_reshape_alias(const Tensor& self, IntArrayRef size, IntArrayRef stride) {
  return at::native::_reshape_alias(self, size, stride);
}

// A CPU tensor over the same memory, where a real device would have a transfer.
static Tensor on_host(const Tensor& t) {
  return t.is_cpu() ? t : at::from_blob(t.data_ptr(), t.sizes(), t.strides(), t.options().device(at::kCPU));
}

Tensor Kernels::_copy_from(const Tensor& self, const Tensor& dst, bool) {
  on_host(dst).copy_(on_host(self));
  return dst;
}

Tensor Kernels::_copy_from_and_resize(const Tensor& self, const Tensor& dst) {
  return _copy_from(self, dst.resize_(self.sizes()), false);
}

at::Scalar Kernels::_local_scalar_dense(const Tensor& self) {
  return on_host(self).item();
}

} // namespace toy

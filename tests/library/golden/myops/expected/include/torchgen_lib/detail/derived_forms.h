#pragma once
// What the in-place and out= forms do with the results of a functional form.

#include <ATen/native/Resize.h>
#include <torchgen_lib/detail/tensors.h>

namespace torchgen_lib {

inline void resize_out_helper(const at::Tensor& out, const at::Tensor& value) {
  TORCH_CHECK(
      out.device() == value.device(),
      "Expected out tensor to have device ", value.device(), ", but got ", out.device(), " instead");
  at::native::resize_output_symint(out, value.sym_sizes());
}

inline void resize_out_helper(at::TensorList outs, at::TensorList values) {
  TORCH_CHECK(outs.size() == values.size(), "Expected ", values.size(), " out tensors, but got ", outs.size());
  for (std::size_t i = 0; i < outs.size(); ++i) {
    resize_out_helper(outs[i], values[i]);
  }
}

inline void check_same_dtype(const at::Tensor& out, const at::Tensor& value) {
  TORCH_CHECK(
      out.dtype() == value.dtype(),
      "Expected out tensor to have dtype ", value.dtype(), ", but got ", out.dtype(), " instead");
}

inline void check_castable_dtype(const at::Tensor& out, const at::Tensor& value) {
  TORCH_CHECK(
      c10::canCast(value.scalar_type(), out.scalar_type()),
      "result type ", value.scalar_type(), " can't be cast to the desired output type ", out.scalar_type());
}

inline void check_same_sizes(const at::Tensor& self, const at::Tensor& value) {
  TORCH_CHECK(
      c10::sym_equals(self.sym_sizes(), value.sym_sizes()).expect_true(__FILE__, __LINE__),
      "output with shape ", self.sym_sizes(), " doesn't match the broadcast shape ", value.sym_sizes());
}

inline void copy_arg(const at::Tensor& target, const at::Tensor& value) {
  check_same_dtype(target, value);
  target.copy_(value);
}

inline void copy_arg(at::TensorList targets, at::TensorList values) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    copy_arg(targets[i], values[i]);
  }
}

} // namespace torchgen_lib

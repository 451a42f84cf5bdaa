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

// For a functional form, whose results may not alias each other. `written` is the copy of an optional argument, and
// the schema says that `result` is that argument if there is one. A compiled graph takes its word for that.
template <class Result, class Written>
Result copy_of_written_result(const char* operator_name, const Result& result, const Written& written) {
  std::vector<at::Tensor> expected;
  for_each_present([&](const at::Tensor& tensor) { expected.push_back(tensor); }, written);
  if (expected.empty()) {
    return result;
  }
  std::size_t next = 0;
  return replace_tensors(result, [&](const at::Tensor& tensor) {
    TORCH_CHECK(
        tensor.is_meta() || (next < expected.size() && tensor.is_set_to(expected[next++])),
        operator_name, " cannot be compiled or functionalized: its schema says that it returns a written argument, ",
        "but its kernel returned another tensor");
    return tensor.clone();
  });
}

} // namespace torchgen_lib

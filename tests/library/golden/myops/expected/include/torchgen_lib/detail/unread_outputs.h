#pragma once
// Outputs that an operator's formulas say nothing about. A program may use them, but not differentiate through them.

#include <torchgen_lib/detail/forward.h>
#include <torchgen_lib/detail/late_errors.h>

namespace torchgen_lib::autograd {

// Raises if a gradient that no formula reads is not zero. A compiled graph passes zeros for the outputs that the loss
// does not depend on, so that a gradient is defined proves nothing.
template <class Pass>
void check_unread_gradients(Pass& pass, const char* operator_name) {
  for (std::size_t i = 0; i < pass.grads.size(); ++i) {
    const auto& grad = pass.grads[i];
    if (pass.is_read(i) || !grad.defined()) {
      continue;
    }
    const auto message = c10::str(
        "a gradient reached an output of ", operator_name, " that no formula in the library's derivatives file reads. ",
        "Read it there as grads[", i, "], or mark the output False in output_differentiability.");
    // Zeros that are differentiated in turn still need the formula.
    TORCH_CHECK_NOT_IMPLEMENTED(!requires_grad(grad) && !has_tangent(grad), message);
    const auto checked = late_errors::check_zero(grad, message);
    for (auto& result : pass.results) {
      if (result.defined() && result.layout() == at::kStrided) {
        result = result + checked;
      }
    }
  }
}

// With no tangent at all, PyTorch would take the output for a constant.
template <class Tensors>
void set_unreadable_tangent(const char* operator_name, const char* output_name, const Tensors& output) {
  const auto message = c10::str(
      "Trying to use forward AD with ", operator_name, " for an output that does not support it: ",
      "the library's derivatives file has no formula for '", output_name, "'");
  const auto set = [&](const at::Tensor& tensor) {
    if (is_differentiable(tensor)) {
      tensor._set_fw_grad(late_errors::unreadable_like(tensor, message), 0, /*is_inplace_op=*/false);
    }
  };
  for_each_present(set, output);
}

} // namespace torchgen_lib::autograd
